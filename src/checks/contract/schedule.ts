import { formatNumber } from "../../math/format.js";
import { type Scenario, scenarioSchema } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type Judgement, type Property, skipped } from "../property.js";
import { describeInOwnTerms, describeSetting } from "./describe.js";
import { runOf, traceOf, valueIn, withValues } from "./runs.js";
import { busyValues, hasNoBuiltIn, settingsOf, switchesOf } from "./settings.js";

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
