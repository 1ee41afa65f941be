import type { PartClass } from "../part-class.js";
import { operatorsIn } from "./operator-region.js";

// In each inequality, Δx lies between any two points and ΔA between the operator's answers there.

/** ⟨ΔA, Δx⟩ ≥ 0. */
export const monotone: PartClass = {
  ...operatorsIn(() => ({ mu: 0 })),
  summary: "maximal monotone, and perhaps set-valued",
  constants: [],
};

/** ⟨ΔA, Δx⟩ ≥ μ‖Δx‖². */
export const stronglyMonotone: PartClass = {
  ...operatorsIn(({ mu }) => ({ mu })),
  summary: "maximal and mu-strongly monotone",
  constants: ["mu"],
};

/** ‖ΔA‖ ≤ L‖Δx‖. */
export const lipschitzOperator: PartClass = {
  ...operatorsIn(({ L }) => ({ disk: [0, L] })),
  summary: "L-Lipschitz",
  constants: ["L"],
};

/** ⟨ΔA, Δx⟩ ≥ 0 and ‖ΔA‖ ≤ L‖Δx‖. */
export const lipschitzMonotone: PartClass = {
  ...operatorsIn(({ L }) => ({ mu: 0, disk: [0, L] })),
  summary: "monotone and L-Lipschitz",
  constants: ["L"],
};

/** ⟨ΔA, Δx⟩ ≥ μ‖Δx‖² and ‖ΔA‖ ≤ L‖Δx‖. */
export const lipschitzStronglyMonotone: PartClass = {
  ...operatorsIn(({ L, mu }) => ({ mu, disk: [0, L] })),
  summary: "mu-strongly monotone and L-Lipschitz",
  constants: ["L", "mu"],
};

/** ⟨ΔA, Δx⟩ ≥ β‖ΔA‖², which is ‖ΔA − Δx/(2β)‖ ≤ ‖Δx‖/(2β). */
export const cocoercive: PartClass = {
  ...operatorsIn(({ beta }) => ({ disk: [0.5 / beta, 0.5 / beta] })),
  summary: "⟨A(x) − A(y), x − y⟩ ≥ beta‖A(x) − A(y)‖²",
  constants: ["beta"],
};

/** ⟨ΔA, Δx⟩ ≥ β‖ΔA‖² and ⟨ΔA, Δx⟩ ≥ μ‖Δx‖². */
export const cocoerciveStronglyMonotone: PartClass = {
  ...operatorsIn(({ beta, mu }) => ({ mu, disk: [0.5 / beta, 0.5 / beta] })),
  summary: "beta-cocoercive and mu-strongly monotone",
  constants: ["beta", "mu"],
};
