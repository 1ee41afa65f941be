import { compare, describeDifference, hasFixedSteps, type Mismatch, observe } from "../../compare/match.js";
import { describeVariants, executeVariant } from "../../compare/variants.js";
import { tryRunning } from "../../execute/blame.js";
import { diagnose } from "../../identify/diagnosis.js";
import { formatCount } from "../../math/format.js";
import { allFinite } from "../../math/vector.js";
import { textbookMethod } from "../../optimizers/methods/textbook.js";
import { trajectoryScenarios } from "../../scenarios/recipes.js";
import { describeScenario, type Scenario } from "../../scenarios/recorded.js";
import { exercisedOptions } from "../../scenarios/settings.js";
import { ranksOf } from "../../subjects/equations.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { judgedAsSolver, ownReference } from "../../subjects/scope.js";
import { builtInOf, isBuiltIn, ownSettings } from "../../subjects/settings.js";
import type { Judgement } from "../property.js";
import { skipped } from "../property.js";
import type { RecordedProperty } from "./each-scenario.js";
import { scenariosSchema } from "./each-scenario.js";
import { schedulePlot } from "./plot.js";

function judge(subject: ResolvedSubject, scenarios: Scenario[]): Judgement<Scenario[]> {
  const reference = subject.reference as ResolvedSubject;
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
    const ranks = subject.ranks ? undefined : ranksOf(subject);
    if (ranks)
      details.push(`Only tensors of rank ${ranks.join(" or ")} were tried. To try others, list them in ranks.`);
    return { report: { details, tried } };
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
  const plot = run && schedulePlot(subject.name, scenario, run.trace, executeVariant(nearest.variant, run.plan));
  return {
    fault: [
      describeDifference(subject, scenario.shapes, nearest.difference, other),
      ...diagnose(subject, reference, observations, nearest, precision),
      describeScenario(scenario),
    ],
    report: { tried: nearest.position + 1, ...(plot && { plots: [plot] }) },
    needed: scenarios.filter((_, position) => needed.has(position)),
  };
}

const followsTwin: RecordedProperty = {
  id: "own-reference",
  statement: ({ reference }) => `follows ${reference?.name} step by step`,
  applies: (subject) => ownReference(subject) !== undefined && !judgedAsSolver(subject),
  schema: scenariosSchema,
  inputs: (subject, effort) => [trajectoryScenarios(subject, effort)],
  judge,
};

/** Two subjects may agree with each other and both be wrong, so a chain of `like` is also compared with its end. */
function direct(subject: ResolvedSubject): ResolvedSubject {
  return { ...subject, reference: builtInOf(subject), hyper: ownSettings(subject) };
}

const followsBuiltIn: RecordedProperty = {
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
