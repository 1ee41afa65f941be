import type { Theorem, Trap } from "./theorem.js";

const subjects = ["gd", "sgd"];
const hyper = { learningRate: "1 / L" };
const shortSteps = {
  subjects,
  class: "smooth-convex",
  bound: "L R^2 / (4 L learningRate t + 2)",
  from: 0,
  source: "Drori and Teboulle 2014",
} as const;

export const theorems: Theorem[] = [
  { ...shortSteps, id: "gd-smooth", hyper, rate: -1, tight: true },
  { ...shortSteps, id: "gd-smooth/short-steps", hyper: { learningRate: { min: "0.01 / L", max: "1 / L" } } },
  {
    ...shortSteps,
    id: "gd-smooth/long-steps",
    hyper: { learningRate: { min: "1 / L", max: "1.999 / L" } },
    bound: "(L R^2 / 2) * max(1 / (2 L learningRate t + 1), (1 - L learningRate)^(2 t))",
  },
  {
    id: "gd-smooth/non-convex",
    subjects,
    class: "smooth",
    hyper,
    metric: "gradient-squared",
    iterate: "best",
    window: "before",
    bound: "2 L gap0 / t",
    rate: -1,
    tight: true,
    source: "Liapis 2024, Theorem 2, without convexity",
  },
];

export const traps: Trap[] = [
  {
    id: "gd-smooth",
    subject: "gd",
    class: "smooth-convex",
    hyper,
    bound: "R^2 / (t - 1)",
    from: 2,
    source: "Liapis 2024, Theorem 2",
    flaw: "The factor L is missing, so it is true only for L ≤ 4.",
  },
];
