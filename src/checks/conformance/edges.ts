import { problemOracle } from "../../execute/oracles.js";
import type { RecordedPlan } from "../../execute/plan.js";
import { executeUnlessRefused } from "../../execute/recorded.js";
import { norm, squaredDistance, type Vector } from "../../math/vector.js";
import { edgeRecipes, isDriven, LONG, optionRecipes, type Recipe } from "../../scenarios/recipes.js";
import { describeCoordinate, planOf, type Scenario } from "../../scenarios/recorded.js";
import { freeKeys } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isKnownSolver } from "../../subjects/scope.js";
import { builtInOf } from "../../subjects/settings.js";
import type { Judgement } from "../property.js";
import { onEachScenario } from "./each-scenario.js";
import { schedulePlot } from "./plot.js";

const FEW = 4;

/** Too few steps for any tuning to overflow, or for a method to converge so far that it divides 0 by 0. */
const ON_A_QUADRATIC: Recipe[] = [
  { label: "an ordinary quadratic", gradients: "noisy" as const },
  { label: "a start at the optimum", gradients: "zero" as const },
  { label: "some coordinates starting at their optimum", gradients: "mixed" as const },
].map((recipe) => ({ ...recipe, quadratic: true, steps: FEW }));

function recipesFor(subject: ResolvedSubject): Recipe[] {
  if (isDriven(subject)) return ON_A_QUADRATIC;
  const ordinary = { label: subject.schedule ? "ordinary settings" : "gradients of many sizes" };
  return [ordinary, ...optionRecipes(subject, 1), ...edgeRecipes(subject)];
}

/** Code that is like a built-in has its long run in the trajectory check. Other code has it here. */
function longRecipes(subject: ResolvedSubject, steps = LONG): Recipe[] {
  if (builtInOf(subject) || subject.solve) return [];
  // Gradients with a mean are those of a function with no minimum, on which a rule may rightly run off.
  const long: Recipe = { label: "a long run", gradients: "noisy", tensors: "one", steps };
  if (isDriven(subject)) return [{ ...long, quadratic: true, mayRefuse: true }];
  if (!subject.schedule) return [long];
  return freeKeys(subject).includes("steps") ? [{ label: long.label, fixed: { steps } }] : [];
}

/** A gradient or step this much smaller than the first is near float32's rounding, where a method may meet 0/0. */
const CONVERGED = 1e-5;
/** A point this far out has squares near the end of float32's range. */
const DIVERGED = 1e15;

/** Whether a method had converged, or diverged under a tuning meant for other problems, by the last of these rows. */
function hasRunItsCourse(plan: RecordedPlan, rows: Vector[]): boolean {
  if (!plan.problem || rows.length < FEW) return false;
  const [before, last] = rows.slice(-2);
  const { gradient } = problemOracle(plan);
  return (
    norm(last) > DIVERGED ||
    norm(gradient(last)) <= CONVERGED * norm(gradient(plan.x0)) ||
    squaredDistance(last, before) <= CONVERGED ** 2 * squaredDistance(rows[0], plan.x0)
  );
}

function judge(subject: ResolvedSubject, scenario: Scenario): Judgement {
  const plan = planOf(scenario);
  const rows = executeUnlessRefused(subject, plan)?.rows ?? [];
  for (const [t, row] of rows.entries()) {
    const index = row.findIndex((value) => !Number.isFinite(value));
    if (index < 0) continue;
    if (hasRunItsCourse(plan, rows.slice(0, t))) return {};
    const place = subject.schedule
      ? `the rate at t = ${t}`
      : `${describeCoordinate(scenario.shapes, index)} at step ${t + 1}`;
    return { fault: [`With ${scenario.label}, ${place} is ${row[index]}.`] };
  }
  return { report: subject.schedule && { plots: [schedulePlot(subject.name, scenario, { rows })] } };
}

export const staysFinite = onEachScenario({
  id: "finite",
  statement: "stays finite on degenerate but legal inputs",
  applies: (subject) => subject.shape !== "lineSearch" && !isKnownSolver(subject),
  referenceFree: true,
  recipes: (subject, { steps }) => [...recipesFor(subject), ...longRecipes(subject, steps)],
  judge,
});
