import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { RULES } from "../../src/algorithms/index.js";
import { planRuns } from "../../src/cifar/plan.js";
import { InputError } from "../../src/math/input-error.js";
import { builtIn } from "../../src/subjects/resolve.js";

const named = (name) => RULES.find((rule) => rule.name === name);
const SETTING = { momentum: 0.9, beta1: 0.9, rho: 0.9, beta2: 0.999, epsilon: 1e-8 };

/** x₃ on x²/2 from 1. */
function third(name, options = {}, Vector = Float64Array) {
  const rule = named(name).create({ convention: "paper", ...SETTING, ...options }, [1]);
  const x = Vector.of(1);
  for (let t = 0; t < 3; t++) rule.step(x, x.slice(), 0.1, { gradient: (y) => y.slice() });
  return x[0];
}

/** The amounts subtracted from one parameter. */
function updates(name, hyper, gradients, rates = []) {
  const rule = named(name).create(hyper, [1]);
  return gradients.map((g, t) => {
    const x = Float64Array.of(0);
    rule.step(x, Float64Array.of(g), rates[t] ?? hyper.learningRate, { gradient: () => [g] });
    return 0 - x[0];
  });
}

test.each([
  ["rule-bgd, rule-sgd", "sgd", {}, 0.729],
  ["rule-minibatch", "mini-batch", {}, 0.729],
  ["rule-momentum", "momentum", {}, 0.486],
  ["rule-momentum-damped", "momentum", { damped: true }, 0.944379],
  ["rule-nesterov", "nesterov-momentum", { lookAhead: true }, 0.51759],
  ["rule-nesterov-shifted", "nesterov-momentum", {}, 0.327321],
  ["rule-adagrad", "adagrad", {}, 0.780456182],
  ["rule-rmsprop", "rmsprop", { momentum: 0 }, 0.369180574],
  ["rule-adadelta", "adadelta", {}, 0.999029414],
  ["rule-adam", "adam", {}, 0.701586275],
  ["rule-nadam", "nadam", {}, 0.556829147],
])("%s: the third iterate on x²/2", (_, name, options, expected) => {
  expect(third(name, options)).toBeCloseTo(expected, 9);
  expect(third(name, options, Float32Array)).toBeCloseTo(expected, 6);
});

describe("library-conventions", () => {
  test.each([
    ["adam", "paper", 1],
    ["nadam", "paper", 1.9],
    ["nadam", "optax", 1.473684],
    ["nadam", "keras", 1.062788],
    ["nadam", "pytorch", 1.056452],
  ])("with ε = 0 the first step of %s (%s) is η times %d", (name, convention, length) => {
    expect(updates(name, { convention, epsilon: 0, learningRate: 1 }, [3])[0]).toBeCloseTo(length, 6);
  });

  test("the rate inside and outside the momentum buffer agree only while it is constant", () => {
    const second = (convention, rates) => updates("momentum", { convention }, [1, 1], rates)[1];
    expect(second("pytorch", [0.1, 0.1])).toBeCloseTo(second("keras", [0.1, 0.1]), 15);
    expect(second("pytorch", [0.1, 0.01])).toBeCloseTo(0.019, 15);
    expect(second("keras", [0.1, 0.01])).toBeCloseTo(0.1, 15);
  });

  test("PyTorch's dampening skips the first update, and the damped form does not", () => {
    expect(updates("momentum", { convention: "pytorch", dampening: 0.9, learningRate: 1 }, [1])).toEqual([1]);
    expect(updates("momentum", { damped: true, learningRate: 1 }, [1])[0]).toBeCloseTo(0.1, 15);
  });

  test("TensorFlow.js's defaults", () => {
    const first = (name, learningRate?) => updates(name, { convention: "tfjs", learningRate }, [1e-3])[0];
    expect(first("adagrad", 1)).toBeCloseTo(1e-3 / Math.sqrt(0.1 + 1e-6 + 1e-7), 15);
    expect(first("rmsprop", 1)).toBeCloseTo(1e-3 / Math.sqrt(1e-7 + 1e-7), 12);
    expect(first("adadelta")).toBeCloseTo(1e-6 * Math.sqrt(1e-7 / (0.05e-6 + 1e-7)), 18);
    expect(first("adam")).toBeCloseTo(1e-6 / (1e-3 + 1e-7), 15);
    expect(() => first("sgd")).toThrow(/learningRate must be/);
  });
});

test("AMSGrad as analysed: no bias correction, β₁/t and ε = 0", () => {
  const hyper = { convention: "paper", beta1: 0.5, beta2: 0.75, beta1Decay: true, epsilon: 0, learningRate: 1 };
  expect(updates("amsgrad", hyper, [0, 2, 0])).toEqual([0, 1.5, expect.closeTo(0.25, 15)]);
});

describe.each(RULES)("$name", (subject) => {
  const g = Float64Array.of(1, -2, 0.5);
  const f = { gradient: () => g };

  test("takes no step on a zero gradient with ε = 0", () => {
    expect(updates(subject.name, { epsilon: 0, learningRate: 0.1 }, [0, 0]).map(Math.abs)).toEqual([0, 0]);
  });

  test("has legal settings for CIFAR-10", () => {
    const [{ hyper }] = planRuns([builtIn(subject.name)]);
    expect(subject.create(hyper, [6], [[2, 3]]).step).toBeTypeOf("function");
  });

  test("carries on from its saved state", () => {
    const [first, second] = [0, 1].map(() => subject.create({ rateDecay: 0.5 }, [1, 2]));
    const x = Float64Array.of(1, 2, 3);
    first.step(x, g, 0.1, f);
    const [saved, y] = [first.save(), x.slice()];
    first.step(x, g, 0.1, f);
    second.load(saved);
    second.step(y, g, 0.1, f);
    expect(y).toEqual(x);
  });

  test("leaves a tensor without a gradient alone, and gives a group its own rate", () => {
    const x = Float64Array.of(1, 1, 1);
    const tensors = [{ missing: true }, { hyper: { learningRate: 0 } }, {}];
    const rule = subject.create({ weightDecay: 0.1 }, [1, 1, 1]);
    for (let t = 0; t < 2; t++) rule.step(x, g, 0.1, f, tensors);
    expect([x[0], x[1], x[2] < 1]).toEqual([1, 1, true]);
  });
});

test.each([
  ["adam", { beta1: 1 }, /beta1 must be at least 0 and below 1, but is 1/],
  ["adam", { epsilon: -1 }, /epsilon must be/],
  ["adam", { learningRate: Number.NaN }, /learningRate must be/],
  ["momentum", { momentum: "0.9" }, /but is "0.9"/],
  ["rmsprop", { centered: 1 }, /true or false/],
  ["adam", { convention: "pytroch" }, /Did you mean "pytorch"/],
  ["nadam", { convention: "tfjs" }, /no convention "tfjs"/],
])("%s refuses %o", (name, hyper, message) => {
  expect(() => named(name).create(hyper, [1])).toThrow(InputError);
  expect(() => named(name).create(hyper, [1])).toThrow(message);
});

test("a key that a rule does not read is ignored", () => {
  expect(third("sgd", { beta1: 7 })).toBeCloseTo(0.729, 12);
});

test("a wrong length or another rule's state is refused", () => {
  const rule = named("adam").create({}, [2]);
  expect(() => rule.step(new Float64Array(3), new Float64Array(3), 0.1)).toThrow(/has 2 parameters/);
  expect(() => rule.load(named("momentum").create({}, [2]).save())).toThrow(/another rule/);
  expect(() => rule.load(null)).toThrow(InputError);
});

const released = JSON.parse(readFileSync(new URL("../fixtures/formats/rule-states-v1.json", import.meta.url), "utf8"));

test.each(released)("$name carries on from the state that version 0.1 saved", ({ name, hyper, saved, x, later }) => {
  const rule = named(name).create(hyper, [2, 1]);
  const point = Float64Array.from(x);
  rule.load(saved);
  for (let t = 0; t < 2; t++)
    rule.step(
      point,
      point.map((value) => value / 9),
      0.1,
    );
  expect([...point]).toEqual(later.map((value) => expect.closeTo(value, 14)));
});
