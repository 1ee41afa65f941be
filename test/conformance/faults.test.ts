import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { InputError } from "../../src/math/input-error.js";
import faults from "../faults/rules.js";
import wrongMethods, { twins as methods } from "../faults/rules-methods.js";
import misprints from "../faults/rules-misprints.js";
import twins, * as code from "../faults/rules-twins.js";
import rounded, { wrongLion } from "./rounded-code.js";
import { complaint, conformance, refutations, replay } from "./run.js";

/** The check that needs least knowledge of the right answer, where that is not the trajectory. */
const CAUGHT_BY = {
  F04: "numerical-edge",
  F05: "invariance",
  F11: "invariance",
  F13: "invariance",
  F14: "numerical-edge",
  F16: "state",
  F18: "numerical-edge",
  F19: "state",
};

test.each([...faults, ...misprints, ...wrongMethods, wrongLion])("$name is refuted, and that replays", (subject) => {
  const check = CAUGHT_BY[subject.name] ?? "trajectory";
  const [found] = refutations(subject, check);
  expect(found.details.join(" ")).toMatch(/step \d|t = \d/);
  expect(replay(subject, found).verdict).toBe("refuted");
});

test.each([...twins, ...methods, ...rounded])("$name passes", (subject) => {
  const outcomes = conformance(subject);
  expect(outcomes.filter(({ verdict }) => verdict !== "holds" && verdict !== "skipped")).toEqual([]);
  expect(outcomes.some(({ check, verdict }) => check === "trajectory" && verdict === "holds")).toBe(true);
});

describe("a counterexample", () => {
  const [found] = refutations(code.adam("uncorrected"), "trajectory");

  test("holds once the code is mended", () => {
    expect(replay(code.adam(), found).verdict).toBe("holds");
  });

  test("rules out every convention, when no single run does", () => {
    // ε is outside the root with one tensor, and inside it with several.
    const create = (hyper, sizes) => code.rmsprop(sizes.length > 1 ? "epsilon-inside" : "outside").create(hyper, sizes);
    const [mixed] = refutations({ like: "rmsprop", create }, "trajectory");
    expect(mixed.counterexample.scenarios.length).toBeGreaterThan(1);
    expect(replay({ like: "rmsprop", create }, mixed).verdict).toBe("refuted");
  });

  test("that is damaged gives a verdict or an InputError", () => {
    const [scenario] = found.counterexample.scenarios;
    const damage = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(1e9, [[1e9]], {}, []));
    const field = fc.constantFrom(...Object.keys(scenario), "groups", "problem", "missing");
    const property = fc.property(field, damage, (key, value) => {
      const counterexample = { property: "adam", scenarios: [{ ...scenario, [key]: value }] };
      try {
        expect(replay(code.adam(), { check: "trajectory", counterexample }).verdict).toMatch(/holds|refuted/);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

test.each([
  [code.adam("uncorrected"), "This is Adam without bias correction."],
  [code.adam("epsilon-inside"), "This is Adam with ε under the root."],
  [{ ...code.adam(), convention: "keras" }, /This is Adam \(.*PyTorch.*\), but you declared Keras\./],
  [{ ...code.rmsprop(), convention: "keras" }, "This is PyTorch's RMSprop, but you declared Keras."],
  [{ ...code.amsgrad(), like: "adam" }, "This is PyTorch's AMSGrad, and not adam."],
  [{ ...code.adam(), like: "adamw" }, "This is Adam, and not adamw."],
  [code.momentum("damped"), "in the damped form"],
  [code.restarts("starts-at-minus-one"), "running one step late"],
  [code.adam("root-correction"), "M = m / sqrt(1 - beta1^t)"],
  [{ ...code.adam(), supports: ["groups"] }, "ignoring each group's own settings"],
  [{ ...code.adam(), supports: ["missingGradients"] }, "treating a missing gradient as 0"],
  [{ ...code.adam(), supports: ["weightDecay"] }, "ignoring weightDecay"],
  [
    { like: "adam", create: (h, sizes) => code.adam().create({ ...h, beta2: 0.999 }, sizes) },
    "but with beta2 = 0.999.",
  ],
  [wrongMethods[0], "(0.9/L)"],
])("the nearest explanation: %# says %s", (subject, explanation) => {
  expect(complaint(subject)).toMatch(explanation);
});
