import { disturb } from "../compare/rounding.js";
import { isOptimizer, type Precision } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import type { RecordedPlan } from "../execute/plan.js";
import { executeUnlessRefused } from "../execute/recorded.js";
import { deriveSeed } from "../math/random.js";
import { TEXTBOOK_METHODS } from "../optimizers/methods/textbook.js";
import { isDriven, LONG, type Recipe, SHORT, scenarioFor } from "../scenarios/recipes.js";
import { planOf } from "../scenarios/recorded.js";
import { algorithmOf, exercisedOptions } from "../scenarios/settings.js";
import {
  ON_LARGE_LAYERS,
  ON_LAYERS,
  ownShapeRecipes,
  persistentRecipes,
  slowRecipes,
} from "../scenarios/standard-recipes.js";
import { precisionOf } from "../subjects/precision.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { runsOnlyOnSums } from "../subjects/sum-claims.js";
import { closedRuns } from "./closed-runs.js";
import { defaultRuns } from "./default-runs.js";
import { lineRuns } from "./line-runs.js";
import { choicesOf, type RecordedRun } from "./recorded-run.js";
import { precisionOnSums, sumRuns } from "./sum-runs.js";

// The runs that a baseline digests. Their labels and inputs are part of its format.

const ENDS: Recipe[] = [
  { label: "every setting at its least", position: 0 },
  { label: "every setting at its most", position: 1 },
];

const FOR_SCHEDULES: Recipe[] = [
  { label: "ordinary settings" },
  { label: "other settings" },
  { label: "further settings" },
  { label: "a long run", steps: 300, mayRefuse: true },
  ...ENDS,
];

const FOR_METHODS: Recipe[] = [
  { label: "ordinary gradients", gradients: "noisy" },
  { label: "gradients of many sizes" },
  { label: "a horizon of 2", steps: 2 },
  ...ENDS,
];

const FOR_RULES: Recipe[] = [
  { label: "one tensor", tensors: "one", gradients: "noisy" },
  { label: "several tensors", gradients: "noisy" },
  { label: "gradients of many sizes" },
  { label: "gradients that swing in size", gradients: "swinging" },
  { label: "gradients that are often zero", gradients: "intermittent" },
  { label: "tiny gradients", gradients: "tiny", steps: 6 },
  { label: "huge gradients", gradients: "huge", steps: 6 },
  ...ENDS,
  { label: "a long run", tensors: "one", gradients: "noisy", steps: 1100 },
  { label: "a tensor of more than 65,536 entries", tensors: "large", gradients: "noisy", steps: 2 },
];

/** A schedule may have its own milestones written into it, anywhere up to a million steps. */
const DISTANT_STEPS = Array.from({ length: 40 }, (_, k) => Math.round(10 ** (2.1 + k / 10)));

function recipesFor(subject: ResolvedSubject): Recipe[] {
  if (isDriven(subject)) {
    // Only a method that takes fixed steps can be fed gradients that no function has.
    const fixedStep = TEXTBOOK_METHODS.includes(subject.algorithm ?? "");
    const long = fixedStep ? [{ label: "a long run", gradients: "noisy" as const, steps: 300 }] : [];
    return [...FOR_METHODS, ...long].map((recipe) => ({ ...recipe, quadratic: !fixedStep }));
  }
  const options = exercisedOptions(subject);
  const all = options.length > 1 ? [{ label: "every option on", options, mayRefuse: true }] : [];
  const each = options.map((option) => ({ label: `${option} on`, options: [option] }));
  const choices = choicesOf(subject).map((choice) => ({ ...choice, mayRefuse: true }));
  const recipes = [...(subject.schedule ? FOR_SCHEDULES : FOR_RULES), ...each, ...all, ...choices];
  return algorithmOf(subject)?.readsLoss ? recipes.map((recipe) => ({ ...recipe, steps: 120 })) : recipes;
}

/** Version 0.1 recorded no more steps than this of a rule in bfloat16. */
const BFLOAT16_STEPS = 6;

function fedRun(subject: ResolvedSubject, recipe: Recipe): RecordedRun {
  const isCut = [subject.precision, subject.reference?.precision].includes("bfloat16");
  const steps = isCut && !subject.schedule ? Math.min(recipe.steps ?? SHORT, BFLOAT16_STEPS) : recipe.steps;
  return { plan: planFor(subject, { ...recipe, steps }), traceOf: (plan) => executeUnlessRefused(subject, plan) };
}

function planFor(subject: ResolvedSubject, recipe: Recipe): RecordedPlan {
  return planOf(scenarioFor(subject, recipe, deriveSeed(0, recipe.label)));
}

/**
 * Real shapes, a rate that changes, the slowest decay and regimes that last. A run in which the code throws is recorded
 * as such.
 */
function addedRuns(subject: ResolvedSubject): RecordedRun[] {
  if (subject.schedule) return [];
  const isUnasked = subject.create && !exercisedOptions(subject).includes("schedule");
  const changing: Recipe[] = isUnasked
    ? [{ label: "a rate that changes", gradients: "noisy", changingRate: true }]
    : [];
  const options = exercisedOptions(subject);
  const optionsOn =
    options.length > 0 ? [{ ...ON_LAYERS, label: "every option on a network's layers", options, steps: 5 }] : [];
  const runOf = (recipe: Recipe): RecordedRun => ({
    plan: planFor(subject, recipe),
    traceOf: (plan) => tryRunning(() => execute(subject, plan)),
  });
  const ours = [
    ON_LAYERS,
    ...optionsOn,
    ON_LARGE_LAYERS,
    ...changing,
    ...slowRecipes(subject, LONG),
    ...persistentRecipes(subject),
  ];
  return [...ours.map((recipe) => ({ ...runOf(recipe), added: true })), ...ownShapeRecipes(subject).map(runOf)];
}

function distantRun(subject: ResolvedSubject): RecordedRun {
  return {
    plan: fedRun(subject, { label: "distant steps", steps: DISTANT_STEPS.length, mayRefuse: true }).plan,
    traceOf: (plan) => tryRunning(() => execute(subject, { ...plan, order: DISTANT_STEPS })),
    // As in cos(πt/T), a rounding of t grows with t.
    condition: DISTANT_STEPS.at(-1),
    stepNumbers: DISTANT_STEPS,
    optional: true,
  };
}

function plainRuns(subject: ResolvedSubject): RecordedRun[] {
  if (subject.lineSearch) return lineRuns(subject);
  const fed = recipesFor(subject).map((recipe) => fedRun(subject, recipe));
  if (isDriven(subject)) return [...fed, ...closedRuns(subject)];
  const optional = subject.cannotRefuse
    ? []
    : [
        ...defaultRuns(subject, (recipe) => fedRun(subject, recipe)),
        ...(subject.schedule ? [distantRun(subject)] : []),
      ];
  return [...fed, ...optional, ...addedRuns(subject)];
}

export function recordedRuns(subject: ResolvedSubject): RecordedRun[] {
  return [...(runsOnlyOnSums(subject) ? [] : plainRuns(subject)), ...sumRuns(subject)];
}

/** A part of an optimizer is taken to be float32 if all that it gives is. */
export function recordedPrecision(subject: ResolvedSubject, [first]: readonly RecordedRun[]): Precision {
  if (subject.precision) return subject.precision;
  if (runsOnlyOnSums(subject)) return precisionOnSums(subject);
  if (isOptimizer(subject) || subject.lineSearch) return precisionOf(subject);
  // Recorded gradients are float32 themselves, and a transform may hand them back.
  const { rows } = execute(subject, disturb(first.plan, { precision: "float32", condition: 1 }, 0));
  return precisionOf(subject, rows);
}
