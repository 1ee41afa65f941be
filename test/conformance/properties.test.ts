import { describe, expect, test } from "vitest";
import { RULES } from "../../src/algorithms/index.js";
import { SCHEDULES } from "../../src/optimizers/schedules/index.js";
import { TRANSFORMS } from "../../src/optimizers/transforms/index.js";
import { gd } from "../faults/rules-methods.js";
import * as code from "../faults/rules-twins.js";
import { adamw, lion } from "./rounded-code.js";
import { complaint, conformance, refutations } from "./run.js";

/** Descent that passes each gradient entry through `change`. */
const descent = (change = (g, _context) => g) => ({
  create(_hyper, _sizes, shapes) {
    let t = 0;
    return {
      step(x, g, lr) {
        t++;
        for (let i = 0; i < x.length; i++) x[i] -= lr * change(g[i], { i, t, x, shapes });
      },
    };
  },
});

test.each([...RULES, ...SCHEDULES, ...TRANSFORMS])("the built-in $name passes, and not on hygiene alone", (subject) => {
  const outcomes = conformance(subject);
  expect(outcomes.filter(({ verdict }) => verdict !== "holds")).toEqual([]);
  expect(outcomes.some(({ hygiene }) => !hygiene)).toBe(true);
});

test("with nothing to compare against, every outcome is hygiene", () => {
  const outcomes = conformance({ ...descent(), invariances: ["rotation"] });
  expect(outcomes.map(({ verdict, hygiene }) => [verdict, hygiene])).toEqual(new Array(4).fill(["holds", true]));
});

test("a schedule is plotted once, and beside its reference when it fails", () => {
  const roles = (subject) =>
    conformance(subject).flatMap(({ plots = [] }) => plots.map(({ series }) => series.map(({ role }) => role)));
  expect(roles(code.restarts())).toEqual([["measured"]]);
  expect(roles(code.restarts("starts-at-minus-one"))[0]).toEqual(["measured", "reference"]);
});

describe("trajectory", () => {
  test.each([
    ["past entry 65,536", (g, { i }) => (i > 65_535 ? 0 : g), "more than 65,536 entries"],
    ["after step 2,048", (g, { t }) => (t > 2048 ? 0.99 * g : g), "At step 2049"],
    ["on a 4-D tensor", (g, { shapes }) => (shapes.some(({ length }) => length === 4) ? -g : g), "several tensors"],
    ["on huge gradients", (g) => Math.min(g, 1e6), "huge gradients"],
    ["on tiny gradients", (g) => (Math.abs(g) < 1e-11 ? 0 : g), "moves by 0"],
    ["of one part in 10,000", (g) => 1.0001 * g, "At step 1"],
  ])("finds a fault %s", (_, change, words) => {
    expect(complaint({ like: "sgd", ...descent(change) })).toMatch(words);
  });

  test("finds a default that replaces a setting of 0", () => {
    const create = (hyper, sizes) => code.adam().create({ ...hyper, beta1: hyper.beta1 || 0.9 }, sizes);
    expect(complaint({ like: "adam", create })).toMatch("but with beta1 = 0.9.");
  });

  test("a pinned value is not drawn, and a pinned option reaches the reference", () => {
    const create = (hyper, sizes) => code.adam().create({ ...hyper, beta2: 0.999 }, sizes);
    expect(complaint({ like: "adam", hyper: { beta2: 0.999 }, create })).toBe("");
    expect(complaint({ ...code.momentum("damped"), hyper: { damped: true } })).toBe("");
  });

  test("only the listed ranks are used", () => {
    const matrices = descent((g, { shapes }) => (shapes.every(({ length }) => length === 2) ? g : Number.NaN));
    expect(refutations({ like: "sgd", ranks: [2], ...matrices })).toEqual([]);
  });

  test("float32 is noticed when undeclared, and refuted when float64 is declared", () => {
    const subject = { like: "adamw", create: adamw(Math.fround) };
    expect(conformance(subject)[0].details.join(" ")).toMatch("It seems to round to float32");
    expect(complaint({ ...subject, precision: "float64" })).toMatch("to float32 rounding");
  });

  test("two subjects that share a fault are both compared with their built-in", () => {
    const plain = { name: "plain", ...code.adam("uncorrected") };
    const verdicts = conformance({ ...plain, name: "fused", like: plain }).filter(
      ({ check }) => check === "trajectory",
    );
    expect(verdicts.map(({ verdict }) => verdict)).toEqual(["holds", "refuted"]);
  });

  test("a solver that stops at once does not pass", () => {
    expect(complaint({ like: "gd", solve: (x0) => x0 })).toMatch("It stops before step 1");
  });

  test("it takes fewer than 14,000 steps with every option on", () => {
    const adam = RULES.find(({ name }) => name === "adam");
    let steps = 0;
    const create = (...given) => {
      const rule = adam.create(...given);
      return { ...rule, step: (...step) => rule.step(...step, steps++) };
    };
    expect(refutations({ like: "adam", supports: adam.supports, create })).toEqual([]);
    expect(steps).toBeLessThan(14_000);
  });
});

test.each([
  ["translation", (g, { x, i }) => g + 0.01 * x[i]],
  ["rotation", Math.sign],
  ["permutation", (g, { i }) => g * (1 + i / 100)],
  ["reflection", (g) => Math.min(g, 1)],
  ["gradient-scale", (g) => g],
  ["tensor-split", (g, { shapes }) => g / shapes.length],
  ["tensor-order", (g, { i }) => (i === 0 ? 0 : g)],
])("the invariance %s is tested", (name, change) => {
  expect(complaint({ ...descent(change), invariances: [name] }, "invariance")).toMatch(`"${name}"`);
});

test("options imply invariances and postconditions, with no reference", () => {
  expect(complaint({ ...descent(), supports: ["groups"] }, "invariance")).toMatch('"groups"');
  expect(complaint({ ...descent(), supports: ["maximize"] }, "invariance")).toMatch('"maximize"');
  const subject = { create: lion(), hyper: { weightDecay: 0 }, supports: ["missingGradients"] };
  expect(complaint(subject, "postcondition")).toMatch("has no gradient, yet moves");
});

describe("state", () => {
  test("a counter outside the instance", () => {
    let t = 0;
    const counting = descent((g) => g / ++t);
    expect(complaint(counting, "state")).toMatch("state outlives an instance");
    const create = (...given) => {
      t = 0;
      return counting.create(...given);
    };
    expect(complaint({ create }, "state")).toMatch("they share state");
  });

  test("a method's scratch vector shared between runs", () => {
    let x: Float64Array;
    function* method(x0, f, known) {
      x = x0;
      for (;;) {
        x = gd().method(x, f, known, {}).next().value;
        yield x;
      }
    }
    expect(complaint({ method }, "state")).toMatch("they share state");
  });

  test("a gradient kept without a copy", () => {
    const create = () => {
      let last: Float64Array | undefined;
      return {
        step(x, g, lr) {
          for (let i = 0; i < x.length; i++) x[i] -= lr * (2 * g[i] - (last?.[i] ?? 0));
          last = g;
        },
      };
    };
    expect(complaint({ create }, "state")).toMatch("keeps g without copying it");
  });

  test("inputs that are overwritten", () => {
    expect(complaint({ create: () => ({ step: (_, g) => g.fill(0) }) }, "state")).toMatch("overwrites the gradient");
    expect(complaint({ create: (hyper) => ({ step: () => hyper.learningRate++ }) }, "state")).toMatch(
      "changes the hyper",
    );
    expect(complaint({ transform: () => (g) => g.reverse().map(Math.sign) }, "state")).toMatch(
      "overwrites the gradient",
    );
  });
});

test("a method that divides by the gradient's norm fails at the optimum", () => {
  function* method(x, f) {
    for (;;) {
      const g = f.gradient(x);
      x = x.map((xi, i) => xi - (0.1 * g[i]) / Math.hypot(...g));
      yield x;
    }
  }
  expect(complaint({ method }, "numerical-edge")).toMatch("With a start at the optimum");
});

test.each([
  ["clip-by-norm", { transform: (h) => (g) => g.map((gi) => (gi * h.maxNorm) / Math.hypot(...g)) }, "is changed"],
  ["clip-by-norm", { transform: () => (g) => g }, "is left with norm"],
  ["clip-by-value", { transform: (h) => (g) => g.map((gi) => Math.min(gi, h.maxNorm)) }, "becomes"],
  ["perturbation", { transform: () => (g) => g }, "moves by 0"],
  ["polynomial-decay", { schedule: (h) => (t) => h.learningRate * (1 - t / h.steps) }, "not between 0"],
])("a postcondition of %s: %#", (like, shape, words) => {
  expect(complaint({ like, ...shape }, "postcondition")).toMatch(words);
});
