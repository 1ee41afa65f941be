import { callsAny, factorizes } from "../../algorithms/shared/reading.js";
import {
  type Comparison,
  compare,
  describeDifference,
  hasFixedSteps,
  type Mismatch,
  mismatchWith,
  type Observation,
  observe,
  type Standard,
} from "../../compare/match.js";
import { memoriesOf } from "../../compare/rounding.js";
import { roundsToFloat32, roundsToHalf } from "../../compare/single-precision.js";
import { describeVariants, executeVariant, type Variant } from "../../compare/variants.js";
import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import { type Crash, tryRunning } from "../../execute/blame.js";
import { lengthOf } from "../../execute/shapes.js";
import { diagnose } from "../../identify/diagnosis.js";
import { formatCount } from "../../math/format.js";
import { allFinite } from "../../math/vector.js";
import { textbookMethod } from "../../optimizers/methods/textbook.js";
import { scenarioFor } from "../../scenarios/recipes.js";
import { planOf, type Scenario } from "../../scenarios/recorded.js";
import { exercisedOptions } from "../../scenarios/settings.js";
import { simplerScenarios } from "../../scenarios/simpler.js";
import { ON_LAYERS } from "../../scenarios/standard-recipes.js";
import { trajectoryScenarios } from "../../scenarios/trajectories.js";
import { ranksOf, ruleOf } from "../../subjects/equations.js";
import { precisionsOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { judgedAsSolver, ownReference } from "../../subjects/scope.js";
import { builtInOf, isBuiltIn, ownSettings } from "../../subjects/settings.js";
import type { Judgement } from "../property.js";
import { describeCrash, describeOtherCrashes, shrink, skipped } from "../property.js";
import { blindSpots } from "./blind-spots.js";
import { requireRunnable } from "./crash.js";
import type { RecordedProperty } from "./each-scenario.js";
import { describeRun, scenariosSchema } from "./each-scenario.js";
import { schedulePlot } from "./plot.js";

/** Float32 roundings of the constants in code that otherwise computes in float64. */
const CONSTANT_ROUNDINGS = 2;

/**
 * Code that declares no precision gets float32's allowance only if it, or its reference, is seen to round to float32.
 * A constant that is written into the code cannot be seen to, so every step is allowed the rounding of one.
 */
function compareAsDetected(
  subject: ResolvedSubject,
  reference: ResolvedSubject,
  observations: Observation[],
): Comparison {
  const loose = compare(subject, reference, observations);
  if (!loose.matches || loose.standard.precision !== "float32" || precisionsOf(subject, reference).length === 1)
    return loose;
  const codes = isBuiltIn(reference) ? [subject] : [subject, reference];
  const rounds = (observation: Observation): boolean => {
    const plan = observation.result()?.plan;
    return plan !== undefined && codes.some((code) => roundsToFloat32(code, plan));
  };
  if (rounds(observations[0])) return loose;
  // A decay rate that the user has pinned may be such a constant, whose rounding 1/(1 − β) magnifies.
  const magnified = Math.max(1, ...memoriesOf(Object.values(ownSettings(subject))));
  const constants = CONSTANT_ROUNDINGS * magnified * UNIT_ROUNDOFF.float32;
  const strict = compare(subject, reference, observations, [{ precision: "float64", constants }]);
  // It may take another path on a matrix, or under an option.
  return !strict.matches && rounds(observations[nearestOf(strict.mismatches).position]) ? loose : strict;
}

export function nearestOf(mismatches: readonly Mismatch[]): Mismatch {
  const miss = ({ difference: { actual, expected } }: Mismatch): number =>
    Math.round(Math.log10(Math.abs(actual / expected - 1) || 1e9));
  return mismatches.toSorted(
    (a, b) =>
      b.position - a.position ||
      b.difference.step - a.difference.step ||
      a.variant.notes.length - b.variant.notes.length ||
      miss(a) - miss(b),
  )[0];
}

/** A run with more parameters than this is cut down before it is explained. */
const READABLE = 200;

/** The same refutation, with its last run made as small as will still rule out every variant that reached it. */
function shrunk(
  subject: ResolvedSubject,
  observations: Observation[],
  mismatches: Mismatch[],
  standard: Standard,
): [Observation[], Mismatch[]] {
  const { position } = nearestOf(mismatches);
  const { scenario } = observations[position];
  const last = mismatches.filter((mismatch) => mismatch.position === position);
  const opaque = !isBuiltIn(subject.reference as ResolvedSubject);
  const rulesOut = (smaller: Scenario): [Observation[], Mismatch[]] | undefined => {
    const observation = observe(subject, smaller);
    const found = mismatches.filter((mismatch) => mismatch.position < position);
    for (const { variant } of last) {
      const mismatch = mismatchWith(variant, [observation], { ...standard, opaque });
      if (!mismatch || mismatch === "unusable") return undefined;
      found.push({ ...mismatch, position });
    }
    return [observations.with(position, observation), found];
  };
  const whole: [Observation[], Mismatch[]] = [observations, mismatches];
  return lengthOf(scenario.shapes) > READABLE ? shrink([scenario, whole], simplerScenarios, rulesOut)[1] : whole;
}

function describeMatch(subject: ResolvedSubject, matches: Variant[], standard: Standard, tried: number): string[] {
  const reference = subject.reference as ResolvedSubject;
  const { precision, constants } = standard;
  const rounding = constants ? "the rounding of a float32 constant" : `${precision} rounding`;
  const details = [
    `It matches ${describeVariants(reference, matches)} in ${formatCount(tried, "run")}, to ${rounding}.`,
  ];
  if ((precision !== "float64" || constants) && !subject.precision && !reference.precision) {
    details.push('It seems to round to float32. If it should not, declare precision: "float64".');
  }
  const untested = subject.supports?.filter((option) => !exercisedOptions(subject).includes(option)) ?? [];
  if (untested.length > 0) details.push(`Not compared, since ${reference.name} has no such option: ${untested}.`);
  const ranks = subject.ranks ? undefined : ranksOf(subject);
  if (ranks) details.push(`Only tensors of rank ${ranks.join(" or ")} were tried. To try others, list them in ranks.`);
  return details;
}

function judge(subject: ResolvedSubject, scenarios: Scenario[]): Judgement<Scenario[]> {
  const reference = subject.reference as ResolvedSubject;
  const crashes: [Scenario, Crash][] = [];
  const all = scenarios.map((scenario) =>
    observe(subject, scenario, (crash) => crashes.push([scenario, requireRunnable(subject, crash)])),
  );
  const thrown = (): Crash[] => crashes.map(([, crash]) => crash);
  const crashed = (): Judgement<Scenario[]> => {
    const [[scenario, crash]] = crashes;
    const fault = [describeCrash(crash), describeRun(subject, scenario), ...describeOtherCrashes(thrown(), crash)];
    return { fault, needed: [scenario] };
  };
  if (!all.some((observation) => observation.result()) && crashes.length > 0) return crashed();
  const comparison = compareAsDetected(subject, reference, all);
  const { standard } = comparison;
  if (comparison.matches) {
    const tried = all.filter((observation) => observation.result()).length;
    if (crashes.length > 0) return crashed();
    const note = blindSpots(subject, comparison.matches[0], all, standard);
    const details = describeMatch(subject, comparison.matches, standard, tried);
    return { report: { details, tried, ...(note && { note }) } };
  }
  const [observations, mismatches] = shrunk(subject, all, comparison.mismatches, standard);
  const nearest = nearestOf(mismatches);
  const { scenario } = observations[nearest.position];
  const other = describeVariants(reference, [nearest.variant]);
  // Each accepted variant is ruled out by some scenario, and a replay needs all of those.
  const needed = new Set(mismatches.map(({ position }) => position));
  const run = subject.schedule && observations[nearest.position].result();
  const plot = run && schedulePlot(subject.name, scenario, run.trace, executeVariant(nearest.variant, run.plan));
  return {
    fault: [
      describeDifference(subject, scenario.shapes, nearest.difference, other),
      ...diagnose(subject, reference, observations, nearest, standard),
      ...(standard.constants ? [SEEN_AS_FLOAT64] : []),
      describeRun(subject, scenario),
      ...describeOtherCrashes(thrown()),
    ],
    report: { tried: nearest.position + 1, ...(plot && { plots: [plot] }) },
    needed: observations.filter((_, position) => needed.has(position)).map((one) => one.scenario),
  };
}

const SEEN_AS_FLOAT64 =
  'Float32 rounding would hide this, but the code computes in float64. If it does not, declare precision: "float32".';

const followsTwin: RecordedProperty = {
  id: "own-reference",
  statement: ({ reference }) => `follows ${reference?.name} step by step`,
  applies: (subject) => ownReference(subject) !== undefined && !judgedAsSolver(subject),
  schema: scenariosSchema,
  inputs: (subject, effort) => [trajectoryScenarios(subject, effort)],
  judge,
};

/** Muon's published code multiplies its matrices in bfloat16, whatever the type of the weights. */
function multipliesInHalf(subject: ResolvedSubject): boolean {
  const rule = ruleOf(builtInOf(subject));
  if (!subject.create || !rule || factorizes(rule) || !callsAny(rule.statements(), "matmul")) return false;
  return roundsToHalf(subject, planOf(scenarioFor(subject, { ...ON_LAYERS, steps: 1, zeroStart: true }, 0)));
}

/** Two subjects may agree with each other and both be wrong, so a chain of `like` is also compared with its end. */
function direct(subject: ResolvedSubject): ResolvedSubject {
  const precision = subject.precision ?? (multipliesInHalf(subject) ? "bfloat16" : undefined);
  return { ...subject, precision, reference: builtInOf(subject), hyper: ownSettings(subject) };
}

export const followsBuiltIn: RecordedProperty = {
  id: ({ algorithm }) => `${algorithm}`,
  statement: ({ algorithm }) => `follows ${algorithm} step by step`,
  applies({ reference }) {
    const builtIn = reference && builtInOf(reference);
    return builtIn !== undefined && hasFixedSteps(builtIn);
  },
  schema: scenariosSchema,
  inputs: (subject, effort) => [trajectoryScenarios(direct(subject), effort)],
  judge: (subject, scenarios) => judge(direct(subject), scenarios),
};

function withoutMu({ hyper: { momentum: _, ...hyper }, problem, ...scenario }: Scenario): Scenario {
  const { mu: _mu, ...known } = problem?.known ?? {};
  return { ...scenario, hyper, problem: problem && { ...problem, known } };
}

/** Nesterov's method has one momentum where μ is known and another where it is not. Code may do only the first. */
const followsWithoutMu: RecordedProperty = {
  id: ({ algorithm }) => `${algorithm}/convex`,
  statement: ({ algorithm }) => `follows ${algorithm} step by step when μ is not known`,
  applies(subject) {
    const accelerated = Boolean(textbookMethod(subject.algorithm)?.accelerated);
    return accelerated && !isBuiltIn(subject) && subject.shape !== "create" && !("momentum" in ownSettings(subject));
  },
  schema: scenariosSchema,
  inputs: (subject, effort) => [trajectoryScenarios(direct(subject), effort).map(withoutMu)],
  judge(subject, scenarios) {
    const runs = tryRunning(() => observe(subject, scenarios[0]).result()?.trace.rows.every(allFinite));
    if (runs) return judge(direct(subject), scenarios);
    return skipped("It needs known.mu or hyper.momentum.");
  },
};

export const TRAJECTORIES = [followsTwin, followsBuiltIn, followsWithoutMu];
