import { describe, expect, test } from "vitest";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { complaint, conformance, identity, refutations } from "../conformance/run.js";
import { lion, shampoo } from "../faults/modern.js";

const paper = {
  name: "lion-as-printed",
  hyper: { learningRate: { min: 1e-4, max: 0.03 }, beta1: 0.9, beta2: { min: 0.95, max: 0.99 } },
  equations: `
    x = x - learningRate * sign(beta1 * m + (1 - beta1) * g)
    m = beta2 * m + (1 - beta2) * g`,
};
const trajectory = (subject) => conformance(subject, "trajectory").map(({ verdict }) => verdict);

describe("equations as a reference", () => {
  test("pass right code, and explain wrong code", () => {
    expect(trajectory({ ...lion(), like: paper })).toEqual(["holds"]);
    expect(complaint({ ...lion("new-momentum"), like: paper })).toMatch(/two lines are exchanged/);
  });

  test("call a slip an exchange only if both names changed", () => {
    const slip = { name: "slip", like: paper, equations: paper.equations.replace("beta2 * m", "beta1 * m") };
    expect(complaint(slip)).toMatch(/beta1 stands for beta2/);
  });

  test("have every common option, with decoupled decay", () => {
    const supports = ["schedule", "groups", "missingGradients", "weightDecay", "maximize", "cautious", "accumulation"];
    const { create } = resolveSubject({ name: "coupled", ...paper, hyper: { ...paper.hyper, decoupled: false } });
    expect(trajectory({ like: paper, supports, create: resolveSubject(paper).create })).toEqual(["holds"]);
    expect(complaint({ like: paper, supports, create })).toMatch(/weight decay added to the gradient/);
  });

  test("that factorise a matrix are compared on the ranks that they take, and on no large tensor", () => {
    const equations = `
      start L = epsilon * identity(rows)
      start R = epsilon * identity(columns)
      L = L + g @ g'
      R = R + g' @ g
      x = x - learningRate * matrixPower(L, -1/4) @ g @ matrixPower(R, -1/4)`;
    const like = { name: "printed", hyper: { epsilon: 0.1 }, ranks: [2], equations };
    expect(trajectory({ ...shampoo(), like })).toEqual(["holds"]);
  });

  test("apply an option themselves if they read it", () => {
    const equations = `
      total = total + g
      if mod(t, accumulationSteps) == 0
        x = x - learningRate * total / accumulationSteps
        total = 0
      end`;
    expect(trajectory({ like: "sgd", hyper: { accumulationSteps: 3 }, equations })).toEqual(["holds"]);
  });
});

describe("equations as a subject", () => {
  test("use the hyperparameters of what they are like", () => {
    expect(refutations({ like: "lion", supports: ["weightDecay", "groups"], equations: paper.equations })).toEqual([]);
    expect(complaint({ like: "lion", equations: paper.equations.replace("sign", "tanh") })).toMatch(/^At step 1/);
  });

  test("divide by 0 as code does", () => {
    const [found] = refutations({ equations: "s = s + g^2; x = x - learningRate * g / sqrt(s)" }, "numerical-edge");
    expect(found.details[0]).toMatch(/NaN/);
  });

  test("are identified", () => expect(identity(paper).like).toBe("lion"));

  test.each([
    [{ equations: "x -= learningRate * g", create() {} }, /exactly one of/],
    [{ equations: ["x -= g"] }, /equations as one string/],
    [{ equations: "x -= beta * g", hyper: { beta1: 0.9 } }, /^mine: equations, line 1 .*Did you mean "beta1"/],
    [{ equations: "x -= g / mean(g, -2)" }, /When x is a vector of 5, it has no axis -2/],
    [{ equations: "x -= g @ g", ranks: [2] }, /no matrix product/],
    [{ equations: "x -= g", like: "wsd" }, /cannot be like the schedule/],
  ])("%j is refused when it is loaded", (fields, message) => {
    expect(() => resolveSubject({ name: "mine", ...fields })).toThrow(message);
  });
});
