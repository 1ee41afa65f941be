import type { Outcome } from "../../contract/finding.js";
import { formatCount, formatNumber, formatPower } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import type { Positions } from "../../problems/parts/steps.js";
import type { SumClaim } from "../../subjects/resolved.js";
import { EXPONENT_TOLERANCE, fitSlope, type Slope } from "../sampling/slope.js";
import {
  FACTOR_TOLERANCE,
  isGathering,
  localSlopes,
  type Reading,
  settledFactor,
  settledSlope,
} from "../sampling/trend.js";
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

interface Factor {
  /** The error has fallen more slowly than is claimed, which a power of t in front may yet explain. */
  isShort: boolean;
  isTooSlow: boolean;
  sentence: string;
}

/** How the worst errors at the last horizons compare with the claim's factor. */
export function factorOf(claim: SumClaim, all: readonly Reading[], positions: Positions): Factor | undefined {
  const readings = all.filter(({ value }) => value > 0);
  if (claim.rate !== "linear" || readings.length < 2) return undefined;
  // An error that falls steadily is highest at the first of the steps that are read.
  const read = readings.map(({ t, value }) => ({ t: t - lastStepsOf(t) + 1, value }));
  const [[before, last], horizon] = [read.slice(-2), readings[readings.length - 1].t];
  const [steps, settled] = [last.t - before.t, settledFactor(read)];
  const mean = Math.log(last.value / before.value) / steps;
  const measured = `Up to step ${horizon} the worst error found is multiplied by ${formatNumber(Math.exp(settled?.logFactor ?? mean), 5)} at each step`;
  if (claim.factor === undefined) return { isShort: false, isTooSlow: false, sentence: `${measured}.` };
  const claimed = parseFormula(claim.factor).evaluate(settingAt(claim, horizon, positions).scope);
  const allowed = Math.log(claimed) + FACTOR_TOLERANCE * Math.abs(Math.log(claimed));
  const isPastAnyPower = (mean - Math.log(claimed)) * steps > POLYNOMIAL_DEGREE * Math.log(last.t / before.t);
  return {
    isShort: (settled?.logFactor ?? mean) > allowed,
    isTooSlow: isPastAnyPower || (settled !== undefined && settled.logFactor > allowed),
    sentence: `${measured}, against the claimed ${formatNumber(claimed, 5)}.`,
  };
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
  const factor = factorOf(claim, readings, positions);
  if (factor?.isTooSlow) return ["refuted", `${factor.sentence} That is too slow.`];
  if (
    last !== all.at(-1) &&
    (slopes.at(-1) ?? -9) < (claim.rate === "linear" ? -3 : (claim.rate as number) + MARGINS.held)
  ) {
    return ["holds", factor?.sentence ?? `The worst error found is lost in rounding after step ${last.t}.`];
  }
  if (slopes.length < 3)
    return ["inconclusive", `The error is lost in rounding after step ${last.t}, before its rate shows.`];
  const [a, b, c] = slopes;
  const shown = `Over the last three doublings up to step ${last.t}, the worst error found has the slopes ${slopes.map((slope) => formatNumber(Math.round(slope * 1e3) / 1e3)).join(", ")}.`;
  const isTransient = isGathering(slopes) && c < STEEPENING.powerLaw * b && c < 0;
  if (claim.rate === "linear") {
    if (b < 0 && c < STEEPENING.linear * b && b < STEEPENING.linear * a && c < -3)
      return ["holds", factor?.sentence ?? shown];
    return [
      !isTransient && (c >= -1e-9 || (c > STEEPENING.powerLaw * b && b > STEEPENING.powerLaw * a))
        ? "refuted"
        : "inconclusive",
      shown,
    ];
  }
  const claimed = claim.rate as number;
  const { estimate, interval, line } = slopeOf(readings);
  const fitted = `The worst error falls as ${formatPower(estimate, interval)} over ${line.x[0]} to ${formatCount(last.t, "step")}.`;
  const slower = `${fitted} That is slower than t^${claimed}.`;
  if ((settledSlope(readings) ?? claimed) > claimed + EXPONENT_TOLERANCE) return ["refuted", slower];
  // An error that is levelling off may be on its way to a floor, however steeply it fell before.
  const isNear = Math.max(b, c) <= claimed + MARGINS.refuted && (b + c) / 2 <= claimed + MARGINS.held;
  const isSlowing = c - b > b - a && b > a && c > claimed + EXPONENT_TOLERANCE;
  if (isNear && !isSlowing && Math.min(b, c, interval[0]) <= claimed + EXPONENT_TOLERANCE) return ["holds", fitted];
  if (!isTransient && Math.min(...slopes) > claimed + MARGINS.refuted) return ["refuted", slower];
  return ["inconclusive", `${fitted} ${shown}`];
}
