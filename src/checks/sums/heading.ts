import { tryRunning } from "../../execute/blame.js";
import { parseFormula } from "../../math/formula.js";
import { landmarksOf } from "../../problems/parts/steps.js";
import type { Step } from "../sampling/claims.js";
import { extrapolate, geometricHeading, type Heading, LEAST_RISE, ratioOf, settledSlope } from "../sampling/trend.js";
import { FARTHEST_RUN, type Sampling, SEARCHES } from "./sampling.js";
import { settingAt } from "./trial.js";

/** The ratio to the bound is followed further if it gains this factor from the medium search to the long one. */
const SUSPECT_RISE = 1.1;
const HORIZONS = [128, 256, 512, 1024, 2048, 4096];

/** The worst of the hard problems at the end of a run of about this length. */
function worstAt(sampling: Sampling, length: number): Step | undefined {
  const [middle] = landmarksOf(sampling.claim);
  const steps = sampling.horizon(length, middle);
  sampling.search(steps, middle, true, 0, true);
  const worst = sampling.envelope.get(steps);
  return worst && worst.bound > 0 ? worst : undefined;
}

function isRising(steps: readonly Step[]): boolean {
  return steps.slice(-3).every((step, i, last) => i === 0 || ratioOf(step) > LEAST_RISE * ratioOf(last[i - 1]));
}

/** The bound after these steps. One that uses a sequence or a number that the code reports keeps its last slope. */
function boundAfter({ claim }: Sampling, steps: readonly Step[]): (t: number) => number {
  const [[before, last], [middle]] = [steps.slice(-2), landmarksOf(claim)];
  return (t) =>
    tryRunning(() => parseFormula(claim.bound).evaluate({ ...settingAt(claim, t, middle).scope, t })) ??
    last.bound * (last.bound / before.bound) ** (Math.log(t / last.t) / Math.log(last.t / before.t));
}

/** Follows a ratio to the bound that is still rising, to see whether the error settles on a slope that passes the bound. */
function powerHeading(sampling: Sampling): Heading | undefined {
  const { claim, envelope } = sampling;
  const [middle] = landmarksOf(claim);
  const [early, late] = [SEARCHES.medium, SEARCHES.long].map(([length]) => {
    const last = sampling.horizon(length, middle);
    const ends = [...envelope.values()].filter(({ t, bound }) => 2 * t > last && t <= last && bound > 0);
    return Math.max(0, ...ends.map(ratioOf));
  });
  if (!(late > SUSPECT_RISE * early)) return undefined;
  const steps: Step[] = [];
  for (const length of HORIZONS) {
    const worst = worstAt(sampling, length);
    if (!worst || sampling.broken || worst.t === steps.at(-1)?.t) return undefined;
    if (steps.push(worst) > 1 && !isRising(steps)) return undefined;
  }
  const [slope, last] = [settledSlope(steps), steps[steps.length - 1]];
  if (slope === undefined) return undefined;
  const heading = extrapolate(last, { power: slope, logFactor: 0 }, boundAfter(sampling, steps));
  if (heading && heading.crossing <= FARTHEST_RUN) worstAt(sampling, heading.crossing);
  return heading;
}

function steadyHeading(sampling: Sampling): Heading | undefined {
  const steps = [...sampling.envelope.values()].filter(({ bound }) => bound > 0).sort((a, b) => a.t - b.t);
  return geometricHeading(steps, boundAfter(sampling, steps));
}

/**
 * Follows an error that is gaining on the bound, as far as the step where the two would cross if that is near. That may break
 * the bound. If it does not, this gives the way in which the error is still heading past it.
 */
export function followHeading(sampling: Sampling): Heading | undefined {
  const steady = steadyHeading(sampling);
  if (!steady) return powerHeading(sampling);
  worstAt(sampling, Math.min(steady.crossing, FARTHEST_RUN));
  return steadyHeading(sampling);
}
