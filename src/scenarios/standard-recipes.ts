import type { HyperSpec } from "../contract/hyper.js";
import { lengthOf } from "../execute/shapes.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { ownSettings } from "../subjects/settings.js";
import { isDriven, isHalfPrecision, LONG, type Recipe, SHORT } from "./recipes.js";
import { type GradientKind, TURN } from "./recordings.js";
import { exercisedOptions, freeKeys, settingsWith } from "./settings.js";
import { describeShape, ownShapes } from "./tensors.js";

// The lists of recipes that several checks and the gate share.

/** This length is five times 1/(1 − β₂) at the usual β₂, by when a bias correction is within 1% of 1. */
const SLOW = 5200;

/**
 * Turns on each option alone, and then several together. Libraries refuse some pairs, such as dampening with Nesterov's
 * step.
 */
export function optionRecipes(subject: ResolvedSubject, repeats: number): Recipe[] {
  const exercised = exercisedOptions(subject);
  const options = isDriven(subject) ? exercised.filter((name) => !STEP_OPTIONS.includes(name)) : exercised;
  const kinds: GradientKind[] = ["mixed", "noisy"];
  const alone = options.flatMap((option) =>
    Array.from({ length: repeats }, (_, k) => ({ label: `${option} on`, options: [option], gradients: kinds[k % 2] })),
  );
  const pairs = repeats > 1 ? options.flatMap((first, k) => options.slice(0, k).map((second) => [second, first])) : [];
  const together = [...pairs, ...(options.length > Math.min(repeats, 2) ? [options] : [])];
  return [...alone, ...together.map((set) => ({ label: `${set.join(" and ")} on`, options: set, mayRefuse: true }))];
}

const STEP_OPTIONS = ["schedule", "groups", "missingGradients"];

/** Legal values at which a term vanishes or a phase has no length. */
const DEGENERATE: Record<string, number[]> = {
  learningRate: [0],
  momentum: [0],
  rho: [0],
  beta1: [0],
  beta2: [0],
  epsilon: [0],
  weightDecay: [0],
  minRate: [0],
  steps: [1, 2, 3],
  warmupSteps: [1],
  factor: [1],
  patience: [0],
};

export function edgeRecipes(subject: ResolvedSubject): Recipe[] {
  const ends = [0, 1].map((position) => ({ label: `every setting at its ${position ? "most" : "least"}`, position }));
  const settings = settingsWith(subject);
  // The variance of a constant gradient, or over one step, is all rounding error.
  const centered = Boolean(settings.centered);
  const free = freeKeys(subject);
  const degenerate = free.flatMap((key) => {
    let values = DEGENERATE[key] ?? [];
    if (subject.algorithm === undefined) values = key === "steps" ? [3] : [];
    if (centered && (key === "rho" || key === "epsilon")) values = [];
    // A schedule must outlast its warm-up.
    const warms = key === "steps" && Boolean(settings.warmupSteps);
    if (warms) values = values.filter((value) => value > 1 && free.includes("warmupSteps"));
    return values.map((value): Recipe => {
      const fixed = { [key]: value, ...(warms && { warmupSteps: 1 }) };
      return { label: `${key} = ${value}`, fixed, gradients: "noisy", mayRefuse: true };
    });
  });
  if (subject.schedule) return [...ends, ...degenerate];
  if (isDriven(subject)) return ends;
  const options = exercisedOptions(subject).filter((option) => option !== "weightDecay");
  return [
    { label: "zero gradients", gradients: "zero", steps: 3 },
    { label: "gradients that are zero at first and now and then", gradients: "intermittent" },
    { label: "a constant gradient", gradients: "constant", steps: centered ? 3 : SHORT },
    { label: "tiny gradients", gradients: "tiny", steps: 6 },
    { label: "huge gradients", gradients: "huge", steps: 6 },
    ...options.map((option): Recipe => ({ label: `${option} on zero gradients`, options: [option], ...ZERO_FIRST })),
    ...ends,
    ...degenerate,
  ];
}

const ZERO_FIRST = { gradients: "intermittent", steps: 4 } as const;

/** Values that a run on a subject's own shapes holds, unless two steps hold more. */
const OWN_RUN = 1e6;

export const ON_LAYERS: Recipe = { label: "a network's layers", tensors: "layers", gradients: "noisy" };
export const ON_LARGE_LAYERS: Recipe = {
  label: "layers with sides past 128",
  tensors: "large-layers",
  gradients: "noisy",
  steps: 2,
};

export function ownShapeRecipes(subject: ResolvedSubject): Recipe[] {
  return ownShapes(subject).map((shapes) => ({
    label: `its own shapes (${shapes.map(describeShape).join(", ")})`,
    shapes,
    gradients: "noisy",
    steps: Math.max(2, Math.min(SHORT, Math.floor(OWN_RUN / lengthOf(shapes)))),
  }));
}

/** Runs on the shapes of real networks. The large ones are short, since a rule may multiply or factorise them. */
export function networkRecipes(subject: ResolvedSubject): Recipe[] {
  return [ON_LAYERS, ON_LARGE_LAYERS, ...ownShapeRecipes(subject)];
}

/** A run that outlasts the memory of β₂ = 0.999, unless the user has ruled that value out. */
export function slowRecipes(subject: ResolvedSubject, steps = SLOW): Recipe[] {
  const { beta2 } = settingsWith(subject);
  const isFree = typeof beta2 === "object" && !("beta2" in ownSettings(subject));
  const fixed: HyperSpec = isFree ? { beta2: 0.999 } : {};
  if (!subject.create || isDriven(subject)) return [];
  // Sixteen bits cannot apply a decay so near to 1, and a pause shows a running mean that has stopped decaying.
  if (isHalfPrecision(subject))
    return [{ label: "a long pause in the gradients", tensors: "one", gradients: "paused", steps: LONG, fixed }];
  if (beta2 === undefined) return [];
  // Where the user has narrowed β₂, its largest value stands in.
  const slowest = isFree ? { fixed } : { position: 1 };
  return [{ label: "a long run at the slowest decay", tensors: "one", gradients: "noisy", steps, ...slowest }];
}

/**
 * Runs in which one regime lasts for hundreds of steps, as it must for some state to reach its cap, floor or clamp.
 * All coordinates share the regime, so that a norm or a dot product feels it too. Half precision is left out, since
 * its sums and running means stall when every term falls on the same side.
 */
export function persistentRecipes(subject: ResolvedSubject, steps = 2 * TURN): Recipe[] {
  if (isHalfPrecision(subject)) return [];
  return [
    { label: "gradients that keep their signs", tensors: "one", gradients: "held", steps },
    { label: "signs that alternate and then hold", tensors: "one", gradients: "alternating", steps },
  ];
}
