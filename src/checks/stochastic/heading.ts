import { parseFormula } from "../../math/formula.js";
import { deriveSeed } from "../../math/random.js";
import type { BoundClaim } from "../sampling/claims.js";
import { EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { boundAtHorizon, extrapolate } from "../sampling/trend.js";
import type { SampledSubject } from "../sampling/trial.js";
import { Experiment, type RandomTrial } from "./experiment.js";

export interface Heading {
  slope: number;
  crossing: number;
}

/** Runs that give a first look at a trend, that tell which problem is worst, and that put a slope over two doublings within about 0.05. */
const RUNS = { glance: 4, ranking: 8, measure: 48 };
/** The error is taken to fall this much faster than it was measured to, for the noise and for a logarithm. */
const DOUBT = 0.12;
/** A slope that steepens by more than this from one span to the next, or is flatter than this, is that of a transient. */
const TRANSIENT = { bend: 0.1, slope: -0.2 };

/**
 * Follows the worst expected error while it falls more slowly than the bound, and says where it would pass the bound if it
 * still does at the longest horizon. `trials` has the search's problems at horizons 1, 2, 4, …, the seemingly worst first,
 * and `extend` adds one more horizon to it.
 */
export function followTrend(
  subject: SampledSubject,
  claim: BoundClaim,
  trials: readonly RandomTrial[][],
  extend: (steps: number) => void,
  longest: number,
  seed: number,
): Heading | undefined {
  if (parseFormula(claim.bound).symbols.has("previous")) return undefined;
  const experiments = new Map<RandomTrial, Experiment>();
  const experimentOn = (trial: RandomTrial): Experiment => {
    const experiment =
      experiments.get(trial) ?? new Experiment(subject, claim, trial, deriveSeed(seed, "trend", trial.steps));
    experiments.set(trial, experiment);
    return experiment;
  };
  const headingOf = (runs: number, isGlance: boolean): Heading | undefined => {
    const points = [-5, -3, -1].map((index) => {
      const rivals = trials.at(index) as RandomTrial[];
      // The search ranked them on one run each. To have missed the worst at an early horizon would look like a slow slope.
      const experiment = (isGlance ? rivals.slice(0, 1) : rivals)
        .map(experimentOn)
        .reduce((a, b) => (b.meanOf(RUNS.ranking) > a.meanOf(RUNS.ranking) ? b : a));
      return { t: rivals[0].steps, value: experiment.meanOf(runs), experiment };
    });
    const [first, middle, last] = points;
    const { problem, run } = last.experiment;
    if (!(run.allowance(last.value, last.t) < EVIDENCE_LIMIT * last.value)) return undefined;
    const slopeOf = (a: typeof first, b: typeof first): number => Math.log(b.value / a.value) / Math.log(b.t / a.t);
    const [early, late, slope] = [slopeOf(first, middle), slopeOf(middle, last), slopeOf(first, last)];
    const boundAt = boundAtHorizon(claim, problem.constants, problem.gap(problem.x0), {});
    const boundSlope = Math.log(boundAt(last.t) / boundAt(first.t)) / Math.log(last.t / first.t);
    if (!(slope - boundSlope > DOUBT / 2)) return undefined;
    if (!isGlance && (early - late > TRANSIENT.bend || late > TRANSIENT.slope)) return undefined;
    if (!isGlance) last.experiment.confirm();
    const power = isGlance ? slope - DOUBT / 2 : Math.min(slope, late) - DOUBT;
    const crossing = extrapolate(last, { power, logFactor: 0 }, boundAt)?.crossing;
    return crossing === undefined ? undefined : { slope, crossing };
  };
  while (trials.length >= 7 && headingOf(RUNS.glance, true) && headingOf(4 * RUNS.glance, true)) {
    const [{ steps }] = trials[trials.length - 1];
    if (4 * steps > longest / 2) return headingOf(RUNS.measure, false);
    extend(2 * steps);
    extend(4 * steps);
  }
  return undefined;
}
