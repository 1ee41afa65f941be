import type { Theorem } from "./theorem.js";

const exact = {
  hyper: { lineSearch: { oneOf: ["exact"] } },
  requires: "exactLineSearch",
  count: "iterations",
} as const;
const backtracking = {
  subjects: ["steepest-descent"],
  requires: "backtrackingLineSearch",
  count: "iterations",
  source: "Liapis 2024, Definition 11",
} as const;
const backtrackingHyper = { lineSearch: { oneOf: ["backtracking"] }, factor: { min: 0.1, max: 0.8 } };
/** Backtracking along −∇f accepts no step shorter than this. */
const SHORTEST = "min(1, 2 * factor * (1 - c1) / L)";
const Q = "((sqrt(kappa) - 1) / (sqrt(kappa) + 1))";

export const theorems: Theorem[] = [
  {
    ...exact,
    id: "exact-line-search",
    subjects: ["steepest-descent"],
    class: "smooth-strongly-convex",
    bound: "((kappa - 1) / (kappa + 1))^2 * previous",
    source: "Liapis 2024, Definition 12; de Klerk et al.",
  },
  {
    ...backtracking,
    id: "backtracking",
    class: "smooth-strongly-convex",
    hyper: { ...backtrackingHyper, c1: { min: 1e-4, max: 0.5 } },
    bound: `(1 - 2 mu c1 * ${SHORTEST}) * previous`,
  },
  {
    ...backtracking,
    id: "backtracking/convex",
    class: "smooth-convex",
    hyper: { ...backtrackingHyper, c1: 0.5 },
    bound: `R^2 / (2 t * ${SHORTEST})`,
  },
  {
    // A Wolfe step along −∇f lowers f by c₁(1 − c₂)‖∇f‖²/L or more, and ‖∇f‖² ≥ 2μΔ.
    id: "wolfe",
    subjects: ["steepest-descent"],
    requires: "wolfeLineSearch",
    class: "smooth-strongly-convex",
    count: "iterations",
    hyper: { lineSearch: { oneOf: ["wolfe"] }, c1: { min: 0.01, max: 0.45 }, c2: { min: 0.5, max: 0.9 } },
    bound: "(1 - 2 * c1 * (1 - c2) / kappa) * previous",
    source: "Argyropoulou 2022, equations 2 and 3",
  },
  {
    ...exact,
    id: "conjugate-gradient",
    subjects: ["cg", "linear-cg"],
    class: "quadratic",
    bound: `(2 * ${Q}^t / (1 + ${Q}^(2 t)))^2 * gap0`,
    source: "Liapis 2024, Definition 12",
  },
  {
    id: "newton",
    subjects: ["newton"],
    class: "smooth-strongly-convex",
    count: "iterations",
    rate: "quadratic",
    source: "Liapis 2024, Definition 12",
  },
  {
    id: "bfgs",
    subjects: ["bfgs"],
    class: "smooth-strongly-convex",
    count: "iterations",
    rate: "superlinear",
    source: "Liapis 2024, Definition 12",
  },
  {
    id: "bfgs/limited-memory",
    subjects: ["lbfgs"],
    requires: "wolfeLineSearch",
    class: "smooth-strongly-convex",
    count: "iterations",
    hyper: { lineSearch: { oneOf: ["wolfe"] } },
    rate: "linear",
    source: "Liapis 2024, Definition 12",
  },
];
