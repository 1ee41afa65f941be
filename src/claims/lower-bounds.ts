import { POLYAK_TUNING } from "../optimizers/methods/descent.js";
import type { Theorem } from "./theorem.js";

const Q = "((sqrt(kappa) - 1) / (sqrt(kappa) + 1))";
const lipschitz = {
  class: "lipschitz-convex",
  hyper: { learningRate: "R / (G sqrt(T))" },
  lowerBound: { instance: "nemirovski", bound: "G R / sqrt(T + 1)" },
  source: "Nemirovski and Yudin",
} as const;
const strong = {
  class: "smooth-strongly-convex",
  metric: "distance-squared",
  lowerBound: { instance: "strong-chain", bound: `R^2 * (${Q}^(2 t) - ${Q}^(4 T + 2)) / (1 - ${Q}^(4 T + 2))` },
  source: "Nesterov",
} as const;

// For a run of T steps the instances have dimension T + 1, 2T + 1 and 2T + 1.
export const theorems: Theorem[] = [
  { ...lipschitz, id: "lower-lipschitz", subjects: ["subgradient"] },
  { ...lipschitz, id: "lower-lipschitz/average", subjects: ["subgradient"], iterate: "average" },
  {
    id: "lower-smooth",
    subjects: ["gd", "nesterov", "ogm", "cg"],
    class: "smooth-convex",
    // L/(16(T + 1)) for the chain whose squared radius is (2T + 1)(4T + 3)/(12(T + 1)).
    lowerBound: { instance: "chain", bound: "3 L R^2 / (4 (2 T + 1) * (4 T + 3))" },
    source: "Nesterov",
  },
  { ...strong, id: "lower-strongly-convex", subjects: ["gd", "nesterov", "triple-momentum"] },
  { ...strong, id: "lower-strongly-convex/polyak", subjects: ["heavy-ball"], hyper: POLYAK_TUNING },
];
