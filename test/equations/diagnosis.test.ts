import { expect, test } from "vitest";
import { RULES } from "../../src/algorithms/index.js";
import { SCHEDULES } from "../../src/optimizers/schedules/index.js";
import { complaint, conformance, identity } from "../conformance/run.js";
import * as twins from "../faults/modern.js";
import known from "../faults/rules.js";

const modern = { ...twins };

test.each(Object.keys(modern))("%s, written from its paper, passes", (name) => {
  const outcomes = conformance(modern[name](), "trajectory");
  expect(outcomes.map(({ verdict }) => verdict)).toEqual(["holds"]);
});

test("a wrong Muon is refuted in half precision too", () => {
  expect(complaint({ ...modern.muon("min"), precision: "bfloat16" })).toMatch(/^At step/);
});

const reported = (name) => [name, known.find((fault) => fault.name === name)];
const invented = (name, fault) => [`${name}, ${fault}`, modern[name](fault)];

test.each([
  [...reported("F01"), "x = x - learningRate * (g - momentum * v)"],
  [...reported("F04"), "x = x - learningRate * g / sqrt(s)"],
  [...reported("F06"), "s = (rho * s + (1 - rho)) * g^2"],
  [...reported("F08"), "x = x - g / learningRate / (sqrt(s) + epsilon)"],
  [...reported("F09"), "M = m * (1 - beta1^t); V = s * (1 - beta2^t)"],
  [...reported("F10"), "M = m / sqrt(1 - beta1^t)"],
  [...reported("F12"), "M = m / (1 - beta1); V = s / (1 - beta2)"],
  [...reported("F13"), "x = x - learningRate * sqrt(1 - beta2^t) * M * (root + epsilon)"],
  [...reported("F14"), "x = x - learningRate * M / u"],
  [...reported("F15"), "M = next / (1 - product * next * now) * m"],
  [...invented("muon", "min"), "x = x - learningRate * sqrt(min(1, rows / columns)) * X"],
  [...invented("adopt", "counts-from-one"), "u = clip(u, -t^clipExponent, t^clipExponent)"],
  [...invented("lamb", "inverted"), "x = x - learningRate / trust * u"],
  [...invented("sam", "downhill"), "g = gradient(x - rho * g / normAll(g))"],
])("%s is explained by its edit", (_, subject, line) => {
  expect(complaint(subject)).toContain(`This code:     ${line}`);
});

test.each(["F05", "F11"].map(reported))("%s, which no edit gives, is explained by none", (_, subject) => {
  expect(complaint(subject)).toMatch(/^At step(?!.*This code)/);
});

test("a wrong output is not explained by having none", () => {
  const averaging = (weight) => `start a = x; x -= learningRate * g; a += ${weight} * (x - a); output = a`;
  const like = { name: "averaged", equations: averaging(0.1) };
  expect(complaint({ like, equations: averaging(0.37) })).toMatch(/^At step(?!.*(This code|This is))/);
});

test("a rule that divides 0 by 0 is shown where", () => {
  const equations = `
    start z = x
    start a = x
    peak = max(peak, learningRate)
    total = total + peak^2
    z = z - learningRate * g
    a = a + peak^2 / total * (z - a)
    x = (1 - momentum) * z + momentum * a`;
  expect(complaint({ like: "schedule-free-sgd", supports: ["schedule"], equations })).toMatch(/0 in weight \/ total/);
});

const ADAM = { beta1: 0.85, beta2: 0.97, epsilon: 1e-6 };

test.each([
  ["lion", { beta1: 0.8, beta2: 0.95, weightDecay: 0.1 }],
  ["yogi", ADAM],
  ["novograd", ADAM],
  ["ademamix", { ...ADAM, alpha: 8 }],
  ["lookahead", { momentum: 0.8, syncPeriod: 6, slowStep: 0.8 }],
  ["sam", { ...ADAM, rho: 0.1, inner: "adam" }],
])("identify reads the constants written into %s", (name, written) => {
  const { create } = RULES.find((rule) => rule.name === name);
  const found = identity({ create: (_, ...tensors) => create(written, ...tensors) });
  expect(found).toMatchObject({ like: name, hyper: written });
  expect(found.details.join(" ")).not.toMatch(/plain runs/);
});

test("identify names one rule on matrices and another on vectors", () => {
  const { like, byRank } = identity({ create: modern.muon().create });
  expect([like, byRank]).toEqual(["muon", { matrices: "muon", vectors: "adam" }]);
});

test.each([
  ["wsd", { steps: 1000, warmupSteps: 50, decaySteps: 200, minRate: 1e-4 }],
  ["linear-decay", { steps: 500, warmupSteps: 20 }],
  ["inverse-sqrt", { warmupSteps: 100 }],
])("identify reads the constants written into %s", (name, written) => {
  const { schedule } = SCHEDULES.find((one) => one.name === name);
  expect(identity({ schedule: () => schedule({ learningRate: 0.003, ...written }) })).toMatchObject({
    like: name,
    hyper: written,
  });
});
