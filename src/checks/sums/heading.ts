import { tryRunning } from "../../execute/blame.js";
import { parseFormula } from "../../math/formula.js";
import { landmarksOf } from "../../problems/parts/steps.js";
import type { Step } from "../sampling/claims.js";
import { crossingOf, describeCrossing, LEAST_RISE, settledSlope } from "../sampling/trend.js";
import { type Sampling, SEARCHES } from "./sampling.js";
import { settingAt } from "./trial.js";

/** The ratio to the bound is followed further if it gains this factor from the medium search to the long one. */
const SUSPECT_RISE = 1.1;
const HORIZONS = [128, 256, 512, 1024, 2048, 4096];
/** A crossing up to this step is run, which settles it. */
const FARTHEST_RUN = 20_000;

const ratioOf = ({ value, bound }: Step): number => value / bound;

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

/**
 * Follows a ratio to the bound that is still rising, which may break the bound. If it does not, and the worst error has
 * settled on a slope that passes the bound further on, this says so.
 */
export function describeHeading(sampling: Sampling): string | undefined {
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
  // A bound that uses a sequence or a number that the code reports has no formula in t, and keeps its last slope.
  const before = steps[steps.length - 2];
  const boundAt = (t: number): number =>
    tryRunning(() => parseFormula(claim.bound).evaluate({ ...settingAt(claim, t, middle).scope, t })) ??
    last.bound * (last.bound / before.bound) ** (Math.log(t / last.t) / Math.log(last.t / before.t));
  const crossing = crossingOf(last, slope, boundAt);
  if (crossing === undefined) return undefined;
  if (crossing <= FARTHEST_RUN) worstAt(sampling, crossing);
  return describeCrossing(last, slope, crossing);
}
