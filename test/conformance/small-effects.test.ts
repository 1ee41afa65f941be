import { expect, test } from "vitest";
import { followsBuiltIn } from "../../src/checks/conformance/trajectory.js";
import { dot } from "../../src/math/vector.js";
import { scenarioFor } from "../../src/scenarios/recipes.js";
import { excuseFrom } from "../../src/subjects/excuses.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { bfloat16 } from "./rounded-code.js";
import { complaint, identity, refutations } from "./run.js";

/** A built-in's code with these settings written into it. With `round`, it holds x in float32. */
function written(name, values, round = false) {
  return {
    create(hyper, ...rest) {
      const rule = builtIn(name).create({ ...hyper, ...values }, ...rest);
      return {
        step(x, ...others) {
          rule.step(x, ...others);
          if (round) x.set(Float32Array.from(x));
        },
      };
    },
  };
}

/** What the trajectory check says of Muon in one short run. */
function onSmallMatrices(declared, options = []) {
  const subject = resolveSubject({ name: "mine", like: "muon", ...declared });
  const scenario = scenarioFor(subject, { label: "a test", gradients: "noisy", steps: 3, options }, 1);
  const { fault, report } = followsBuiltIn.judge(subject, [scenario, { ...scenario, seed: 2 }]);
  return (fault ?? report.details)[0];
}

test("Muon without Nesterov's momentum passes, unless it lists that option", () => {
  const plain = written("muon", { nesterov: false });
  expect(onSmallMatrices(plain)).toMatch(/^It matches .*without Nesterov/);
  expect(onSmallMatrices({ ...plain, supports: ["nesterov"] }, ["nesterov"])).toMatch(/^At step/);
});

test.each([
  ["bfloat16", bfloat16],
  ["float32", Math.fround],
])("Muon that rounds to %s gets that allowance without declaring it", (precision, round) => {
  const create = (...given) => {
    const rule = builtIn("muon").create(...given);
    return {
      step(x, g, rate) {
        rule.step(x, g.map(round), rate);
        x.set(Float32Array.from(x));
      },
    };
  };
  expect(onSmallMatrices({ create })).toMatch(new RegExp(`^It matches .* to ${precision} rounding`));
});

test("Prodigy in float32 passes, though x₀ − x magnifies its rounding", () => {
  expect(refutations({ like: "prodigy", ...written("prodigy", {}, true) }, "trajectory")).toEqual([]);
});

test("identify finds a small decay and ε behind LARS's norm", () => {
  const values = { weightDecay: 1e-4, epsilon: 1e-8 };
  expect(identity(written("lars", values))).toMatchObject({ like: "lars", hyper: values });
});

test("float32 code is excused for a tiny ε only if it does ignore it", () => {
  const theorem = { id: "", source: "", subjects: [], class: "smooth-convex" as const, hyper: { epsilon: 1e-12 } };
  const excuse = (values) =>
    excuseFrom(resolveSubject({ name: "mine", like: "adam", ...written("adam", values, true) }), theorem);
  expect(excuse({ biasCorrection: false })).toBeUndefined();
  expect(excuse({ biasCorrection: false, epsilon: 1e-8 })).toMatch(/hyper.epsilon, which this code does not follow/);
});

test.each([
  [() => Number.NaN, /does not run on .*no finite iterate/],
  [() => dot(undefined, []), /does not run on .*undefined/],
])("code that cannot run is not said to ignore a setting: %#", (value, reason) => {
  const create = () => ({ step: (x) => void x.fill(value()) });
  const subject = resolveSubject({ name: "mine", like: "momentum", create });
  expect(excuseFrom(subject, subject.inherited[0])).toMatch(reason);
});

test("a method's finding shows only the settings that it reads", () => {
  function* method(x, f, _, { learningRate }) {
    for (;;) {
      const g = f.gradient(x);
      x = x.map((xi, i) => xi - learningRate * g[i]);
      yield x;
    }
  }
  const run = complaint({ like: "heavy-ball", method }).replace(/.*The run:/, "");
  expect([run.includes("learningRate"), run.includes("momentum")]).toEqual([true, false]);
});
