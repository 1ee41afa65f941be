import { buildGenerated } from "./generated.js";
import { buildHardInstance } from "./hard-instances.js";
import type { Problem } from "./problem.js";
import type { ProblemSpec } from "./spec.js";

export function buildProblem(spec: ProblemSpec): Problem {
  return spec.kind === "generated" ? buildGenerated(spec) : buildHardInstance(spec);
}
