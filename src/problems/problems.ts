import fc from "fast-check";
import { type BaseClass, type ClassName, isRandomClass } from "../contract/classes.js";
import { type ProblemOptions, problemSpecs } from "./arbitraries.js";
import { buildProblem } from "./build.js";
import type { Problem } from "./problem.js";
import { withSampling } from "./stochastic/arbitraries.js";
import { buildRandomProblem } from "./stochastic/build.js";
import type { RandomProblem } from "./stochastic/oracles.js";

/** Problems of a class, each with its minimiser and constants. A failing one is printed in words. */
export function problems(
  name: `${"stochastic" | "finite-sum"}-${BaseClass}`,
  options?: ProblemOptions,
): fc.Arbitrary<RandomProblem>;
export function problems(name: ClassName, options?: ProblemOptions): fc.Arbitrary<Problem>;
export function problems(name: ClassName, options?: ProblemOptions): fc.Arbitrary<Problem> {
  const specs = problemSpecs(name, options);
  const built: fc.Arbitrary<Problem> = isRandomClass(name)
    ? withSampling(name, specs).map(buildRandomProblem)
    : specs.map(buildProblem);
  return built.map((problem) => Object.assign(problem, { [fc.toStringMethod]: problem.describe }));
}
