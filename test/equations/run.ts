import { defineRule } from "../../src/algorithms/shared/rule.js";

/** A rule with IEEE division, whose hyperparameters are the keys of `defaults`. */
export function ruleOf(equations, defaults = {}, choices = {}) {
  const description = { name: "test", title: "test", description: "", hyper: {}, conventions: { paper: {} } };
  return defineRule({ ...description, equations, defaults, choices, zeroQuotients: false });
}

export const sizesOf = (shapes) => shapes.map((shape) => shape.reduce((size, side) => size * side, 1));

/** x after a step on each of the gradients, from 0. */
export function run(equations, shapes, gradients, { hyper = {}, f = undefined, tensors = [] } = {}) {
  const rule = ruleOf(equations, hyper).subject.create(hyper, sizesOf(shapes), shapes);
  const x = new Float64Array(gradients[0].length);
  for (const [t, g] of gradients.entries()) rule.step(x, Float64Array.from(g), 0.5, f, tensors[t]);
  return [...(rule.output?.(x) ?? x)];
}
