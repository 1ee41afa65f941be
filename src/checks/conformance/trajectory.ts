import {
  acceptedVariants,
  describeDifference,
  type Mismatch,
  mismatchWith,
  type Observation,
  observe,
} from "../../compare/match.js";
import { precisionsOf } from "../../compare/rounding.js";
import { definitionOf, describeVariants, executeVariant, type Variant } from "../../compare/variants.js";
import type { Outcome } from "../../contract/finding.js";
import type { Convention, Precision } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { diagnose } from "../../identify/diagnosis.js";
import { formatCount } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { allFinite } from "../../math/vector.js";
import { trajectoryScenarios } from "../../scenarios/recipes.js";
import { describeScenario, planOf, type Scenario } from "../../scenarios/recorded.js";
import { exercisedOptions, TEXTBOOK_METHODS } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { judgedAsSolver } from "../../subjects/scope.js";
import { builtInOf, isBuiltIn, ownSettings } from "../../subjects/settings.js";
import { schedulePlot } from "./plot.js";
import { defineCheck, type Property } from "./property.js";

type Comparison =
  { matches: Variant[]; precision: Precision } | { matches?: undefined; mismatches: Mismatch[]; precision: Precision };

/** The accepted variants with the fewest notes that fit every observation, at the finest precision that any do. */
export function compare(subject: ResolvedSubject, reference: ResolvedSubject, observations: Observation[]): Comparison {
  const variants = acceptedVariants(subject, reference).sort((a, b) => a.notes.length - b.notes.length);
  const precisions = precisionsOf(subject, reference);
  let mismatches: Mismatch[] = [];
  for (const precision of precisions) {
    const matches: Variant[] = [];
    mismatches = [];
    for (const variant of variants) {
      if (matches.length > 0 && variant.notes.length > matches[0].notes.length) break;
      const mismatch = mismatchWith(variant, observations, { precision, opaque: !isBuiltIn(reference) });
      if (!mismatch) matches.push(variant);
      else if (mismatch !== "unusable") mismatches.push(mismatch);
    }
    if (matches.length > 0) return { matches, precision };
  }
  if (mismatches.length === 0) {
    executeVariant(variants[0], planOf(observations[0].scenario)); // Throws the reference's own complaint.
    throw new InputError(`${subject.name} refused every run, so it could not be compared with ${reference.name}.`);
  }
  return { mismatches, precision: precisions[precisions.length - 1] };
}

export function conventionsIn(matches: readonly Variant[]): Convention[] {
  return [...new Set(matches.flatMap(({ convention }) => convention ?? []))];
}

function judge(subject: ResolvedSubject, reference: ResolvedSubject, scenarios: Scenario[]): Outcome {
  const statement = `follows ${reference.name} step by step`;
  const observations = scenarios.map((scenario) => observe(subject, scenario));
  const comparison = compare(subject, reference, observations);
  const { precision } = comparison;
  if (comparison.matches) {
    const tried = observations.filter((observation) => observation.result()).length;
    const matched = describeVariants(reference, comparison.matches);
    const details = [`It matches ${matched} in ${formatCount(tried, "run")}, to ${precision} rounding.`];
    if (precision !== "float64" && !subject.precision && !reference.precision) {
      details.push('It seems to round to float32. If it should not, declare precision: "float64".');
    }
    const untested = subject.supports?.filter((option) => !exercisedOptions(subject).includes(option)) ?? [];
    if (untested.length > 0) details.push(`Not compared, since ${reference.name} has no such option: ${untested}.`);
    return { verdict: "holds", statement, details, tried };
  }
  const miss = ({ difference: { actual, expected } }: Mismatch): number =>
    Math.round(Math.log10(Math.abs(actual / expected - 1) || 1e9));
  const [nearest] = comparison.mismatches.toSorted(
    (a, b) =>
      b.position - a.position ||
      b.difference.step - a.difference.step ||
      a.variant.notes.length - b.variant.notes.length ||
      miss(a) - miss(b),
  );
  const scenario = scenarios[nearest.position];
  const other = describeVariants(reference, [nearest.variant]);
  // Each accepted variant is ruled out by some scenario, and a replay needs all of those.
  const needed = new Set(comparison.mismatches.map(({ position }) => position));
  const run = subject.schedule && observations[nearest.position].result();
  return {
    verdict: "refuted",
    statement,
    ...(run && { plots: [schedulePlot(subject.name, scenario, run.trace, executeVariant(nearest.variant, run.plan))] }),
    details: [
      describeDifference(subject, scenario.shapes, nearest.difference, other),
      ...diagnose(subject, reference, observations, nearest, precision),
      describeScenario(scenario),
    ],
    tried: nearest.position + 1,
    counterexample: scenarios.filter((_, position) => needed.has(position)),
  };
}

function follows(subject: ResolvedSubject, reference: ResolvedSubject): Property {
  return {
    id: isBuiltIn(reference) ? reference.name : "own-reference",
    scenarios: (effort) => trajectoryScenarios(subject, effort),
    judge: (scenarios) => judge(subject, reference, scenarios),
  };
}

/** Nesterov's method has one momentum where μ is known and another where it is not. Code may do only the first. */
function followsWithoutMu(subject: ResolvedSubject, reference: ResolvedSubject): Property {
  const withoutMu = ({ hyper: { momentum: _, ...hyper }, problem, ...scenario }: Scenario): Scenario => {
    const { mu: _mu, ...known } = problem?.known ?? {};
    return { ...scenario, hyper, problem: problem && { ...problem, known } };
  };
  const statement = `follows ${reference.name} step by step when μ is not known`;
  return {
    id: `${reference.name}/convex`,
    scenarios: (effort) => trajectoryScenarios(subject, effort).map(withoutMu),
    judge(scenarios) {
      const runs = tryRunning(() => observe(subject, scenarios[0]).result()?.trace.rows.every(allFinite));
      if (runs) return { ...judge(subject, reference, scenarios), statement };
      return { verdict: "skipped", statement, details: ["It needs known.mu or hyper.momentum."] };
    },
  };
}

/** Line-search and simplex methods are judged one step at a time elsewhere, and no two random streams agree. */
export function hasFixedSteps(builtIn: ResolvedSubject): boolean {
  return TEXTBOOK_METHODS.includes(builtIn.name) || (Boolean(definitionOf(builtIn)) && builtIn.name !== "perturbation");
}

export const trajectoryCheck = defineCheck("trajectory", (subject) => {
  const { reference } = subject;
  if (!reference) return [];
  const twin = isBuiltIn(reference) || judgedAsSolver(subject) ? [] : [follows(subject, reference)];
  // Two subjects may agree with each other and both be wrong, so a chain of `like` is also compared with its end.
  const builtIn = builtInOf(reference);
  if (!builtIn || !hasFixedSteps(builtIn)) return twin;
  const direct = { ...subject, reference: builtIn, hyper: ownSettings(subject) };
  const accelerated = builtIn.name === "nesterov" || builtIn.name === "fista";
  const convex = accelerated && !subject.create && !("momentum" in direct.hyper);
  return [...twin, follows(direct, builtIn), ...(convex ? [followsWithoutMu(direct, builtIn)] : [])];
});
