import * as z from "zod";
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
import {
  busyValues,
  describeSetting,
  runOf,
  settingsOf,
  shapesOf,
  switchesOf,
  traceOf,
  usualValues,
  valueIn,
  withValues,
} from "./settings.js";

/** A run, and values with which it is repeated. */
export const changeSchema = z.object({ scenario: scenarioSchema, change: drawnHyperSchema });
export type Change = z.infer<typeof changeSchema>;

/**
 * Settings whose meaning is common knowledge, so that some of the runs below must show them. Any other may act only on
 * a larger model or a longer run, and is refuted only if the source never reads it either.
 */
const MUST_SHOW =
  /^(learningRate|rate|weightDecay|momentum|dampening|nesterov|amsgrad|amsBound|centered|cautious|beta[123]?|warmupSteps)$/;

/** These flags change how a momentum is used. Without a setting for one, it may belong to a phase that no run reaches. */
const NEEDS: Record<string, RegExp> = { nesterov: /^(momentum|dampening)$/, cautious: /^(momentum|beta1?)$/ };
/** These must act under the default flags, since nothing would tell a user that they need another. */
const ALWAYS_ON = /^weightDecay$/;
/** Counts of steps before something happens, which are cut so that it does. */
const WAITS = /(steps?|frequency|period|interval|gap|every)$/i;

/** Above the side of 128 from which several libraries factor a matrix's second moment. */
const FACTORED = [132, 130];
/** Past the usual periods of 100 steps. */
const LONG_RUN = 120;

/** Runs in which a setting might show, the likeliest first. Another flag may be what turns it on. */
function* chances(subject: ResolvedSubject, key: string, scenario: Scenario): Generator<Scenario> {
  yield scenario;
  yield { ...scenario, hyper: usualValues(subject) };
  const counts = settingsOf(subject).filter(
    ({ key: other, usual }) => other !== key && WAITS.test(other) && Number(usual) > 3,
  );
  const hurried = withValues(scenario, Object.fromEntries(counts.map(({ key, others }) => [key, others[0]])));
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

function judge(subject: ResolvedSubject, setting: Setting, { scenario }: Change): Judgement<Change> {
  const { key, others, unread } = setting;
  let tried = 0;
  let needed: Change | undefined;
  for (const chance of chances(subject, key, scenario)) {
    const plain = traceOf(subject, chance);
    if (!usable(plain)) continue;
    const now = valueIn(subject, chance.hyper, key);
    for (const value of [...others, ...(setting.usual === null ? [] : [setting.usual])].filter((one) => one !== now)) {
      const changed = traceOf(subject, withValues(chance, { [key]: value }));
      if (!changed) continue;
      if (changed.rows.some((row, t) => row.some((entry, i) => entry !== plain.rows[t]?.[i]))) {
        return { report: { details: [`${describeSetting(subject, key, value)} changes the run.`] } };
      }
      tried++;
      needed ??= { scenario: chance, change: { [key]: value } };
    }
  }
  if (!needed) return skipped(`No other value of ${nameOfSetting(setting)} gave a run to compare.`);
  const [was, is] = [valueIn(subject, needed.scenario.hyper, key), needed.change[key]].map((value) =>
    describeSetting(subject, key, value),
  );
  const seen = `${is} gives just the run that ${was} does, in each of ${formatCount(tried, "comparison")}.`;
  const needs = NEEDS[key];
  const isIdle = needs && !settingsOf(subject).some((other) => needs.test(other.key));
  const isOwed = unread || (MUST_SHOW.test(key) && !isIdle && !showsInGradient(subject, needed));
  if (!isOwed) return skipped(`${seen} It may act only in a run that was not tried.`);
  return { fault: [seen, ...(unread ? ["The source stores it, and never reads it."] : [])], needed };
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
