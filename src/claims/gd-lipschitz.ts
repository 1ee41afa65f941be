import type { Theorem, Trap } from "./theorem.js";

const subjects = ["subgradient", "gd", "sgd"];
const tuned = {
  class: "lipschitz-convex",
  hyper: { learningRate: "R / (G sqrt(T))" },
  bound: "G R / sqrt(T)",
  source: "Liapis 2024, Theorem 1",
} as const;

/** The usual step where the horizon is not known. */
export const ANYTIME_STEP = "R / (G sqrt(t))";

export const theorems: Theorem[] = [
  { ...tuned, id: "gd-lipschitz", subjects, iterate: "average", rate: -0.5, tight: true },
  { ...tuned, id: "gd-lipschitz/best", subjects: ["subgradient"], iterate: "best", window: "before" },
  {
    id: "gd-lipschitz/any-step",
    subjects,
    class: "lipschitz-convex",
    hyper: { learningRate: { min: "0.001 R / G", max: "10 R / G" } },
    iterate: "average-value",
    bound: "R^2 / (2 learningRate t) + learningRate G^2 / 2",
    source: tuned.source,
  },
  {
    // (R² + G²Ση²)/(2Ση), with Σ 1/k ≤ 1 + ln t and Σ 1/√k ≥ 2(√(t + 1) − 1).
    id: "gd-lipschitz/anytime",
    subjects: ["subgradient"],
    class: "lipschitz-convex",
    hyper: { learningRate: ANYTIME_STEP },
    iterate: "best",
    window: "before",
    bound: "G R * (2 + log(t)) / (4 (sqrt(t + 1) - 1))",
    source: `The proof of ${tuned.source}, with a step that varies`,
  },
  {
    id: "gd-lipschitz/last",
    subjects: ["subgradient"],
    class: "lipschitz-convex",
    hyper: { learningRate: "R * (T + 1 - t) / (G * (T + 1)^1.5)" },
    bound: "G R / sqrt(T + 1)",
    rate: -0.5,
    tight: true,
    source: "Zamani and Glineur",
  },
  {
    id: "gd-lipschitz/strongly-convex",
    subjects: ["subgradient"],
    class: "lipschitz-strongly-convex",
    hyper: { learningRate: "2 / (mu * (t + 1))" },
    iterate: "weighted-average",
    bound: "2 G^2 / (mu * (t + 1))",
    rate: -1,
    source: "Liapis 2024, Table II",
  },
  {
    ...tuned,
    id: "projection/lipschitz",
    subjects: ["projected-gradient"],
    class: "constrained-lipschitz-convex",
    iterate: "average",
  },
];

export const traps: Trap[] = [
  {
    ...tuned,
    id: "gd-lipschitz",
    subject: "subgradient",
    iterate: "average",
    window: "after",
    flaw: "The mean must include the start: it runs over x_0…x_{T−1}, not x_1…x_T.",
  },
];
