import { splitClass } from "../../contract/classes.js";
import type { Plot } from "../../contract/plot.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { Tally } from "../../math/mean-test.js";
import { deriveSeed } from "../../math/random.js";
import { FAMILIES, plainSpec } from "../../problems/spec.js";
import { LOSSES_OF, type RandomSpec } from "../../problems/stochastic/spec.js";
import { precisionOf } from "../../subjects/precision.js";
import { describeError } from "../sampling/describe.js";
import { AWKWARD_POSES } from "../sampling/ranges.js";
import type { RateResult } from "../sampling/rate-check.js";
import { realCode } from "../sampling/surrogate.js";
import { FALSE_ALARM, undecided } from "./effort.js";
import { type ExpectedRateInput, Experiment, gradientsPerStep, hardSizes } from "./experiment.js";
import { decide } from "./ratio.js";

/** The noise is small, so that a method that stalls first falls far enough for the stall to be plain. */
const NOISE = 0.03;
/** An error that falls to this share of the first is far below any floor of the noise, and above rounding's. */
const DEPTH = { float64: 1e-18, float32: 1e-10, bfloat16: 1e-10 };
/** A linear rate falls three times as far from T/4 to T as before it. Under this share, it has stalled. */
const LEAST_LATER_FALL = 0.5;
/** What a claimed factor is allowed: this share of its logarithm, and a power of t in front, up to t² over 4×. */
const FACTOR_SLACK = { share: 0.9, prefactor: 16 };
const RUNS = 4;
const FIRST_HORIZON = 2048;
const PLOTTED_POINTS = 64;
const EXTREME_POSES = [
  { scale: 1e4, radius: 1e-2 },
  { scale: 1e-2, radius: 1e4 },
];
/** An awkward problem has only to show a gross fault, on this much less of the budget. */
const THRIFT = 16;
/** An error that has grown this many times is taken to have run away, so that it need not be followed until it overflows. */
const RUNAWAY = 1e100;

/** The flattest function of the class with added noise, and each linear model that the class has. */
function hardProblems({ claim }: ExpectedRateInput): RandomSpec[] {
  const { base, setting } = splitClass(claim.class);
  const [family] = FAMILIES[base];
  const terms = [{ family, strength: 1, spread: 1, width: 1 }];
  const spec = plainSpec(claim.class, family, { ...hardSizes(claim.class), dimension: 3, terms });
  const sampling = { noise: NOISE, law: "skewed", terms: 8 } as const;
  const losses = setting === "finite-sum" ? LOSSES_OF[base] : [];
  return [{ ...spec, sampling }, ...losses.map((loss) => ({ ...spec, sampling: { ...sampling, loss } }))];
}

/** The first of those at other sizes, where a misplaced constant, a pull towards 0 or a step that is wrong in κ or n shows. */
function awkwardProblems(input: ExpectedRateInput): RandomSpec[] {
  const problems = hardProblems(input);
  const [plain, model = plain] = problems;
  const withTerms = (spec: RandomSpec, terms: number): RandomSpec => ({
    ...spec,
    sampling: { ...spec.sampling, terms },
  });
  return [
    ...[...AWKWARD_POSES, ...EXTREME_POSES].map(({ scale, radius }) => ({ ...plain, scale, radius })),
    { ...withTerms(plain, 3), kappa: 32 },
    { ...withTerms(model, 64), kappa: 32, dimension: 8 },
    withTerms(plain, 64),
  ];
}

/** The measure after each step, up to `until` or to the depth, where it is left. */
function errorsOf(experiment: Experiment, until: number, depth: number): number[] {
  const errors: number[] = [];
  experiment.repetitions.next((value, t) => {
    while (errors.length < t) errors.push(errors.at(-1) ?? value);
    errors[t] = Number.isNaN(value) ? Number.POSITIVE_INFINITY : value;
    return t >= until || !(value > depth * errors[0] && value < RUNAWAY * errors[0]);
  });
  return errors;
}

const at = (errors: number[], t: number): number => errors[Math.min(Math.floor(t), errors.length - 1)];

function tallyAt(runs: number[][], t: number): Tally {
  const tally = new Tally();
  for (const errors of runs) tally.add(at(errors, t));
  return tally;
}

function plotDecay({ claim }: ExpectedRateInput, runs: number[][], last: number): Plot[] {
  const x = [...new Set(Array.from({ length: PLOTTED_POINTS + 1 }, (_, i) => Math.floor((last * i) / PLOTTED_POINTS)))];
  const y = x.map((t) => tallyAt(runs, t).mean);
  if (!y.every((mean) => mean > 0)) return [];
  return [
    {
      title: "Expected error on the slowest problem",
      x: { label: "step t", scale: "linear" },
      y: { label: describeError(claim), scale: "log" },
      series: [{ label: `mean of ${RUNS} runs`, role: "measured", x, y }],
    },
  ];
}

/** Lengthens the runs on one problem until they reach the depth, or are shown to have stalled. */
function follow(input: ExpectedRateInput, problem: RandomSpec): RateResult {
  const { subject, claim, positions, seed, budget } = input;
  const depth = DEPTH[precisionOf(subject)];
  const longest = Math.max(input.steps ?? 0, budget.limit / (3 * RUNS));
  let earlierFall: number | undefined;
  for (let steps = input.steps ?? Math.min(FIRST_HORIZON, Math.ceil(longest / 4)); ; steps *= 4) {
    // These runs go far below the rounding within which a surrogate is confirmed.
    const experiment = new Experiment(realCode(subject), claim, { problem, positions, steps }, deriveSeed(seed, steps));
    const runs = Array.from({ length: RUNS }, () => errorsOf(experiment, steps, depth));
    const name = experiment.problem.describe();
    if (runs.some((errors) => !(at(errors, steps) <= RUNAWAY * errors[0]))) {
      const what = runs.some((errors) => at(errors, steps) === Number.POSITIVE_INFINITY) ? "is not finite" : "diverges";
      return { verdict: "refuted", details: [`It ${what} within ${formatCount(steps, "step")} on the ${name}.`] };
    }
    const deep = runs.every((errors) => at(errors, steps) <= depth * errors[0]);
    const last = deep ? Math.max(0, Math.min(...runs.map(({ length }) => length)) - 2) : steps;
    const [start, quarter, end] = [0, last / 4, last].map((t) => tallyAt(runs, t));
    const span = last - Math.floor(last / 4);
    const early = quarter.mean + 6 * quarter.standardError;
    const exceeds = (allowed: number): boolean =>
      end.mean > allowed &&
      decide(() => at(errorsOf(experiment, last, depth), last) / allowed, FALSE_ALARM / 64, 64).verdict === "refuted";
    const plots = plotDecay(input, runs, last);

    if (deep) {
      const perStep = (error: number): number => (span > 0 ? (error / quarter.mean) ** (1 / span) : 0);
      const ends = runs.map((errors) => perStep(at(errors, last)));
      const claimed =
        claim.factor === undefined ? undefined : parseFormula(claim.factor).evaluate(experiment.run.scope);
      const estimate = perStep(end.mean);
      const slow =
        claimed !== undefined && exceeds(FACTOR_SLACK.prefactor * early * claimed ** (FACTOR_SLACK.share * span));
      return {
        verdict: slow ? "refuted" : "holds",
        details: [
          `The expected error falls by the factor ${formatNumber(estimate)} a step, to ${formatNumber(depth)} of the first, on the ${name}.`,
          ...(slow ? [`That is slower than the claimed ${formatNumber(claimed)}.`] : []),
        ],
        rate: { kind: "factor", estimate, interval: [Math.min(...ends), Math.max(...ends)], claimed },
        plots,
      };
    }
    const means = [start, quarter, end].map(({ mean }) => formatNumber(mean, 3));
    const seen = `The mean error is ${means[0]} at the start, ${means[1]} at step ${Math.floor(last / 4)} and ${means[2]} at step ${last}`;
    // Under a linear rate the later fall is four times what it was on a run a quarter as long.
    const fall = Math.log(quarter.mean / end.mean);
    const noise = 3 * Math.hypot(quarter.standardError / quarter.mean, end.standardError / end.mean);
    const isSlowing = earlierFall === undefined ? 4 * steps > longest : fall <= 2 * Math.max(0, earlierFall) + noise;
    earlierFall = fall;
    // An error that has grown is held to where it began.
    if (isSlowing && exceeds(early < start.mean ? early * (early / start.mean) ** LEAST_LATER_FALL : start.mean)) {
      return { verdict: "refuted", details: [`${seen}: that is no linear rate.`, `Problem: ${name}.`], plots };
    }
    if (4 * steps > longest) return { ...undecided(subject, claim, budget, [`${seen}, on the ${name}.`]), plots };
  }
}

/** A linear rate must carry the error through the floor that noise sets for any method that does not cancel it. */
export function fitExpectedFactor(asked: ExpectedRateInput): RateResult {
  const cost = Math.max(1, gradientsPerStep(asked.subject, asked.claim) / 2);
  const input = { ...asked, budget: { ...asked.budget, limit: asked.budget.limit / cost } };
  const results: RateResult[] = [];
  for (const problem of hardProblems(input)) {
    const result = follow(input, problem);
    if (result.verdict === "refuted") return result;
    results.push(result);
  }
  const { budget } = input;
  const brief = { ...input, steps: undefined, budget: { ...budget, limit: budget.limit / THRIFT } };
  for (const problem of awkwardProblems(input)) {
    // A stall that is seen on a short run is followed for as long as any other.
    const result = follow(brief, problem).verdict === "refuted" ? follow(input, problem) : undefined;
    if (result?.verdict === "refuted") return result;
  }
  const slowness = ({ rate }: RateResult): number => rate?.estimate ?? Number.POSITIVE_INFINITY;
  return results.reduce((a, b) => (slowness(b) > slowness(a) ? b : a));
}
