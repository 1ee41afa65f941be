import type { Outcome } from "../../contract/finding.js";
import { formatCount, formatNumber, formatSlope } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import type { Positions } from "../../problems/parts/steps.js";
import type { SumClaim } from "../../subjects/resolved.js";
import { EXPONENT_TOLERANCE, fitSlope, type Slope } from "../sampling/slope.js";
import { isGathering, localSlopes, type Reading, settledSlope } from "../sampling/trend.js";
import { settingAt } from "./trial.js";

/**
 * Where the worst problem is no textbook one, the search's noise keeps the slopes from settling. Those within `held` of the
 * claim then agree with it, and they must miss it by `refuted` at three doublings to refute it.
 */
const MARGINS = { held: 0.1, refuted: 0.2 };
/** A linear rate doubles the slope of ln(error) against ln t at each doubling, where a power law leaves it as it is. */
const STEEPENING = { linear: 1.5, powerLaw: 1.15 };
/** A linear rate's factor may come with a polynomial of this degree. */
const POLYNOMIAL_DEGREE = 4;

/** An error that oscillates is read at its highest over the last eight steps, or over the last eighth of a short run. */
export function lastStepsOf(steps: number): number {
  return Math.min(8, Math.max(1, steps >> 3));
}

export function slopeOf(readings: readonly Reading[]): Slope {
  return fitSlope(
    readings.map(({ t }) => t),
    readings.map(({ value }) => value),
  );
}

/** What the worst errors at doubling horizons say of a rate, with the sentence that says why. */
export function verdictOn(
  claim: SumClaim,
  all: readonly Reading[],
  positions: Positions,
): [Outcome["verdict"], string] {
  const readings = all.filter(({ value }) => value > 0);
  const last = readings.at(-1);
  if (!last) return ["inconclusive", "The error was lost in rounding at every horizon."];
  const slopes = localSlopes(readings);
  if (claim.factor !== undefined && readings.length > 1) {
    const factor = parseFormula(claim.factor).evaluate(settingAt(claim, last.t, positions).scope);
    const before = readings[readings.length - 2];
    // An error that falls steadily is highest at the first of the steps that are read.
    const steps = last.t - lastStepsOf(last.t) - (before.t - lastStepsOf(before.t));
    const measured = (last.value / before.value) ** (1 / steps);
    if (last.value / before.value > factor ** steps * (last.t / before.t) ** POLYNOMIAL_DEGREE) {
      return [
        "refuted",
        `Up to step ${last.t} the worst error falls by ${formatNumber(measured, 6)} a step, and not by ${formatNumber(factor, 6)}.`,
      ];
    }
  }
  if (
    last !== all.at(-1) &&
    (slopes.at(-1) ?? -9) < (claim.rate === "linear" ? -3 : (claim.rate as number) + MARGINS.held)
  ) {
    return ["holds", `The worst error found is lost in rounding after step ${last.t}.`];
  }
  if (slopes.length < 3)
    return ["inconclusive", `The error is lost in rounding after step ${last.t}, before its rate shows.`];
  const [a, b, c] = slopes;
  const shown = `Over the last three doublings up to step ${last.t}, the worst error found has the slopes ${slopes.map((slope) => formatNumber(Math.round(slope * 1e3) / 1e3)).join(", ")}.`;
  const isTransient = isGathering(slopes) && c < STEEPENING.powerLaw * b && c < 0;
  if (claim.rate === "linear") {
    if (b < 0 && c < STEEPENING.linear * b && b < STEEPENING.linear * a && c < -3) return ["holds", shown];
    return [
      !isTransient && (c >= -1e-9 || (c > STEEPENING.powerLaw * b && b > STEEPENING.powerLaw * a))
        ? "refuted"
        : "inconclusive",
      shown,
    ];
  }
  const claimed = claim.rate as number;
  const { estimate, interval, line } = slopeOf(readings);
  const range = `${formatSlope(interval[0])} to ${formatSlope(interval[1])}`;
  const fitted = `The worst error falls as t^${formatSlope(estimate)} (${range}) over ${line.x[0]} to ${formatCount(last.t, "step")}.`;
  const slower = `${fitted} That is slower than t^${claimed}.`;
  if ((settledSlope(readings) ?? claimed) > claimed + EXPONENT_TOLERANCE) return ["refuted", slower];
  // An error that is levelling off may be on its way to a floor, however steeply it fell before.
  const isNear = Math.max(b, c) <= claimed + MARGINS.refuted && (b + c) / 2 <= claimed + MARGINS.held;
  const isSlowing = c - b > b - a && b > a && c > claimed + EXPONENT_TOLERANCE;
  if (isNear && !isSlowing && Math.min(b, c, interval[0]) <= claimed + EXPONENT_TOLERANCE) return ["holds", fitted];
  if (!isTransient && Math.min(...slopes) > claimed + MARGINS.refuted) return ["refuted", slower];
  return ["inconclusive", `${fitted} ${shown}`];
}
