import type { Theorem, Trap } from "./theorem.js";

const tripleMomentum = { class: "smooth-strongly-convex", from: 0, source: "Van Scoy, Freeman and Lynch" } as const;
const SQUARED_RHO = "(1 - 1 / sqrt(kappa))^2";

export const theorems: Theorem[] = [
  {
    id: "ogm",
    subjects: ["ogm"],
    class: "smooth-convex",
    bound: "2 L R^2 / (1 + sqrt(1 + 8 theta(T - 1)^2))^2",
    rate: -2,
    tight: true,
    source: "Kim and Fessler",
  },
  {
    ...tripleMomentum,
    id: "triple-momentum",
    subjects: ["triple-momentum"],
    bound: "(L kappa / 2) * (1 - 1 / sqrt(kappa))^(2 t) * R^2",
    rate: "linear",
    factor: SQUARED_RHO,
    kappaExponent: 0.5,
    tight: true,
  },
  {
    ...tripleMomentum,
    id: "triple-momentum/distance",
    subjects: ["triple-momentum"],
    metric: "distance-squared",
    bound: "kappa * (1 - 1 / sqrt(kappa))^(2 t) * R^2",
  },
];

export const traps: Trap[] = [
  {
    ...tripleMomentum,
    id: "triple-momentum",
    subject: "triple-momentum",
    bound: "(L kappa / 2) * (1 - 1 / sqrt(kappa))^(2 t + 2) * R^2",
    from: 1,
    flaw: "When x_t is the point after t gradients, the power is 2t and not 2(t + 1).",
  },
];
