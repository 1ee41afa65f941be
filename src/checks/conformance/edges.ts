import { problemOracle } from "../../execute/oracles.js";
import type { RecordedPlan } from "../../execute/plan.js";
import { executeUnlessRefused } from "../../execute/recorded.js";
import { createRandom, deriveSeed } from "../../math/random.js";
import { norm, squaredDistance, type Vector } from "../../math/vector.js";
import { isDriven, LONG, type Recipe } from "../../scenarios/recipes.js";
import { describeCoordinate, planOf, type Scenario } from "../../scenarios/recorded.js";
import type { GradientKind } from "../../scenarios/recordings.js";
import { exercisedOptions, freeKeys, settingsWith } from "../../scenarios/settings.js";
import { edgeRecipes, networkRecipes, ON_LAYERS, optionRecipes } from "../../scenarios/standard-recipes.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isKnownSolver } from "../../subjects/scope.js";
import { builtInOf, isBuiltIn } from "../../subjects/settings.js";
import type { Effort } from "../check.js";
import type { Judgement } from "../property.js";
import { onEachScenario } from "./each-scenario.js";
import { schedulePlot } from "./plot.js";

const FEW = 4;

/** These runs are too short for any tuning to overflow, or for a method to converge so far that it divides 0 by 0. */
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

/** Draws in the search for a value that is not finite. The built-ins share one implementation, and take fewer. */
const DRAWS = { own: 96, builtIn: 4 };
const SEARCHED: [GradientKind, string][] = [
  ["zero", "zero gradients"],
  ["blocks", "zero gradients in some rows and tensors"],
  ["intermittent", "gradients that are zero now and then"],
  ["constant", "a constant gradient"],
  ["tiny", "tiny gradients"],
  ["huge", "huge gradients"],
  ["sparse", "coordinates that never have a gradient"],
  ["reversing", "a gradient that reverses"],
  ["mixed", "gradients of many sizes"],
  ["noisy", "noisy gradients"],
  ["swinging", "gradients that swing in size"],
];

/** The edges in combination: each kind of gradient, with options, starts, shapes and the ends of the ranges. */
function searchRecipes(subject: ResolvedSubject, { seed, runs }: Effort): Recipe[] {
  if (isDriven(subject)) return [];
  const random = createRandom(deriveSeed(seed, "search"));
  const sometimes = (share: number): boolean => random.uniform() < share;
  const draws = Math.min(runs ?? (isBuiltIn(subject) ? DRAWS.builtIn : DRAWS.own), MOST_DRAWS);
  return Array.from({ length: draws }, (_, k): Recipe => {
    // Each kind comes first on one plain tensor, where a crash on another shape or option cannot hide what it does.
    const isPlain = k < SEARCHED.length && !isBuiltIn(subject);
    const options = exercisedOptions(subject).filter(() => !isPlain && sometimes(0.3));
    const settings = settingsWith(subject, options);
    const drawn = { options, atEnds: true, mayRefuse: options.length > 1 };
    const on = options.length > 0 ? [`${options.join(" and ")} on`] : [];
    if (subject.schedule) return { label: on[0] ?? "ordinary settings", ...drawn };
    const [gradients, label] = SEARCHED[k % SEARCHED.length];
    const zeroStart = Boolean(subject.create) && sometimes(0.3);
    const late = options.includes("missingGradients") && sometimes(0.5);
    // The variance of a gradient that barely changes is all rounding error.
    const steps = settings.centered && gradients === "constant" ? 3 : SEARCH_STEPS;
    const tensors = isPlain ? "one" : gradients === "blocks" || sometimes(0.1) ? "layers" : "several";
    const labels = [label, ...(zeroStart ? ["weights that start at 0"] : []), ...on];
    return { label: labels.join(", "), ...drawn, gradients, zeroStart, late, steps, tensors };
  });
}

const SEARCH_STEPS = 6;
const MOST_DRAWS = 10_000;

/** Code that is like something else meets real shapes in the trajectory check. Other code meets them here. */
function shapeRecipes(subject: ResolvedSubject): Recipe[] {
  if (isDriven(subject) || subject.schedule || subject.reference) return [];
  return isBuiltIn(subject) ? [{ ...ON_LAYERS, steps: 2 }] : networkRecipes(subject);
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
  recipes: (subject, effort) => [
    ...recipesFor(subject),
    ...searchRecipes(subject, effort),
    ...shapeRecipes(subject),
    ...longRecipes(subject, effort.steps),
  ],
  judge,
});
