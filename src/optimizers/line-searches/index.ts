import type { Subject } from "../../contract/subject.js";
import { armijo } from "./armijo.js";
import { backtracking } from "./backtracking.js";
import { exact } from "./exact.js";
import { wolfe } from "./wolfe.js";

export const SEARCHES = { exact, backtracking, armijo, wolfe };
export type SearchName = keyof typeof SEARCHES;

/** c₁ stays below 1/2, so that the minimiser of a parabola is accepted. */
const c1 = { min: 1e-4, max: 0.45 };

export const LINE_SEARCHES: readonly Subject[] = [
  {
    name: "exact",
    description: "Exact line search: a minimiser of φ",
    supports: ["nonFiniteValues"],
    lineSearch: exact,
  },
  {
    name: "backtracking",
    description: "Backtracking: the first of 1, ρ, ρ², … with φ(a) ≤ φ(0) + c₁aφ′(0)",
    hyper: { c1, factor: { min: 0.1, max: 0.8 } },
    supports: ["nonFiniteValues"],
    lineSearch: backtracking,
  },
  {
    name: "armijo",
    description: "Armijo backtracking, with quadratic interpolation: φ(a) ≤ φ(0) + c₁aφ′(0)",
    hyper: { c1 },
    supports: ["nonFiniteValues", "quadraticInterpolation"],
    lineSearch: armijo,
  },
  {
    name: "wolfe",
    description: "Wolfe search: sufficient decrease, and |φ′(a)| ≤ c₂|φ′(0)|",
    hyper: { c1: { ...c1, max: "min(0.45, 0.9 c2)" }, c2: { min: 0.1, max: 0.9 } },
    supports: ["nonFiniteValues", "strongWolfe", "cubicInterpolation"],
    lineSearch: wolfe,
  },
];
