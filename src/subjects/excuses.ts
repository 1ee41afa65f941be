import { optionsOff, WRAPPERS } from "../algorithms/shared/options.js";
import { ANYTIME_STEP } from "../claims/gd-lipschitz.js";
import type { Theorem } from "../claims/theorem.js";
import { type ClassName, splitClass } from "../contract/classes.js";
import { type Hyper, variesWithStep } from "../contract/hyper.js";
import type { Subject } from "../contract/subject.js";
import { Crash } from "../execute/blame.js";
import type { Run } from "../execute/drive.js";
import { execute } from "../execute/execute.js";
import { messageOf } from "../math/input-error.js";
import { allFinite, norm, squaredDistance, type Vector } from "../math/vector.js";
import { probePath, probeRun } from "./probe.js";
import type { ResolvedClaim, ResolvedSubject } from "./resolved.js";
import { builtInOf, isTextbookSetting, ownSettings, theoremSettings, theoremsOf } from "./settings.js";

const PROBE_STEPS = 6;
/** This tolerance is above float32's rounding over a few steps, and below the difference between any two tunings. */
const SAME_PATH = 1e-5;

/** Excuses are kept under the list `inherited`, which copies of a subject share. */
const excuses = new WeakMap<readonly Theorem[], Map<Theorem, string | undefined>>();

/** Why an inherited claim does not apply to this subject, if it does not. This runs the subject, so planning must not. */
export function excuseOf(subject: ResolvedSubject, { id }: ResolvedClaim): string | undefined {
  const theorem = subject.inherited.find((each) => each.id === id);
  if (!theorem) return undefined;
  const known = excuses.get(subject.inherited) ?? new Map<Theorem, string | undefined>();
  excuses.set(subject.inherited, known);
  if (!known.has(theorem)) known.set(theorem, excuseFrom(subject, theorem));
  return known.get(theorem);
}

/**
 * A theorem has conditions, and code that ignores them owes it nothing: gradient descent with 1/L built in does not
 * owe the bound for the step 2/(μ + L). It does owe the theorems about the textbook tuning of its algorithm.
 */
export function excuseFrom(subject: ResolvedSubject, theorem: Theorem): string | undefined {
  if (subject.precision === "float16") return "Its problems reach far outside the range of float16.";
  if (needsFiniteSum(subject, theorem)) return "This code draws batches or terms, which the theorem's class lacks.";
  const variant = variantKey(subject, theorem);
  if (variant) return `It pins hyper.${variant}, which makes it another method than the one that this is about.`;
  if (takesAnytimeStep(subject, theorem))
    return `This code steps by ${ANYTIME_STEP}, and the theorem is about another step.`;
  const ignored = ignoredKeys(subject, theorem);
  if (theorem.requires || ignored.length === 0 || followsBuiltIn(subject, theorem)) return undefined;
  const unusual = ignored.filter((key) => !isTextbookSetting(subject, key, theorem.hyper?.[key] ?? 0));
  const followed = theoremsOf(subject.algorithm).filter((other) => !other.lowerBound && followsBuiltIn(subject, other));
  const tunedForOtherClass = followed.length > 0 && followed.every((other) => other.class !== theorem.class);
  if (unusual.length === 0 && !tunedForOtherClass) return undefined;
  const obstacle = obstacleTo(subject, theorem);
  if (obstacle) return obstacle;
  if (unusual.length === 0) return `This code is tuned for ${followed[0].class}, and not for ${theorem.class}.`;
  return `The theorem sets ${unusual.map((key) => `hyper.${key}`).join(" and ")}, which this code does not follow.`;
}

/** Whether the claim is inherited, and the code takes the built-in's first steps under its settings. */
export function startsAsBuiltIn(subject: ResolvedSubject, { id }: ResolvedClaim): boolean {
  return subject.inherited.some((theorem) => theorem.id === id && followsBuiltIn(subject, theorem));
}

/** Code that throws or gives NaN responds to no setting, which says nothing of the settings that it follows. */
function obstacleTo(subject: ResolvedSubject, theorem: Theorem): string | undefined {
  const opening = `This code does not run on ${theorem.class} with the theorem's settings`;
  try {
    const [first] = execute(subject, runFor(subject, theorem)).rows;
    return first && allFinite(first) ? undefined : `${opening}: it gives no finite iterate.`;
  } catch (error) {
    return `${opening}: ${error instanceof Crash ? error.reason : messageOf(error)}`;
  }
}

/** Whether the code is excused for being another method, and not for being tuned in another way. */
export function isOtherMethod(subject: ResolvedSubject, theorem: Theorem): boolean {
  return needsFiniteSum(subject, theorem) || variantKey(subject, theorem) !== undefined;
}

function runFor(subject: ResolvedSubject, theorem: Theorem): Run {
  return { ...probeRun(theorem.class, theoremSettings(subject, theorem), PROBE_STEPS), count: theorem.count };
}

/** A switch such as `damped` or `amsgrad` that the subject has pinned away from the theorem's. */
function variantKey(subject: ResolvedSubject, theorem: Theorem): string | undefined {
  const builtIn = builtInOf(subject);
  if (!builtIn) return undefined;
  const [obeyed, off] = [optionsOff(subject.supports), optionsOff(builtIn.supports)];
  const own = ownSettings(subject);
  const wrapper = Object.entries(optionsOff(WRAPPERS)).find(
    ([key, value]) => !(key in obeyed) && (own[key] ?? value) !== value,
  );
  if (wrapper) return wrapper[0];
  const pinned = Object.entries(own).filter(
    ([key, value]) =>
      typeof value !== "object" &&
      typeof builtIn.hyper?.[key] !== "object" &&
      !(key in obeyed) &&
      !(key in (theorem.hyper ?? {})),
  );
  return pinned.find(([key, value]) => {
    if (key in off || builtIn.hyper?.[key] === 0) return value !== (off[key] ?? 0);
    const run = runFor(subject, theorem);
    const { [key]: _, ...unpinned } = run.hyper;
    const [withPin, without] = [run, { ...run, hyper: unpinned as Hyper }].map((one) => probePath(builtIn, one).at(-1));
    return !(key in (builtIn.hyper ?? {})) && withPin && without && !isSamePoint(withPin, without, run);
  })?.[0];
}

function isSamePoint(a: Vector, b: Vector, { x0 }: Run): boolean {
  return Math.sqrt(squaredDistance(a, b)) <= SAME_PATH * norm(x0);
}

function needsFiniteSum(subject: ResolvedSubject, theorem: Theorem): boolean {
  const runs = (name: ClassName): boolean =>
    probePath(subject, runFor(subject, { ...theorem, class: name })).length > 0;
  return !runs(theorem.class) && runs(`finite-sum-${splitClass(theorem.class).base}`);
}

/** Whether the subject, run as the theorem says, goes where the built-in does on that run, or on `reference`. */
function followsBuiltIn(subject: ResolvedSubject, theorem: Theorem, reference?: Run): boolean {
  const run = runFor(subject, theorem);
  const [ours, theirs] = [
    probePath(builtInOf(subject) as Subject, reference ?? run).at(-1),
    probePath(subject, run).at(-1),
  ];
  return Boolean(ours && theirs && isSamePoint(ours, theirs, run));
}

/** The anytime step is as much the textbook tuning as the constant step, but breaks that step's bound at short horizons. */
function takesAnytimeStep(subject: ResolvedSubject, theorem: Theorem): boolean {
  if (theorem.class !== "lipschitz-convex" || theorem.hyper?.learningRate === ANYTIME_STEP) return false;
  const settings = { ...theoremSettings(subject, theorem), learningRate: ANYTIME_STEP };
  return followsBuiltIn(subject, theorem, probeRun(theorem.class, settings, PROBE_STEPS));
}

/** Float32 hides a change of a tenth in a setting as small as ε = 1e-12, so that is also tried at this value. */
const VISIBLE_VALUE = 0.1;

/** The theorem's settings on which the built-in's path visibly depends, and the subject's does not at all. */
function ignoredKeys(subject: ResolvedSubject, theorem: Theorem): string[] {
  const run = runFor(subject, theorem);
  const builtIn = builtInOf(subject) as Subject;
  const [ours, theirs] = [probePath(builtIn, run), String(probePath(subject, run))];
  const isVisible = (changed: Run): boolean =>
    probePath(builtIn, changed).some((x, t) => ours[t] && !isSamePoint(x, ours[t], run));
  return Object.keys(theorem.hyper ?? {}).filter((key) => {
    const { [key]: value, ...others } = run.hyper;
    const withValue = (other: number): Run => ({ ...run, hyper: { ...run.hyper, [key]: other } });
    let changes: Run[] = [{ ...run, hyper: others as Hyper }];
    if (key === "learningRate" && variesWithStep(theorem.hyper ?? {}))
      changes = [{ ...run, learningRateAt: undefined }];
    else if (typeof value === "number")
      changes = (Number.isInteger(value) && value > 0 ? [value + 1] : [0.9 * value, VISIBLE_VALUE]).map(withValue);
    const changed = changes.find(isVisible);
    return changed !== undefined && String(probePath(subject, changed)) === theirs;
  });
}
