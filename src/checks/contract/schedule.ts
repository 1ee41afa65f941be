import { formatNumber } from "../../math/format.js";
import { type Scenario, scenarioSchema } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type Judgement, type Property, skipped } from "../property.js";
import { describeInOwnTerms, describeSetting } from "./describe.js";
import { runOf, traceOf, valueIn, withValues } from "./runs.js";
import { busyValues, hasNoBuiltIn, hurriedValues, settingsOf, switchesOf } from "./settings.js";

/** Float32's rounding of a rate, with room for a few operations. */
const ROUNDING = 1e-6;
/** An end counts as reached within this share of the way from the other, as a tanh only ever nears its own. */
export const NEAR = 0.02;

const COMMON = { referenceFree: true, schema: scenarioSchema, describe: describeInOwnTerms };

const ratesOf = (subject: ResolvedSubject, scenario: Scenario): number[] =>
  traceOf(subject, scenario)?.rows.map(([rate]) => rate) ?? [];

export const neverNegative: Property<Scenario> = {
  ...COMMON,
  id: "never-negative",
  statement: "is never negative",
  applies: (subject) => subject.shape === "schedule" && hasNoBuiltIn(subject),
  inputs(subject, { seed }) {
    const busy = runOf(subject, seed, { hyper: busyValues(subject) });
    const switched = switchesOf(subject).map(({ setting, value }) => withValues(busy, { [setting.key]: value }));
    return [runOf(subject, seed), busy, ...switched];
  },
  judge(subject, scenario) {
    const rates = ratesOf(subject, scenario);
    const t = rates.findIndex((rate) => rate < -ROUNDING * Number(scenario.hyper.learningRate));
    return t < 0 ? { evidence: rates.length } : { fault: [`At t = ${t} the rate is ${formatNumber(rates[t])}.`] };
  },
};

const has = (subject: ResolvedSubject, key: string): boolean => settingsOf(subject).some((one) => one.key === key);

/** A schedule may count its warm-up inside its horizon or before it, and may stop one step short of either end. */
function judgeEnds(subject: ResolvedSubject, scenario: Scenario): Judgement {
  const rates = ratesOf(subject, scenario);
  if (rates.length < 2) return skipped("It could not be followed to its end.");
  const [peak, floor] = [scenario.hyper.learningRate, scenario.hyper.minRate ?? 0].map(Number);
  const highest = Math.max(...rates);
  const top = rates.findIndex((rate) => rate >= highest * (1 - NEAR));
  const stride = (1 + NEAR) * Math.max(0, ...rates.slice(top + 1).map((rate, k) => rates[top + k] - rate));
  // A warm-up that is counted inside the horizon ends where the decay has already begun.
  const warmUp = Number(valueIn(subject, scenario.hyper, "warmupSteps") ?? 0);
  const slack = NEAR * (peak - floor);
  if (highest > peak * (1 + ROUNDING) || highest < peak - Math.max(slack, (1 + warmUp) * stride)) {
    const doubled = ratesOf(subject, withValues(scenario, { learningRate: 2 * peak }));
    if (String(doubled) === String(rates)) return skipped("It takes its highest rate from a setting of its own.");
    return {
      fault: [
        `Its highest rate is ${formatNumber(highest)}, at t = ${rates.indexOf(highest)}, and it was given ${peak}.`,
      ],
    };
  }
  const lowest = Math.min(...rates.slice(top));
  // Under a fixed factor, the least rate is only a limit.
  const isEnd = has(subject, "minRate") && !has(subject, "decayRate");
  if (lowest >= floor - slack && (!isEnd || lowest <= floor + Math.max(slack, stride))) return {};
  return {
    fault: [`It falls to ${formatNumber(lowest)}, and was given ${describeSetting(subject, "minRate", floor)}.`],
  };
}

/** Only a constructor's names tell that `steps` is the whole horizon, and not a period between drops. */
export const reachesEnds: Property<Scenario> = {
  ...COMMON,
  id: "ends",
  statement: "reaches the highest and lowest rates that it was given",
  applies: (subject) =>
    Boolean(subject.schedule && subject.library) &&
    has(subject, "steps") &&
    (has(subject, "minRate") || has(subject, "warmupSteps")),
  inputs(subject, { seed }) {
    const hyper = { ...busyValues(subject), learningRate: 0.1, ...(has(subject, "minRate") && { minRate: 0.02 }) };
    const [steps, warmUp] = ["steps", "warmupSteps"].map((key) => Number(valueIn(subject, hyper, key) ?? 0));
    const whole = runOf(subject, seed, { hyper, steps: Math.min(1e4, steps + 1) });
    const longer = { ...whole, steps: whole.steps + warmUp };
    // One that takes its warm-up before its horizon is still falling at the end of the shorter run.
    return [judgeEnds(subject, whole).fault && !judgeEnds(subject, longer).fault ? longer : whole];
  },
  judge: judgeEnds,
};

/** With its counts cut, a schedule has fallen well within a run of this length. */
const FALL_STEPS = 60;
/** A fall of less than this share of the rate leaves no room for a floor that rounding does not blur. */
const LEAST_FALL = 1e-3;
/** Some schedules refuse a floor of 0. */
const NO_FLOOR = 1e-9;
const FLOOR_AS_SHARE = /^min(imum)?(Lr|LearningRate|Rate)?(Ratio|Factor|Scale)$/;

/** The key of a floor that `reachesEnds` does not judge. */
export function floorKeyOf(subject: ResolvedSubject): string | undefined {
  if (has(subject, "minRate")) return has(subject, "steps") ? undefined : "minRate";
  return settingsOf(subject).find(({ key, real }) => real && FLOOR_AS_SHARE.test(key))?.key;
}

/** The lowest of the later rates. One from which the rate rises is left out, since a warm-up may begin below the floor. */
const lateLow = (rates: number[]): number =>
  Math.min(...rates.filter((rate, t) => t >= rates.length / 2 && rates[t + 1] <= rate));

/** A schedule need not reach such a floor, but it may not fall through it. */
export const keepsToFloor: Property<Scenario> = {
  ...COMMON,
  id: "floor",
  statement: "does not fall below the lowest rate that it was given",
  applies: (subject) => Boolean(subject.schedule && subject.library && floorKeyOf(subject)),
  inputs(subject, { seed }) {
    const key = floorKeyOf(subject) as string;
    // At a rate of 1, a floor is the same whether it is meant as a rate or as a share of one.
    const hyper = { ...hurriedValues(subject, "steps", /./), learningRate: 1, [key]: NO_FLOOR };
    const free = runOf(subject, seed, { label: "a raised floor", hyper });
    if (!has(subject, "steps")) free.steps = FALL_STEPS;
    const rates = ratesOf(subject, free);
    const halfway = (Math.max(...rates) + lateLow(rates)) / 2;
    return [Number.isFinite(halfway) ? withValues(free, { [key]: Number(halfway.toPrecision(4)) }) : free];
  },
  judge(subject, scenario) {
    const key = floorKeyOf(subject) as string;
    const [rates, free] = [scenario, withValues(scenario, { [key]: NO_FLOOR })].map((one) => ratesOf(subject, one));
    const floor = Number(scenario.hyper[key]);
    if (rates.length === 0 || !(lateLow(free) < floor * (1 - LEAST_FALL)))
      return skipped("It did not fall far enough to meet a floor.");
    if (lateLow(rates) >= floor * (1 - ROUNDING)) return {};
    if (free.some((rate) => rate < 0)) return skipped("It may have been run past a horizon of its own.");
    const given = describeSetting(subject, key, floor);
    return { fault: [`It falls to ${formatNumber(lateLow(rates))}, and was given ${given}.`] };
  },
};
