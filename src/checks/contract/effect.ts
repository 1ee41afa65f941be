import * as z from "zod";
import type { HyperValue } from "../../contract/hyper.js";
import { nameOfSetting, type Setting } from "../../contract/library.js";
import { tryRunning } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import type { Trace } from "../../execute/plan.js";
import { formatCount } from "../../math/format.js";
import { allFinite, type Vector } from "../../math/vector.js";
import { planOf, type Scenario, scenarioSchema } from "../../scenarios/recorded.js";
import { drawnHyperSchema } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type Judgement, type Property, skipped } from "../property.js";
import { HORIZONS, pathIn } from "./descent.js";
import { describeSetting } from "./describe.js";
import { runOf, shapesOf, traceOf, valueIn, withValues } from "./runs.js";
import { busyValues, hurriedValues, isPlainRule, settingsOf, switchesOf, usualValues } from "./settings.js";

/** A run, and values with which it is repeated. */
export const changeSchema = z.object({ scenario: scenarioSchema, change: drawnHyperSchema });
export type Change = z.infer<typeof changeSchema>;

/**
 * Settings whose meaning is common knowledge, so that some of the runs below must show them. Any other may act only on
 * a larger model or a longer run, and is refuted only if the source never reads it either.
 */
const MUST_SHOW =
  /^(learningRate|rate|weightDecay|momentum|dampening|nesterov|amsgrad|amsBound|centered|cautious|beta[123]?|warmupSteps)$/;
/** The same, among an update rule's arguments. */
const MUST_SHOW_IN_A_RULE =
  /^(epsilon|decoupled|biasCorrection|correctBias|centrali[sz]e\w*|useGc|max(Grad)?Norm|(grad|global)?[cC]lip([vV]alue|[nN]orm)?)$/;

/**
 * These flags change how a momentum is used. Where no setting gives a momentum, the flag may belong to a phase that no
 * run reaches.
 */
const NEEDS: Record<string, RegExp> = { nesterov: /^(momentum|dampening)$/, cautious: /^(momentum|beta1?)$/ };
/** These settings must act under the default flags, since nothing would tell a user that they need another. */
const ALWAYS_ON = /^weightDecay$/;

/** Both sides of this matrix exceed 128, from which several libraries factor a matrix's second moment. */
const FACTORED = [132, 130];
/** A run of this length outlasts the usual periods of 100 steps. */
const LONG_RUN = 120;

/** Runs in which a setting might show, the likeliest first. Another flag may be what turns it on. */
function* chances(subject: ResolvedSubject, key: string, scenario: Scenario): Generator<Scenario> {
  yield scenario;
  yield { ...scenario, hyper: usualValues(subject) };
  const hurried = withValues(scenario, hurriedValues(subject, key));
  const switches = ALWAYS_ON.test(key) ? [] : switchesOf(subject);
  const switched = switches.map(({ setting, value }) => withValues(scenario, { [setting.key]: value }));
  if (subject.schedule) return yield* [...switched, { ...scenario, steps: 4 * scenario.steps }];
  const deep = { ...hurried, shapes: shapesOf(subject, [0, 1, 2, 4]) };
  yield* [{ ...deep, gradients: "swinging", schedule: true } as const, { ...deep, gradients: "mixed" } as const];
  yield* switched;
  // A rule that learns its step size starts with steps that rounding hides.
  yield { ...withValues(scenario, { learningRate: 1000 * Number(scenario.hyper.learningRate) }), steps: 3 };
  yield { ...scenario, gradients: "tiny", steps: 3 };
  if (subject.ranks?.includes(2) ?? true) yield { ...hurried, shapes: [FACTORED], steps: 3 };
  yield { ...scenario, gradients: "level", steps: LONG_RUN };
}

/** Further runs, tried only before a setting is refuted: another number may turn it on, or any count may delay it. */
function* lastChances(subject: ResolvedSubject, key: string, scenario: Scenario): Generator<Scenario> {
  yield withValues(scenario, hurriedValues(subject, key, /./));
  if (ALWAYS_ON.test(key)) return;
  for (const { key: other, usual, others } of settingsOf(subject)) {
    if (other !== key && !usual && typeof others[0] === "number") yield withValues(scenario, { [other]: others[0] });
  }
}

/** Recorded gradients never let a rule near a minimiser, and a step size that is learned stays small on them. */
function showsWhileConverging(subject: ResolvedSubject, { scenario, change }: Change): boolean {
  if (!isPlainRule(subject)) return false;
  const [plain, changed] = [scenario, withValues(scenario, change)].map(({ hyper }) =>
    pathIn(subject, scenario, hyper, Math.max(...HORIZONS)),
  );
  return Boolean(plain && changed?.some((x, t) => allFinite(x) && x.some((entry, i) => entry !== plain[t][i])));
}

/** A run that is not finite, or that has not yet moved, can show no setting. */
function usable(trace: Trace | undefined): trace is Trace {
  const moves = (row: Vector): boolean => row.some((value, i) => value !== trace?.start?.[i]);
  const rows = trace?.rows ?? [];
  return rows.every(allFinite) && rows.some(moves);
}

/** A rule may keep its momentum in the gradient's own array, and then shows the setting only there. */
function showsInGradient(subject: ResolvedSubject, { scenario, change }: Change): boolean {
  const [plain, changed] = [scenario, withValues(scenario, change)].map(
    (one) => tryRunning(() => execute(subject, { ...planOf(one), watchArguments: true }))?.watched?.gradients,
  );
  return String(plain) !== String(changed);
}

function isOwed(subject: ResolvedSubject, { key, unread }: Setting): boolean {
  const { library, ranks, schedule } = subject;
  if (unread) return true;
  // The setting may be for the matrices that it could not be run on, or for a metric that improves.
  if (library && (ranks?.includes(2) === false || library.drivers[0].step.includes("metric"))) return false;
  const needs = NEEDS[key];
  if (needs && !settingsOf(subject).some((other) => needs.test(other.key))) return false;
  return MUST_SHOW.test(key) || (library !== undefined && !schedule && MUST_SHOW_IN_A_RULE.test(key));
}

function judge(subject: ResolvedSubject, setting: Setting, { scenario }: Change): Judgement<Change> {
  const { key, others, unread } = setting;
  const holds = (value: HyperValue): Judgement => ({
    report: { details: [`${describeSetting(subject, key, value)} changes the run.`] },
  });
  const owed = isOwed(subject, setting);
  let [tried, thrown] = [0, 0];
  let needed: Change | undefined;
  for (const chance of [...chances(subject, key, scenario), ...(owed ? lastChances(subject, key, scenario) : [])]) {
    const plain = traceOf(subject, chance);
    if (!plain) thrown++;
    if (!usable(plain)) continue;
    const now = valueIn(subject, chance.hyper, key);
    for (const value of [...others, ...(setting.usual === null ? [] : [setting.usual])].filter((one) => one !== now)) {
      const changed = traceOf(subject, withValues(chance, { [key]: value }));
      if (!changed) {
        thrown++;
        continue;
      }
      if (changed.rows.some((row, t) => row.some((entry, i) => entry !== plain.rows[t]?.[i]))) return holds(value);
      tried++;
      needed ??= { scenario: chance, change: { [key]: value } };
    }
  }
  if (!needed || thrown > tried)
    return skipped(`Too few runs with another ${nameOfSetting(setting)} could be compared.`);
  const [was, is] = [valueIn(subject, needed.scenario.hyper, key), needed.change[key]].map((value) =>
    describeSetting(subject, key, value),
  );
  const seen = `${is} gives just the run that ${was} does, in each of ${formatCount(tried, "comparison")}.`;
  if (!owed || (!unread && showsInGradient(subject, needed))) {
    return skipped(`${seen} It may act only in a run that was not tried.`);
  }
  if (!unread && showsWhileConverging(subject, needed)) return holds(needed.change[key]);
  return { fault: [seen, ...(unread ? ["The source takes it, and never reads it."] : [])], needed };
}

export function hasEffect(setting: Setting): Property<Change> {
  return {
    id: nameOfSetting(setting),
    statement: `${nameOfSetting(setting)} has an effect`,
    applies: () => true,
    referenceFree: true,
    schema: changeSchema,
    inputs: (subject, { seed }) => [{ scenario: runOf(subject, seed, { hyper: busyValues(subject) }), change: {} }],
    judge: (subject, input) => judge(subject, setting, input),
  };
}
