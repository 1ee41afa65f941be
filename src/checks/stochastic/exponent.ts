import { splitClass } from "../../contract/classes.js";
import type { Series } from "../../contract/plot.js";
import { isHalf } from "../../contract/subject.js";
import { formatCount, formatNumber, formatPower, formatSlope } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { deriveSeed } from "../../math/random.js";
import { HorizonSweep, type Sizes } from "../sampling/horizon-sweep.js";
import { plotWorstErrors } from "../sampling/plots.js";
import { fitPowerLaw, type PowerLaw } from "../sampling/power-law.js";
import type { RateResult } from "../sampling/rate-check.js";
import { EVIDENCE_LIMIT } from "../sampling/rounding.js";
import type { ClaimTrial } from "../sampling/trial.js";
import { FALSE_ALARM, undecided } from "./effort.js";
import { type ExpectedRateInput, Experiment, hardSizes, withNoise } from "./experiment.js";
import { decide } from "./ratio.js";

/** A rate holds once the slope is surely within the margin of it, and is refuted only beyond the tolerance. */
export interface Strictness {
  margin: number;
  /** The tolerance covers the bend of a short sweep, and a search that fell short. */
  tolerance: number;
  /** The horizon at which the worst problem must still be as slow, where constants out of scale make long transients. */
  lasting?: number;
}

const USUAL: Strictness = { margin: 0.05, tolerance: 0.04 };
/** More runs than give a slope this standard error are spent on a longer horizon instead. */
const FINEST_ERROR = 0.008;
/** Standard errors that make "surely", in holding and in the earlier of the two means that refute. */
const CONFIDENCE = { hold: 2, refute: 6 };
/** Horizons in a fit, each twice the last. */
const WINDOW = 6;
/** The fewest runs at the longest horizon. Shorter ones are cheaper, and get up to four times as many. */
const FEWEST_RUNS = 6;
/** A fit reaches a horizon in about this many times its steps. */
const FIT_COST = 40;
/** A rate that looks too slow is given this many times the horizon in which to recover. */
const LENGTHENING = 2;
/** A slope that misses by less than this is given twice as long again. */
const NEAR_MISS = 0.25;
/** A slope lasts if it steepens by less than this on the way to a far horizon, or by a little more and is still no near miss. */
const LASTING_BEND = 0.1;
const LONGEST_LIPSCHITZ_HORIZON = 256;
/** A flat error that bends by less than this has stalled. */
const LEAST_GAIN = 0.005;

interface EnvelopePoint {
  steps: number;
  /** The problems that the search found worst. Fresh runs say which of them is. */
  contenders: Experiment[];
}

/** The worst expected error at each horizon, on problems of these sizes, with σ = LR, that are tuned to that horizon. */
class Envelope {
  readonly points: EnvelopePoint[] = [];
  private readonly sweep: HorizonSweep;
  private readonly input: ExpectedRateInput;

  constructor(input: ExpectedRateInput, sizes: Sizes) {
    const { claim, positions } = input;
    this.input = input;
    const score = (trial: ClaimTrial): number => this.experiment(trial, "search").meanOf(trial.steps < 128 ? 4 : 2);
    this.sweep = new HorizonSweep(splitClass(claim.class).base, sizes, positions, score, 0);
  }

  private experiment(trial: ClaimTrial, purpose: string): Experiment {
    const { subject, claim, seed } = this.input;
    return new Experiment(subject, claim, withNoise(claim.class, trial, 1), deriveSeed(seed, purpose, trial.steps));
  }

  /** Whether the error on a point's worst problem falls no faster than this slope, as far as this horizon. */
  lasts({ steps, contenders: [worst] }: EnvelopePoint, slope: number, horizon: number): boolean {
    const { subject, claim, positions, seed } = this.input;
    const far = new Experiment(subject, claim, { problem: worst.problem, positions, steps: horizon }, seed);
    return far.meanOf(2) > worst.final.mean * (horizon / steps) ** slope;
  }

  extendTo(horizon: number): EnvelopePoint[] {
    for (let steps = 2 ** this.points.length; steps <= horizon; steps *= 2) {
      const scored = this.sweep.next(steps);
      const close = scored.slice(0, 2).filter(({ score }) => score >= scored[0].score / 2);
      this.points.push({ steps, contenders: close.map(({ trial }, rank) => this.experiment(trial, `fit ${rank}`)) });
    }
    return this.points.slice(-WINDOW);
  }
}

/** Settles on a point's worst problem, and brings its runs up to this number. */
function measure(point: EnvelopePoint, runs: number): Experiment {
  if (point.contenders.length > 1) {
    point.contenders = [point.contenders.reduce((a, b) => (b.meanOf(runs / 2) > a.meanOf(runs / 2) ? b : a))];
  }
  point.contenders[0].meanOf(runs);
  point.contenders[0].confirm();
  return point.contenders[0];
}

/** Means are taken before logarithms. The error is the one that the means' own standard errors pass on. */
function fitSlope(points: EnvelopePoint[]): PowerLaw {
  const x = points.map(({ steps }) => Math.log(steps));
  const finals = points.map(({ contenders }) => contenders[0].final);
  const law = fitPowerLaw(
    points.map(({ steps }) => steps),
    finals.map(({ mean }) => mean),
    3,
  );
  const centred = x.map((value) => value - (x[0] + x[x.length - 1]) / 2);
  const shares = finals.map(({ mean, standardError }, i) => (centred[i] * standardError) / mean);
  return { ...law, error: Math.hypot(...shares) / Math.hypot(...centred) ** 2 };
}

/** The slopes over the earlier and the later horizons of a window, which share its middle two. */
function halvesOf(points: EnvelopePoint[]): PowerLaw[] {
  return [points.slice(0, WINDOW / 2 + 1), points.slice(WINDOW / 2 - 1)].map(fitSlope);
}

/**
 * Whether the slope is steepening so fast that it may yet reach the claim. The halves are two doublings apart, over which
 * a transient that dies as 1/√t loses half of its excess, and one that has yet to begin gains half of its slope.
 */
function steepeningOf(points: EnvelopePoint[], claimed: number): "likely" | "possible" | "no" {
  const [early, late] = halvesOf(points);
  const [gain, error] = [early.estimate - late.estimate, Math.hypot(early.error, late.error)];
  const enough = Math.min((late.estimate - claimed) / 2, Math.abs(early.estimate) / 3 + LEAST_GAIN);
  if (gain - error > enough) return "likely";
  return gain + error > Math.max(enough, 4 * FINEST_ERROR) ? "possible" : "no";
}

/** Tests, on fresh runs at one end of the window, that its mean is above what the other end and the slope allow. */
function refutes(from: EnvelopePoint, to: EnvelopePoint, slope: number, limit: number): boolean {
  const { mean, standardError } = from.contenders[0].final;
  const allowed = (mean + CONFIDENCE.refute * standardError) * (to.steps / from.steps) ** slope;
  const [experiment] = to.contenders;
  if (experiment.final.mean <= allowed) return false;
  // The chance of a false alarm is shared among the draws of settings, and the rounds of each.
  return decide(() => experiment.finish() / allowed, FALSE_ALARM / 64, limit / to.steps).verdict === "refuted";
}

function report({ claim }: ExpectedRateInput, points: EnvelopePoint[], claimed: number): Omit<RateResult, "verdict"> {
  const { estimate, error, line } = fitSlope(points);
  const interval: [number, number] = [estimate - 3 * error, estimate + 3 * error];
  const x = points.map(({ steps }) => steps);
  const worst = points.map(({ contenders }) => contenders[0]);
  const series: Series[] = [
    { label: "worst mean found", role: "measured", x, y: worst.map(({ final }) => final.mean) },
    line,
  ];
  const bound = claim.bound === undefined ? undefined : parseFormula(claim.bound);
  if (bound && !bound.symbols.has("previous")) {
    series.push({
      label: "bound",
      role: "bound",
      x,
      y: worst.map(({ run }, i) => bound.evaluate({ ...run.scope, t: x[i] })),
    });
  } else {
    const y = x.map((steps) => line.y[0] * (steps / x[0]) ** claimed);
    series.push({ label: `claimed slope ${claimed}`, role: "reference", x, y });
  }
  const last = x.length - 1;
  return {
    details: [
      `The worst expected error falls as ${formatPower(estimate, interval, 3)} over ${x[0]} to ${formatCount(x[last], "step")}.`,
      `Worst problem at ${formatCount(x[last], "step")}: ${worst[last].problem.describe()}.`,
    ],
    rate: { kind: "exponent", estimate, interval, claimed },
    plots: [plotWorstErrors(claim, series)],
  };
}

/** Fits the exponent of the worst expected error, repeating and lengthening until the claim is decided. */
export function fitExpectedExponent(
  input: ExpectedRateInput,
  claimed: number,
  sizes = hardSizes(input.claim.class),
  { margin, tolerance, lasting } = USUAL,
): RateResult {
  const { subject, claim, budget } = input;
  const cap = claim.class.includes("lipschitz") ? LONGEST_LIPSCHITZ_HORIZON : Number.POSITIVE_INFINITY;
  const usual = Math.min(cap, 2 ** Math.round(Math.log2(budget.steps / FIT_COST)));
  let horizon = 2 ** Math.floor(Math.log2(Math.max(2 ** WINDOW, input.steps ?? usual)));
  const fair = Math.max(horizon, Math.min(LENGTHENING * horizon, budget.limit / FIT_COST));
  const envelope = new Envelope(input, sizes);
  for (let runs = FEWEST_RUNS; ; ) {
    const points = envelope.extendTo(horizon);
    const worst = points.map((point) => measure(point, runs * Math.min(4, Math.sqrt(horizon / point.steps))));
    const runaway = worst.findIndex(({ final }) => !Number.isFinite(final.mean));
    if (runaway >= 0) {
      const where = `${formatCount(points[runaway].steps, "step")} on the ${worst[runaway].problem.describe()}`;
      return { verdict: "refuted", details: [`It is not finite within ${where}.`] };
    }
    if (worst.some(({ final, run }, i) => run.allowance(final.mean, points[i].steps) >= EVIDENCE_LIMIT * final.mean)) {
      const details = [
        `The error is lost in rounding within ${formatCount(horizon, "step")}, too soon to fit a slope.`,
      ];
      return claim.tight || isHalf(subject.precision)
        ? undecided(subject, claim, budget, details)
        : { verdict: "holds", details };
    }
    const { estimate, error } = fitSlope(points);
    const [, late] = halvesOf(points);
    const excessOf = (slope: number): number => (claim.tight ? Math.abs(slope - claimed) : slope - claimed);
    const excess = excessOf(estimate);
    const conclude = (verdict: "holds" | "refuted", sentence: string): RateResult => {
      const { details, ...rest } = report(input, points, claimed);
      return { ...rest, verdict, details: [details[0], sentence, details[1]] };
    };
    // A floor under the error shows first in the later half.
    const isLevelling = late.estimate - claimed - CONFIDENCE.hold * late.error > margin;
    if (excess + CONFIDENCE.hold * error <= margin && !isLevelling) {
      const faster = estimate + 3 * error < claimed - tolerance;
      return conclude("holds", `That is ${faster ? "faster than" : `within ${margin} of`} the claimed t^${claimed}.`);
    }
    if (estimate > claimed && horizon > usual && excessOf(late.estimate) + CONFIDENCE.hold * late.error <= margin) {
      const seen = `Over the later horizons it falls as t^${formatSlope(late.estimate, 3)}`;
      return conclude("holds", `${seen}, which is within ${margin} of the claimed t^${claimed}.`);
    }
    const [first, last] = [points[0], points[points.length - 1]];
    const isOff = excess - CONFIDENCE.hold * error > tolerance;
    const steepening = estimate > claimed ? steepeningOf(points, claimed) : "no";
    const isCatchingUp = !isOff && estimate - claimed > margin / 2 && late.estimate < estimate - error;
    const isEarly =
      (isOff && 2 * horizon <= (excess < NEAR_MISS ? 2 : 1) * fair) || steepening === "likely" || isCatchingUp;
    if (isOff && !isEarly && steepening === "no") {
      const steepest = Math.min(estimate - LASTING_BEND, Math.max(estimate - NEAR_MISS, claimed + NEAR_MISS));
      if (lasting && !envelope.lasts(last, steepest, lasting)) return undecided(subject, claim, budget, []);
      measure(first, 32 * runs);
      if (estimate > claimed && refutes(first, last, claimed + tolerance, budget.limit))
        return conclude("refuted", `That is slower than t^${claimed}.`);
      if (estimate < claimed && refutes(last, first, claimed - tolerance, budget.limit))
        return conclude("refuted", `That is faster than t^${claimed}, which was claimed to be tight.`);
    }
    if (isEarly || (isLevelling && excess <= margin) || error < FINEST_ERROR) {
      horizon *= 2;
      runs = Math.max(FEWEST_RUNS, Math.ceil(runs / Math.SQRT2));
    } else runs *= 2;
    if (horizon * (FIT_COST / 2 + 3 * runs) > Math.max(budget.limit, FIT_COST * (input.steps ?? 0) * LENGTHENING)) {
      const best = [{ estimate, error }, late].find(
        (law) => excessOf(law.estimate) <= margin && excessOf(law.estimate) <= CONFIDENCE.hold * law.error + margin / 2,
      );
      if (best && !isLevelling) {
        const reach = formatNumber(Math.max(margin, excessOf(best.estimate) + CONFIDENCE.hold * best.error), 2);
        return conclude(
          "holds",
          `When the steps ran out, its slope was surely within ${reach} of the claimed t^${claimed}.`,
        );
      }
      const { details, ...rest } = report(input, points, claimed);
      return { ...rest, ...undecided(subject, claim, budget, details) };
    }
  }
}
