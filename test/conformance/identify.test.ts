import { spawnSync } from "node:child_process";
import { afterEach, describe, expect, test } from "vitest";
import { defineRule } from "../../src/algorithms/shared/rule.js";
import { recognitions } from "../../src/identify/recognise.js";
import { scenarioFor } from "../../src/scenarios/recipes.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { gd, nesterov } from "../faults/rules-methods.js";
import * as code from "../faults/rules-twins.js";
import { convnetAdam, fromTfjs, releaseTensors, TF_TRAIN } from "./outside-code.js";
import { adamw, lion } from "./rounded-code.js";
import { complaint, identity, refutations } from "./run.js";

/** The built-in's code with these values written into it, and nothing declared. */
function hardCoded(name, values) {
  const { create, schedule, transform } = builtIn(name);
  if (schedule) return { schedule: () => schedule(values) };
  if (transform) return { transform: (_, sizes) => transform(values, sizes) };
  return {
    create(_, sizes) {
      const rule = create(values, sizes);
      return { step: (x, g) => rule.step(x, g, values.learningRate) };
    },
  };
}

test.each([
  ["nesterov-momentum", "pytorch", { learningRate: 0.03, momentum: 0.85 }],
  ["rmsprop", "pytorch", { learningRate: 0.002, rho: 0.97, epsilon: 1e-6, centered: true }],
  ["adam", "keras", { learningRate: 3e-4, beta1: 0.8, beta2: 0.98, epsilon: 1e-6 }],
  ["nadam", "optax", { learningRate: 0.002, beta1: 0.9, beta2: 0.999, epsilon: 1e-8 }],
  ["step-decay", "pytorch", { learningRate: 0.1, factor: 0.5, steps: 30 }],
  ["exponential-decay", "pytorch", { learningRate: 0.1, factor: 0.99 }],
  ["polynomial-decay", "keras", { learningRate: 0.1, minRate: 0.001, steps: 200, power: 2 }],
  ["cosine-annealing", "keras", { learningRate: 3e-4, minRate: 1e-5, steps: 1500, warmupSteps: 100 }],
  ["cosine-restarts", "pytorch", { learningRate: 0.1, minRate: 0.001, steps: 10, periodFactor: 2 }],
  ["warmup", "keras", { learningRate: 0.1, warmupSteps: 50 }],
  ["cyclical", "pytorch", { learningRate: 0.1, minRate: 0.01, steps: 20 }],
  ["one-cycle", "pytorch", { learningRate: 0.1, steps: 105 }],
  ["reduce-on-plateau", "pytorch", { learningRate: 0.1, factor: 0.5, patience: 4, minRate: 0.001 }],
  ["clip-by-norm", "keras", { maxNorm: 2.5 }],
])("%s (%s) is identified with its hard-coded values", (like, convention, values) => {
  const found = identity(hardCoded(like, { convention, ...values }));
  expect(found).toMatchObject({ like, hyper: values, conventions: expect.arrayContaining([convention]) });
  expect(found.hardCoded).toEqual(expect.arrayContaining(Object.keys(values)));
});

test.each([1e-8, 1e-4])("a constant with no range is fitted when the code has %d written in", (epsilon) => {
  const rule = defineRule({
    ...{ name: "soft-sign", title: "Soft sign", description: "", source: "", year: 2000, conventions: { paper: {} } },
    equations: "x = x - learningRate * g / (g^2 + epsilon)^0.25",
    hyper: { learningRate: { min: 1e-3, max: 0.1 }, epsilon: 1e-8 },
    defaults: { epsilon: 1e-8 },
  });
  const subject = resolveSubject({
    name: "mine",
    hyper: { learningRate: 0.01, epsilon: 3e-3 },
    create: (hyper, sizes) => rule.subject.create({ learningRate: hyper.learningRate, epsilon }, sizes),
  });
  const probe = scenarioFor(subject, { label: "a probe", tensors: "one" }, 1);
  const found = recognitions(subject, [rule], probe, "float64").next().value;
  expect(found).toMatchObject({ values: { epsilon }, fixed: ["epsilon"] });
});

test("what is declared does not decide it", () => {
  expect(identity({ ...code.amsgrad("corrected"), like: "adam", convention: "keras" })).toMatchObject({
    like: "amsgrad",
    conventions: ["optax"],
    hardCoded: [],
  });
  expect(identity({ create: adamw(Math.fround) }).like).toBe("adamw");
  expect(identity({ create: code.nesterovAhead().create }).like).toBe("nesterov-momentum");
  expect(identity({ create: code.adam("uncorrected").create }).details[0]).toBe("It is Adam without bias correction.");
});

test("methods that drive an oracle", () => {
  expect(identity({ method: gd().method }).like).toBe("gd");
  expect(identity({ method: nesterov("theta").method }).details[0]).toMatch(/fista.*θ/);
});

test("code with a sign in it is named", () => {
  expect(identity({ create: lion() }).like).toBe("lion");
});

test("code that is no built-in is not named", () => {
  const step = (x, g, rate) => x.set(x.map((value, i) => value - rate * Math.tanh(g[i])));
  expect(identity({ create: () => ({ step }) }).like).toBeNull();
  expect(identity({ create: () => ({ step() {} }) }).like).toBeNull();
});

describe("outside code", () => {
  afterEach(releaseTensors);

  test.each(TF_TRAIN.filter(({ like }) => like !== "adadelta"))("$name passes and is identified", (subject) => {
    expect(refutations({ ...subject, convention: "tfjs" })).toEqual([]);
    const { like, conventions } = identity({ create: subject.create });
    expect([like, conventions.includes("tfjs")]).toEqual([subject.like, true]);
  });

  // It divides by the mean square from before the step. The two running means then stay equal, and their ratio is 1.
  test("tf.train.adadelta is plain SGD", () => {
    expect(complaint(TF_TRAIN.find(({ like }) => like === "adadelta"))).toMatch("This is SGD");
  });

  // It subtracts ε under the root.
  test("tf.train.rmsprop, centred, gives NaN on a small gradient", () => {
    const create = fromTfjs((train, h) => train.rmsprop(h.learningRate, h.rho, 0, h.epsilon, h.centered));
    expect(complaint({ like: "rmsprop", supports: ["centered"], create }, "numerical-edge")).toMatch("is NaN");
  });

  test("convnetjs has no Adam, and runs momentum SGD for a method that it does not know", () => {
    expect(identity(convnetAdam)).toMatchObject({
      like: "momentum",
      hyper: { momentum: 0.9 },
      hardCoded: ["momentum"],
    });
    expect(complaint({ ...convnetAdam, like: "adam" })).toMatch("This is momentum SGD");
  });
});

test("the command prints one object, and exits 1 when it can name nothing", () => {
  const run = (...words) => spawnSync(process.execPath, ["dist/cli.js", "identify", ...words], { encoding: "utf8" });
  const known = run("test/faults/rules-twins.ts", "--subject", "C4 constant", "--json");
  expect([known.status, JSON.parse(known.stdout)]).toMatchObject([0, { like: "nadam", conventions: ["paper"] }]);
  expect(run("test/faults/rules.ts", "--subject", "F06")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("matches no built-in"),
  });
});
