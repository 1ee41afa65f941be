import { rangeOf } from "../algorithms/shared/definition.js";
import { BELOW_ONE } from "../algorithms/shared/ranges.js";
import { formulaScope, splitClass } from "../contract/classes.js";
import { drawnKeys, type HyperSpec, resolveHyper } from "../contract/hyper.js";
import { isHalf } from "../contract/subject.js";
import { createRandom, deriveSeed } from "../math/random.js";
import { textbookMethod } from "../optimizers/methods/textbook.js";
import { ruleOf } from "../subjects/equations.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn } from "../subjects/settings.js";
import type { Scenario } from "./recorded.js";
import { algorithmOf, drawKnown, drawTowardsEnds, settingsWith } from "./settings.js";
import { SHORT_SIDE, shapesFor, type Tensors } from "./tensors.js";

export const SHORT = 14;
/** A long run outlasts 1/(1 − β₂) at the usual β₂, and the step at which a counter of 8 or 11 bits stops. */
export const LONG = 2100;

/** A decay rate above this magnifies the rounding of a running mean by less than ten. */
const SHORT_MEMORY = 0.1;

/** Settings that no library lets a group have of its own. */
const WHOLE_MODEL_KEYS = ["batchSize", "accumulationSteps", "emaDecay"];

/** What sets one scenario apart. The rest is drawn. */
export interface Recipe
  extends Partial<Pick<Scenario, "steps" | "gradients" | "mayRefuse" | "shapes" | "zeroStart" | "late">> {
  label: string;
  tensors?: Tensors;
  /** The rate changes at every step, though the subject does not list "schedule". */
  changingRate?: boolean;
  options?: readonly string[];
  /** Settings that replace the drawn ones. */
  fixed?: HyperSpec;
  /** Every drawn value lies here in its range. */
  position?: number;
  /** Values are drawn at the ends of their ranges as well as between. */
  atEnds?: boolean;
  /** Run on a quadratic, whatever the reference is. */
  quadratic?: boolean;
}

export function isHalfPrecision({ precision, reference }: ResolvedSubject): boolean {
  return isHalf(precision) || isHalf(reference?.precision);
}

/** Whether the subject or its reference drives an oracle, so that both must be run on one. */
export function isDriven({ method, solve, reference }: ResolvedSubject): boolean {
  return Boolean(method ?? solve ?? reference?.method ?? reference?.solve);
}

function operatorFor({ algorithm, claims }: ResolvedSubject): "project" | "prox" | undefined {
  if (algorithm !== undefined || claims.length === 0) return textbookMethod(algorithm)?.operator;
  const { base, setting } = splitClass(claims[0].class);
  if (setting === "composite") return "prox";
  return setting === "constrained" || base === "lipschitz-strongly-convex" ? "project" : undefined;
}

/** A schedule is followed through its end and two more periods, unless its end is not ours to know. */
function scheduleLength(subject: ResolvedSubject, hyper: Scenario["hyper"]): number {
  const { steps = 40, warmupSteps = 0 } = hyper as Record<string, number>;
  const endless = subject.algorithm === undefined ? subject.reference !== undefined : !algorithmOf(subject)?.ends;
  return Math.ceil(Math.min(10 * LONG, endless ? 4 * steps + warmupSteps + 3 : steps));
}

/** Baselines hold digests of runs on these, so what a recipe builds is part of a stored format and must not change. */
export function scenarioFor(subject: ResolvedSubject, recipe: Recipe, seed: number): Scenario {
  const { label, options = [], gradients = "mixed", mayRefuse } = recipe;
  const random = createRandom(seed);
  const steps = Math.min(recipe.steps ?? SHORT, ruleOf(subject)?.longestRun ?? Infinity);
  const known = drawKnown(random, steps);
  const settings = { ...settingsWith(subject, options), ...recipe.fixed };
  const hyper = recipe.atEnds
    ? drawTowardsEnds(settings, known, random)
    : resolveHyper(settings, formulaScope(known), () => recipe.position ?? random.uniform()).hyper;
  const shapes = recipe.shapes ?? shapesFor(subject, recipe.tensors);
  const scenario: Scenario = { label, seed, steps, shapes, hyper, gradients };
  if (mayRefuse) scenario.mayRefuse = true;
  if (recipe.zeroStart) scenario.zeroStart = true;
  if (recipe.late) scenario.late = true;
  if ([subject.precision, subject.reference?.precision].includes("float16")) scenario.float16 = true;
  if (recipe.tensors === "large" && scenario.shapes[0].every((side) => side === SHORT_SIDE))
    scenario.label = "a larger tensor";
  // Beside a small gradient, weight decay acts as a constant one, whose variance is all rounding error.
  if (hyper.centered && hyper.weightDecay) scenario.gradients = "noisy";
  // With almost no memory, v += (1 − β)(g² − v) cancels whenever a gradient is far smaller than the last.
  // Unless the algorithm says so, rho may be no decay rate, but something like SAM's radius.
  const algorithm = algorithmOf(subject);
  const isDecay = subject.algorithm && (!algorithm || rangeOf(algorithm, "rho") === BELOW_ONE);
  const forgets = [hyper.beta2, isDecay ? hyper.rho : 1].some((decay) => Number(decay) < SHORT_MEMORY);
  if (forgets && gradients !== "zero" && gradients !== "constant") scenario.gradients = "level";
  if (subject.schedule) return { ...scenario, shapes: [[]], steps: recipe.steps ?? scheduleLength(subject, hyper) };
  if (isDriven(subject)) {
    // Two subjects of the user's may search lines, which needs values that agree with the gradients.
    const recorded = Boolean(subject.reference && isBuiltIn(subject.reference)) && !recipe.quadratic;
    const problem = { known: { ...known }, recorded, operator: operatorFor(subject) };
    return { ...scenario, shapes: [[recipe.quadratic ? 5 : 17]], problem };
  }
  if (options.includes("schedule")) scenario.schedule = true;
  else if (recipe.changingRate) scenario.schedule = "positive";
  if (options.includes("missingGradients")) scenario.missing = true;
  if (options.includes("groups")) {
    // In turn: the shared settings, all its own, a rate of its own, and the usual exemption from weight decay.
    scenario.groups = scenario.shapes.map((_, k) => {
      const other = resolveHyper(settings, formulaScope(known), random.uniform).hyper;
      const own = drawnKeys(settings).filter(
        (key) => typeof other[key] === "number" && !WHOLE_MODEL_KEYS.includes(key),
      );
      if (k % 4 === 3) return own.includes("weightDecay") ? { weightDecay: 0 } : {};
      const keys = [[], own, own.filter((key) => key === "learningRate")][k % 4];
      return Object.fromEntries(keys.map((key) => [key, other[key]]));
    });
  }
  return scenario;
}

export function scenariosFor(subject: ResolvedSubject, recipes: readonly Recipe[], seed: number): Scenario[] {
  return recipes.map((recipe, index) => scenarioFor(subject, recipe, deriveSeed(seed, index)));
}
