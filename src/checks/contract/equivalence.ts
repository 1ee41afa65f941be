// Two ways to ask for the same run, which must give the same steps.

import { changeAt } from "../../compare/rounding.js";
import { differenceFromPlainRun } from "../../compare/sameness.js";
import { nameOfSetting, type Setting } from "../../contract/library.js";
import { execute } from "../../execute/execute.js";
import type { Trace } from "../../execute/plan.js";
import { lengthOf, sizesOf } from "../../execute/shapes.js";
import type { Vector } from "../../math/vector.js";
import { describeScenario, planOf, type Scenario } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type Judgement, judgeOrCrash, type Property, skipped } from "../property.js";
import { type Change, changeSchema } from "./effect.js";
import { busyValues, describeSetting, runOf, switchesOf, traceOf, usualValues, withValues } from "./settings.js";

const COMMON = { applies: () => true, referenceFree: true, schema: changeSchema };

/** The settings that people give to groups. One such as a limit on the whole gradient's norm is rightly shared. */
export const PER_GROUP = /^(learningRate|weightDecay|momentum|dampening|nesterov|amsgrad|maximize|beta[12]|epsilon)$/;

/** The usual values can be run where the busy ones are refused. */
function firstRunnable(subject: ResolvedSubject, seed: number): Scenario {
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
    describe: ({ scenario, change }) => describeScenario(withValues(scenario, change)),
  };
}

/** Each tensor is a group in both runs, since a rule may take a norm over a group. */
export function groupRuns({ scenario, change }: Change): [given: Scenario, constructed: Scenario] {
  const given = { ...scenario, groups: scenario.groups ?? scenario.shapes.map(() => change) };
  return [given, { ...withValues(scenario, change), groups: scenario.shapes.map(() => change) }];
}

/** Whether the last tensor's steps depend on the others' gradients, as under a step size that all tensors share. */
function isCoupled(subject: ResolvedSubject, scenario: Scenario, plain: Trace, from: number): boolean {
  const plan = planOf(scenario);
  const gradients = plan.gradients.map((g) => g.map((slope, i) => (i < from ? -3 * slope : slope)));
  const { rows } = execute(subject, { ...plan, gradients });
  return rows.some((row, t) => row.some((value, i) => i % plan.x0.length >= from && value !== plain.rows[t][i]));
}

function judgeGroup(subject: ResolvedSubject, input: Change): Judgement {
  const [given, constructed] = groupRuns(input);
  const plain = traceOf(subject, constructed);
  const actual = plain && traceOf(subject, given);
  if (!plain || !actual) return { evidence: 0 };
  // Where the groups differ, only the last has the value that the plain run has.
  const length = lengthOf(given.shapes);
  const from = input.scenario.groups ? length - (sizesOf(given.shapes).at(-1) as number) : 0;
  const rows = actual.rows.map((row, t) => row.map((value, i) => (i % length < from ? plain.rows[t][i] : value)));
  const difference = differenceFromPlainRun(subject, { ...actual, rows }, planOf(constructed), plain);
  if (!difference) return {};
  if (from > 0 && isCoupled(subject, constructed, plain, from)) return { evidence: 0 };
  const [[key, value]] = Object.entries(input.change);
  const beside = from > 0 ? ", beside a group with another," : "";
  return {
    fault: [
      `A group's own ${describeSetting(subject, key, value)}${beside} does not act as the constructor's.`,
      difference,
    ],
  };
}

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
      const groups = scenario.shapes.map((_, k, { length }) => (k === length - 1 ? change : { [key]: usual ?? 0 }));
      return [{ scenario, change }, ...(key === "learningRate" ? [{ scenario: { ...scenario, groups }, change }] : [])];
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
