import { asSpec, type BuiltIn } from "../algorithms/shared/definition.js";
import { callsAny } from "../algorithms/shared/reading.js";
import { isRule } from "../algorithms/shared/rule.js";
import { compare, conventionsIn, hasFixedSteps, observe } from "../compare/match.js";
import { describeVariants, type Variant } from "../compare/variants.js";
import { drawnKeys, type HyperSpec } from "../contract/hyper.js";
import { type Convention, isOptimizer } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { formatNumber } from "../math/format.js";
import { InputError } from "../math/input-error.js";
import { TEXTBOOK_METHODS } from "../optimizers/methods/textbook.js";
import { type Recipe, scenarioFor } from "../scenarios/recipes.js";
import { describeValues, type Scenario } from "../scenarios/recorded.js";
import { settingsWith, UPDATE_RULE_KEYS } from "../scenarios/settings.js";
import { ALL_RANKS } from "../scenarios/tensors.js";
import { trajectoryScenarios } from "../scenarios/trajectories.js";
import { ranksOf } from "../subjects/equations.js";
import { coarsestPrecision } from "../subjects/precision.js";
import { builtIn } from "../subjects/resolve.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { mergeSettings, ownSettings } from "../subjects/settings.js";
import { runsOnlyOnSums } from "../subjects/sum-claims.js";
import { type Reading, readConstants } from "./constants.js";
import { recognitions, relativesOf } from "./recognise.js";
import type { Recognition } from "./recognise-rule.js";
import { identifySolver } from "./solver.js";
import { identifySplitting } from "./splitting.js";

/** What a subject's code really is, whatever it declares. */
export interface Identity {
  subject: string;
  /** The built-in that it matches, or null. */
  like: string | null;
  /** Every convention that matches. */
  conventions: Convention[];
  /** The values that it used in the probing run. */
  hyper: Scenario["hyper"];
  /** The keys of `hyper` whose values are written into the code: they stay the same when the settings change. */
  hardCoded: string[];
  /**
   * This is present when the code follows different built-ins by rank. The fields above then describe what it does on
   * matrices.
   */
  byRank?: { vectors: string | null; matrices: string | null };
  /** Sentences for a person. */
  details: string[];
}

type Finding = Partial<Identity> & { confirmed?: boolean };

/** A schedule is followed this far, and then further if that shows no known law. */
const SCHEDULE_HORIZONS = [2048, 32_768];
/** This ε is so large that code which ignores it cannot pass for code that reads it. */
const VISIBLE = { epsilon: 3e-3 };
/** One short run can fit more than one built-in, such as momentum and Nesterov's own form. This many are tested. */
const CANDIDATES = 6;
const SMALL_GRADIENTS = ["swinging", "tiny"] as const;

/** The variants of a built-in under which the subject passes the whole trajectory check. */
function confirm(subject: ResolvedSubject, name: string, hyper: HyperSpec, seed: number): Variant[] | undefined {
  const reference = builtIn(name);
  const declared = { ...subject, reference, algorithm: name, convention: undefined, hyper };
  const observations = trajectoryScenarios(declared, { seed }).map((scenario) => observe(declared, scenario));
  return tryRunning(() => compare(declared, reference, observations).matches);
}

function named(like: string, matches: Variant[]): Finding & Pick<Identity, "details"> {
  const conventions = TEXTBOOK_METHODS.includes(like) ? [] : conventionsIn(matches);
  return { like, conventions, details: [`It is ${describeVariants(builtIn(like), matches)}.`] };
}

/** Runs in which the code is given every key that it might read. */
function* probes(subject: ResolvedSubject, seed: number): Generator<Scenario> {
  const { algorithm, schedule, transform, supports = [] } = subject;
  const declared = algorithm === undefined ? {} : settingsWith(subject);
  const others: HyperSpec = schedule
    ? { periodFactor: 3, decayShare: 0.25, decaySteps: "floor(decayShare * steps)", minRatio: "minRate / learningRate" }
    : supports.includes("weightDecay")
      ? {}
      : { weightDecay: 0.125 };
  const fallback = { ...(isOptimizer(subject) && UPDATE_RULE_KEYS), ...others };
  const hyper = mergeSettings({ fallback, algorithm: declared, tuning: VISIBLE, own: ownSettings(subject) });
  const unlike = { ...subject, reference: undefined, algorithm: undefined, hyper, ranks: ranksOf(subject) };
  let recipes: Recipe[] = [{ label: "a probe", tensors: "one" }];
  if (transform) recipes = [{ label: "a probe", gradients: "swinging", steps: 40 }];
  if (schedule) recipes = SCHEDULE_HORIZONS.map((steps) => ({ label: "a probe", steps, mayRefuse: true }));
  for (const recipe of recipes) {
    const { problem, ...scenario } = scenarioFor(unlike, recipe, seed);
    yield { ...scenario, problem: problem && { ...problem, recorded: true } };
  }
}

function describe(subject: ResolvedSubject, found: Reading, { problem }: Scenario, seed: number): Finding {
  const { variant, fixed, varying } = found;
  const values: Scenario["hyper"] = { ...found.values };
  const like = found.builtIn.subject.name;
  const hardCoded = Object.keys(values).filter((key) => fixed.includes(key) || typeof values[key] === "boolean");
  const read = Object.keys(values).filter((key) => !hardCoded.includes(key) && !varying.includes(key));
  const pick = (keys: string[]): Scenario["hyper"] => Object.fromEntries(keys.map((key) => [key, values[key]]));
  // What it reads, and the built-in does not draw, must still be given.
  const undrawn = read.filter((key) => typeof builtIn(like).hyper?.[key] !== "object");
  const pinned = { ...asSpec(pick(undrawn)), ...ownSettings(subject), ...asSpec(pick(hardCoded)) };
  let matches: Variant[] | undefined;
  if (problem && fixed.includes("learningRate")) {
    const learningRate = `${formatNumber(found.values.learningRate * problem.known.L, 3)} / L`;
    matches = confirm(subject, like, { ...pinned, learningRate }, seed);
    if (matches) values.learningRate = learningRate;
  }
  matches ??= confirm(subject, like, pinned, seed);
  const departs = variant.notes.length > 0 && (isOptimizer(subject) || !matches);
  const { details, conventions } = named(
    like,
    departs ? [{ ...variant, convention: undefined }] : (matches ?? [variant]),
  );
  if (hardCoded.length > 0) details.push(`Written into the code: ${describeValues(pick(hardCoded))}.`);
  if (varying.length > 0) {
    details.push(`Neither constant nor as given: ${varying.join(", ")}. The code derives that from its settings.`);
  }
  if (read.length > 0) details.push(`Read from hyper: ${read.join(", ")}.`);
  if (!matches)
    details.push(`That was seen on plain runs. With like: "${like}", check shows where it parts from the built-in.`);
  return { like, conventions, hyper: values, hardCoded, details, confirmed: Boolean(matches) };
}

/** A rule in which two constants are equal may be a later one that has only one of them. */
function simplerThan(subject: ResolvedSubject, found: Reading, seed: number): Finding | undefined {
  const constants = found.fixed.map((key) => found.values[key]).filter((value) => value > 0);
  if (!subject.create || new Set(constants).size === constants.length) return undefined;
  const count = ({ definition }: BuiltIn): number => drawnKeys(definition.hyper).length;
  const simpler = relativesOf(subject).filter((other) => count(other) < count(found.builtIn));
  const precision = coarsestPrecision(subject);
  const { value } = recognitions(subject, simpler, found.probe, precision).next();
  const finding = value && describe(subject, readConstants(subject, value, precision), value.probe, seed);
  return finding?.confirmed ? finding : undefined;
}

/**
 * A rule that divides by a tensor's norm hides a small decay or ε behind its largest gradient, so they show only in runs
 * whose gradients are all small at times.
 */
function onSmallGradients(subject: ResolvedSubject, found: Recognition, seed: number): Finding | undefined {
  const { definition } = found.builtIn;
  if (!isRule(definition) || !callsAny(definition.statements(), "norm")) return undefined;
  const precision = coarsestPrecision(subject);
  for (const gradients of SMALL_GRADIENTS) {
    const probe = { ...found.probe, gradients };
    for (const recognition of recognitions(subject, [found.builtIn], probe, precision)) {
      const finding = describe(subject, readConstants(subject, recognition, precision), probe, seed);
      if (finding.confirmed) return finding;
    }
  }
  return undefined;
}

function byFitting(subject: ResolvedSubject, seed: number): Finding | undefined {
  const precision = coarsestPrecision(subject);
  const unconfirmed: Finding[] = [];
  for (const probe of probes(subject, seed)) {
    for (const recognition of recognitions(subject, relativesOf(subject), probe, precision)) {
      const reading = readConstants(subject, recognition, precision);
      const finding = describe(subject, reading, probe, seed);
      if (finding.confirmed) return simplerThan(subject, reading, seed) ?? finding;
      const refitted = unconfirmed.length === 0 && onSmallGradients(subject, recognition, seed);
      if (refitted) return refitted;
      if (unconfirmed.push(finding) === CANDIDATES) break;
    }
    if (unconfirmed.length > 0) break;
  }
  return unconfirmed[0];
}

function onRanks(where: string, found: Finding | undefined): string[] {
  const [first = "It matches no built-in.", ...rest] = found?.details ?? [];
  return [`On ${where}, i${first.slice(1)}`, ...rest];
}

/** An update rule that is no one built-in on all its tensors may be one on matrices, and another on vectors. */
function byRank(subject: ResolvedSubject, seed: number): Finding | undefined {
  const ranks = subject.ranks ?? ALL_RANKS;
  const on = (some: readonly number[]) => byFitting({ ...subject, ranks: some }, seed);
  if (!ranks.includes(1) || !ranks.includes(2)) return byFitting(subject, seed);
  // Code that takes only matrices, and does not say so, throws on the first probe.
  const isMatricesOnly =
    !subject.ranks &&
    ranksOf(subject) &&
    !tryRunning(() => observe(subject, [...probes({ ...subject, ranks }, seed)][0]).result());
  if (isMatricesOnly) return byFitting(subject, seed);
  const whole = on(ranks);
  if (whole?.confirmed) return whole;
  const matrices = tryRunning(() => on([2]));
  if (!matrices)
    return whole && { ...whole, details: [...onRanks("vectors", whole), ...onRanks("matrices", undefined)] };
  const vectors = whole && on([1]);
  if (matrices.like === vectors?.like && !(matrices.confirmed && vectors?.confirmed)) return whole;
  if (
    !vectors &&
    confirm({ ...subject, ranks }, `${matrices.like}`, { ...ownSettings(subject), ...pinnedIn(matrices) }, seed)
  )
    return matrices;
  return {
    ...matrices,
    byRank: { vectors: vectors?.like ?? null, matrices: matrices.like ?? null },
    details: [...onRanks("matrices", matrices), ...onRanks("vectors", vectors)],
  };
}

function pinnedIn({ hyper = {}, hardCoded = [] }: Finding): HyperSpec {
  return asSpec(Object.fromEntries(hardCoded.map((key) => [key, hyper[key]])));
}

/** The first of these built-ins that the subject follows with the settings that it is given. */
function asGiven(subject: ResolvedSubject, names: readonly string[], seed: number): Finding | undefined {
  for (const like of names) {
    const matches = confirm(subject, like, ownSettings(subject), seed);
    if (matches) return named(like, matches);
  }
  return undefined;
}

function search(subject: ResolvedSubject, seed: number): Finding | undefined {
  if (subject.lineSearch) return identifySolver(subject, seed);
  const { algorithm = "" } = subject;
  const comparable = algorithm && hasFixedSteps(builtIn(algorithm));
  const declared = asGiven(subject, comparable ? [algorithm] : [], seed);
  if (subject.method ?? subject.solve) {
    const found = declared ?? asGiven(subject, TEXTBOOK_METHODS, seed) ?? identifySolver(subject, seed);
    return found ?? tryRunning(() => byFitting(subject, seed));
  }
  if (declared && subject.schedule) return { ...declared, hyper: constantsOf(subject) };
  const fitted = subject.create ? byRank(subject, seed) : byFitting(subject, seed);
  return declared && fitted?.like !== algorithm ? declared : fitted;
}

function constantsOf(subject: ResolvedSubject): Scenario["hyper"] {
  const entries = Object.entries(ownSettings(subject));
  return Object.fromEntries(entries.filter((entry): entry is [string, number] => typeof entry[1] === "number"));
}

/** Code that declares nothing may still need a sum of parts, and then throws on a plain function. */
function searchAnywhere(subject: ResolvedSubject, seed: number): Finding | undefined {
  if (runsOnlyOnSums(subject)) return identifySplitting(subject);
  if (!subject.method || subject.cannotRefuse) return search(subject, seed);
  try {
    return search(subject, seed) ?? identifySplitting(subject);
  } catch (error) {
    const found = error instanceof InputError && identifySplitting(subject);
    if (found) return found;
    throw error;
  }
}

export function identify(subject: ResolvedSubject, seed = 1): Identity {
  const details = ["It matches no built-in, whatever the hyperparameters."];
  const { confirmed: _, ...found } = searchAnywhere(subject, seed) ?? {};
  return {
    subject: subject.name,
    like: null,
    conventions: [],
    hyper: {},
    hardCoded: [],
    details,
    ...found,
  };
}
