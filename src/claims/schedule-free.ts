import type { Theorem } from "./theorem.js";

// The paper bounds the mean of z₁…z_T, where z₁ is the start, by GR/√T whatever the momentum. Its algorithm box and its
// code give the first step the whole weight, which is the same method begun one step later, at a squared distance of
// at most R² + η²G². So the gap is at most (R² + η²G²)/(2ηt) + ηG²/2, and that covers the paper's mean too.
const shared = {
  subjects: ["schedule-free-sgd"],
  class: "lipschitz-convex",
  source: "Defazio and others 2024, Theorem 1, with the start left out of the mean",
} as const;

export const theorems: Theorem[] = [
  {
    ...shared,
    id: "schedule-free-lipschitz",
    hyper: { learningRate: "R / (G sqrt(T))", momentum: { min: 0.1, max: 0.99 } },
    bound: "G R / sqrt(T) * (1 + 1 / (2 T))",
  },
  {
    ...shared,
    id: "schedule-free-lipschitz/any-step",
    hyper: { learningRate: { min: "0.01 R / G", max: "10 R / G" }, momentum: { min: 0.1, max: 0.99 } },
    bound: "(R^2 + learningRate^2 G^2) / (2 learningRate t) + learningRate G^2 / 2",
  },
];
