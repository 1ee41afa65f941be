import type { Theorem, Trap } from "./theorem.js";

const learningRate = "1 / L";
const convex = {
  class: "smooth-convex",
  bound: "2 L R^2 / (t + 1)^2",
  from: 0,
  source: "Liapis 2024, Theorem 6",
} as const;
const strong = {
  subjects: ["nesterov"],
  class: "smooth-strongly-convex",
  hyper: { learningRate, momentum: "(sqrt(kappa) - 1) / (sqrt(kappa) + 1)" },
  from: 0,
  source: "Liapis 2024, Theorem 5",
} as const;

export const theorems: Theorem[] = [
  { ...convex, id: "nesterov-convex", subjects: ["nesterov"], hyper: { learningRate }, rate: -2, tight: true },
  {
    ...convex,
    id: "nesterov-convex/theta",
    subjects: ["nesterov"],
    hyper: { learningRate, sequence: { oneOf: ["theta"] } },
    bound: "L R^2 / (2 theta(t - 1)^2)",
    from: 1,
    rate: -2,
    tight: true,
  },
  {
    ...strong,
    id: "nesterov-strongly-convex",
    bound: "(1 - 1 / sqrt(kappa))^t * (gap0 + mu R^2 / 2)",
    rate: "linear",
    factor: "1 - 1 / sqrt(kappa)",
  },
  { ...strong, id: "nesterov-strongly-convex/printed", bound: "2 (1 - 1 / sqrt(kappa))^t * gap0" },
  {
    ...strong,
    id: "nesterov-strongly-convex/quadratic",
    subjects: ["nesterov", "nesterov-momentum"],
    class: "quadratic",
    rate: "linear",
    factor: "(1 - 1 / sqrt(kappa))^2",
    kappaExponent: 0.5,
    tight: true,
  },
  // The update rule may store y_t = x_t + β(x_t − x_{t−1}). Its distance from x* is at most three times the larger
  // of theirs, and μ‖x − x*‖²/2 ≤ f(x) − f* ≤ L‖x − x*‖²/2.
  {
    ...strong,
    id: "nesterov-strongly-convex/look-ahead",
    subjects: ["nesterov-momentum"],
    bound: "9 kappa * (1 - 1 / sqrt(kappa))^(t - 1) * (gap0 + mu R^2 / 2)",
    from: 1,
    source: "Liapis 2024, Theorem 5, carried over to the look-ahead point",
  },
];

export const traps: Trap[] = [
  {
    ...convex,
    id: "nesterov-convex",
    subject: "nesterov",
    hyper: { learningRate, momentum: 0.9 },
    flaw: "The momentum must rise towards 1; with a constant momentum the rate is 1/t.",
  },
];
