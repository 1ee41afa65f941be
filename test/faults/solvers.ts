import { armijo, bfgs, linearCg, linearCgSolve, nelderMead, newton, nonlinearCg, wolfe } from "./solvers-twins.js";

// Faults reported in public projects, some in more than one shape. solvers-twins.ts has each without its fault.
export default [
  { name: "F21", ...armijo("fixed-line") },
  { name: "F21-in-bfgs", ...bfgs("fixed-line") },
  { name: "F22", ...armijo("no-return") },
  { name: "F22-in-newton", ...newton("no-return") },
  { name: "F23", ...wolfe("no-fallback") },
  { name: "F24", ...bfgs("always-update") },
  { name: "F25", ...bfgs("still-is-converged") },
  { name: "F26", ...linearCg("old-residual") },
  { name: "F26-solve", ...linearCgSolve("old-residual") },
  { name: "F27", ...nonlinearCg("wrong-sign") },
  { name: "F28", ...linearCg("no-first-test") },
  { name: "F28-solve", ...linearCgSolve("no-first-test") },
  { name: "F29", ...nelderMead("inside-only") },
  { name: "F29-shrink-only", ...nelderMead("no-shrink") },
  { name: "F30", ...nelderMead("beats-worst") },
  { name: "F31", ...nelderMead("values-only") },
];
