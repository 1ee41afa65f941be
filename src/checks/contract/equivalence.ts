// Two ways to ask for the same run, which must give the same steps.

import { changeAt } from "../../compare/rounding.js";
import { differenceFromPlainRun } from "../../compare/sameness.js";
import { nameOfSetting, type Setting } from "../../contract/library.js";
import { execute } from "../../execute/execute.js";
import type { Trace } from "../../execute/plan.js";
import { lengthOf, spansOf } from "../../execute/shapes.js";
import type { Vector } from "../../math/vector.js";
import { planOf, type Scenario } from "../../scenarios/recorded.js";
import { ALL_RANKS } from "../../scenarios/tensors.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type Judgement, judgeOrCrash, type Property, skipped } from "../property.js";
import { describeInOwnTerms, describeSetting } from "./describe.js";
import { type Change, changeSchema } from "./effect.js";
import { runOf, shapesOf, traceOf, withValues } from "./runs.js";
import { busyValues, settingsOf, switchesOf, usualValues } from "./settings.js";

const COMMON = { applies: () => true, referenceFree: true, schema: changeSchema };

/** The settings that people give to groups, and so may differ from one group to the next. */
export const PER_GROUP = /^(learningRate|weightDecay|momentum|dampening|nesterov|amsgrad|maximize|beta[12]|epsilon)$/;

/** The usual values can be run where the busy ones are refused. */
export function firstRunnable(subject: ResolvedSubject, seed: number): Scenario {
  const busy = runOf(subject, seed, { hyper: busyValues(subject) });
  return traceOf(subject, busy) ? busy : runOf(subject, seed);
}

export function sameUnder(setting: Setting): Property<Change> {
  const { key } = setting;
  return {
    ...COMMON,
    id: nameOfSetting(setting),
    statement: `${nameOfSetting(setting)} changes nothing`,
    inputs(subject, { seed }) {
      const plain = withValues(firstRunnable(subject, seed), { [key]: false });
      const takesLate = subject.supports?.includes("missingGradients");
      return [
        plain,
        { ...plain, label: "gradients that swing in size", gradients: "swinging" as const },
        { ...plain, label: "tensors of every rank", shapes: shapesOf(subject, ALL_RANKS), steps: 3 },
        ...(takesLate ? [{ ...plain, label: "a tensor whose first gradient comes at step 2", late: true }] : []),
        ...switchesOf(subject).map(({ setting: other, value }) => withValues(plain, { [other.key]: value })),
      ].map((scenario) => ({ scenario, change: { [key]: true } }));
    },
    judge(subject, { scenario, change }) {
      const plain = traceOf(subject, scenario);
      if (!plain) return { evidence: 0 };
      return judgeOrCrash(() => {
        const actual = execute(subject, planOf(withValues(scenario, change)));
        const difference = differenceFromPlainRun(subject, actual, planOf(scenario), plain);
        return difference ? { fault: [`${describeSetting(subject, key, true)} changes the run.`, difference] } : {};
      });
    },
    describe: ({ scenario, change }, subject) => describeInOwnTerms(withValues(scenario, change), subject),
  };
}

/** Each tensor is a group in both runs, since a rule may take a norm over a group. */
export function groupRuns({ scenario, change }: Change): [given: Scenario, constructed: Scenario] {
  const given = { ...scenario, groups: scenario.groups ?? scenario.shapes.map(() => change) };
  return [given, { ...withValues(scenario, change), groups: scenario.shapes.map(() => change) }];
}

/** The coordinates of the groups that have the changed value. */
export function changedSpan({ scenario: { groups, shapes }, change }: Change): [from: number, to: number] {
  const [[key, value]] = Object.entries(change);
  return groups ? spansOf(shapes)[groups.findIndex((own) => own[key] === value)] : [0, lengthOf(shapes)];
}

/** Whether one tensor's steps depend on the others' gradients, as under a step size that all tensors share. */
function isCoupled(subject: ResolvedSubject, scenario: Scenario, plain: Trace, [from, to]: number[]): boolean {
  const plan = planOf(scenario);
  const isOwn = (i: number): boolean => i >= from && i < to;
  const gradients = plan.gradients.map((g) => g.map((slope, i) => (isOwn(i) ? slope : -3 * slope)));
  const { rows } = execute(subject, { ...plan, gradients });
  return rows.some((row, t) => row.some((value, i) => isOwn(i % plan.x0.length) && value !== plain.rows[t][i]));
}

/**
 * Compares a group's value with the constructor's. It gives nothing if a run throws, and no `difference` if the two act
 * alike.
 */
function compareGroups(subject: ResolvedSubject, input: Change): { difference?: string } | undefined {
  const [given, constructed] = groupRuns(input);
  const plain = traceOf(subject, constructed);
  const actual = plain && traceOf(subject, given);
  if (!plain || !actual) return undefined;
  const [length, [from, to]] = [lengthOf(given.shapes), changedSpan(input)];
  const rows = actual.rows.map((row, t) =>
    row.map((value, i) => (i % length >= from && i % length < to ? value : plain.rows[t][i])),
  );
  const difference = differenceFromPlainRun(subject, { ...actual, rows }, planOf(constructed), plain);
  if (!difference) return {};
  // Where tensors are stepped jointly, one group's value reaches the others, and a limit on their norm is rightly shared.
  const isOwnAlone = !input.scenario.groups && PER_GROUP.test(Object.keys(input.change)[0]);
  const watched = input.scenario.groups ? [from, to] : spansOf(given.shapes)[0];
  return isOwnAlone || !isCoupled(subject, constructed, plain, watched) ? { difference } : undefined;
}

function judgeGroup(subject: ResolvedSubject, input: Change): Judgement {
  const compared = compareGroups(subject, input);
  if (!compared?.difference) return { evidence: compared ? 1 : 0 };
  const [[key, value]] = Object.entries(input.change);
  // From its own value a constructor may work out another setting that was left as None, such as a warm-up from β₂.
  const open = settingsOf(subject).filter(
    (other) => other.key !== key && other.usual === null && typeof other.others[0] === "number",
  );
  const scenario = withValues(input.scenario, Object.fromEntries(open.map((other) => [other.key, other.others[0]])));
  const pinned = open.length > 0 ? compareGroups(subject, { ...input, scenario }) : undefined;
  if (pinned && !pinned.difference && hasShown(subject, { ...input, scenario })) return {};
  const beside = input.scenario.groups ? ", beside a group with another," : "";
  return {
    fault: [
      `A group's own ${describeSetting(subject, key, value)}${beside} does not act as the constructor's.`,
      compared.difference,
    ],
  };
}

/** Whether the change, given to the constructor, alters the run at all. */
function hasShown(subject: ResolvedSubject, input: Change): boolean {
  const [changed, plain] = [groupRuns(input)[1], { ...input.scenario, groups: undefined }];
  return String(traceOf(subject, changed)?.rows) !== String(traceOf(subject, plain)?.rows);
}

/** Two steps show a decay, and a third a momentum that starts late. */
const GROUP_STEPS = 4;

export function actsInGroup(setting: Setting): Property<Change> {
  const { key, others, usual } = setting;
  return {
    ...COMMON,
    id: nameOfSetting(setting),
    statement: `a group's own ${nameOfSetting(setting)} acts as the constructor's`,
    inputs(subject, { seed }) {
      const busy = firstRunnable(subject, seed);
      // The constructor must have another value than the group.
      const scenario = usual === null ? { ...busy, hyper: usualValues(subject) } : withValues(busy, { [key]: usual });
      const change = { [key]: others[0] };
      if (!PER_GROUP.test(key)) return [{ scenario: { ...scenario, steps: GROUP_STEPS }, change }];
      // A value that is read from the first group, or left over from the last, shows only where the groups differ.
      const beside = [scenario.shapes.length - 1, 0].map((changed) => ({
        ...scenario,
        groups: scenario.shapes.map((_, k) => (k === changed ? change : { [key]: usual ?? 0 })),
      }));
      return [scenario, ...beside].map((one) => ({ scenario: one, change }));
    },
    judge: judgeGroup,
    summary: (evidence) => (evidence > 0 ? "It does." : "A group cannot have this setting."),
  };
}

/** The step of the "reversing" gradients that opposes the momentum, from 0. */
const REVERSAL = 3;
/** A mask that reaches the state changes later steps by tens of percent, and a slightly different x by far less. */
export const CAUTIOUS_TOLERANCE = 0.05;
/** Float32 rounds an x near 1 by a hundredth of a step this small. */
const LEAST_STEP = 2e-5;

/**
 * A cautious optimizer (Liang and others, 2024) drops the coordinates of its step that oppose the gradient, and keeps
 * its state. So once all coordinates agree again, it takes the steps of the plain optimizer.
 */
export const masksOnlyItsStep: Property<Change> = {
  ...COMMON,
  id: "cautious-state",
  statement: "the cautious mask leaves the state alone",
  inputs(subject, { seed }) {
    const hyper = { ...usualValues(subject), learningRate: 1e-3, weightDecay: 0, cautious: false };
    const label = "one gradient that opposes the others";
    return [{ scenario: runOf(subject, seed, { label, hyper, gradients: "reversing" }), change: { cautious: true } }];
  },
  judge(subject, { scenario, change }) {
    const [plain, cautious] = [scenario, withValues(scenario, change)].map((one) => traceOf(subject, one));
    if (!plain || !cautious) return { evidence: 0 };
    const { gradients } = planOf(scenario);
    const [before, after] = [REVERSAL - 1, REVERSAL + 1];
    const stepOf = (trace: Trace, t: number): Vector => gradients[t].map((_, i) => changeAt(trace, t, i));
    const agrees = (t: number): boolean =>
      stepOf(plain, t).every((step, i) => -Math.sign(gradients[t][i]) * step > LEAST_STEP);
    if (!agrees(before) || !agrees(after)) {
      return skipped("Its steps do not clearly follow steady gradients, so the mask cannot be told from the state.");
    }
    // A mask that drops nothing may still scale the step, as by n/(n + 1).
    const [was, is] = [before, after].map((t) => stepOf(cautious, t).map((step, i) => step / changeAt(plain, t, i)));
    const gap = is.reduce((sum, ratio, i) => sum + Math.abs(ratio - was[i]), 0) / is.length;
    if (!(gap > CAUTIOUS_TOLERANCE)) return {};
    return {
      fault: [
        `With ${describeSetting(subject, "cautious", true)}, step ${after + 1} is ${Math.round(100 * gap)}% off the plain step, though nothing in it is masked.`,
        `So the mask of step ${REVERSAL + 1} was applied to the state.`,
      ],
    };
  },
};
