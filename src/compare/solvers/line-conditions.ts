import type { Hyper } from "../../contract/hyper.js";
import { type Line, type Subject, UNIT_ROUNDOFF } from "../../contract/subject.js";
import { blameSubject } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import { MAX_LINE_CALLS } from "../../execute/line.js";
import { formatNumber } from "../../math/format.js";
import { messageOf } from "../../math/input-error.js";
import { isParabola, type LineCase, lineOf } from "../../scenarios/lines.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { supports } from "../../subjects/scope.js";

/** Roundings in φ(a) − φ(0), by which a step may miss a condition. */
const VALUE_ROUNDINGS = 16;
/** A search that compares values finds a minimum to about 1e-8 at best, and many stop at 1e-4. */
const EXACT = 1e-2;
/** No safeguarded backtrack shortens a step by more than this, nor does a search start below it. */
const LEAST_SHARE = 1e-2;

interface Search {
  step: number;
  /** The steps at which it asked for a value. */
  trials: number[];
  failure?: string;
}

export function runSearch(subject: Subject, hyper: Hyper, line: Line): Search {
  const { calls, ending, result } = execute(subject, { hyper, line });
  const trials = calls.filter(({ kind }) => kind === "value").map(({ a }) => a);
  if (ending === "returned" && typeof result === "number") return { step: result, trials };
  const failed = (failure: string): Search => ({ step: Number.NaN, trials, failure });
  if (ending === "returned") return failed(`It returns ${result}`);
  if (ending === "cut-off") return failed(`It is still searching after ${MAX_LINE_CALLS} calls`);
  // Code that throws before it has tried any step is an error, not a finding.
  if (calls.every(({ a }) => a === 0)) throw blameSubject(subject, result, "in its line search");
  return failed(`It throws "${messageOf(result)}"`);
}

const declare = (key: string): string => `If its ${key} is fixed, give that value in the subject's hyper.`;

/** What is wrong with the subject's step, as a search of this kind. With no kind, it need only lower φ. */
export function faultOfSearch(subject: ResolvedSubject, kind: string | undefined, input: LineCase): string | undefined {
  const { hyper } = input;
  const phi = lineOf(input);
  const { step, trials, failure } = runSearch(subject, hyper, phi);
  const [value0, slope0] = [phi.value(0), phi.slope(0)];
  const roundoff = UNIT_ROUNDOFF[subject.precision ?? "float64"];
  const c1 = kind && kind !== "exact" ? hyper.c1 : 0;
  const line = (a: number): number => value0 + c1 * a * slope0;
  const rounding = (a: number): number => VALUE_ROUNDINGS * roundoff * (Math.abs(value0) + a * Math.abs(slope0));
  const isAcceptable = (a: number): boolean => a > 0 && phi.value(a) < line(a) - rounding(a);
  const a = formatNumber(step);
  const passedOver = trials.find(
    (trial) => isAcceptable(trial) && !(step >= trial || phi.value(step) <= phi.value(trial)),
  );
  if ((kind === "armijo" || kind === "backtracking") && passedOver !== undefined) {
    const [value, limit] = [phi.value(passedOver), line(passedOver)].map((v) => formatNumber(v, 6));
    return `It rejects a = ${formatNumber(passedOver)}, where φ = ${value} is under the line, ${limit}.`;
  }
  if (failure || !(step > 0 && step < Infinity)) return `${failure ?? `It returns ${a}`}, though a valid step exists.`;
  const [value, share] = [phi.value(step), phi.slope(step) / slope0];
  if (!(value <= line(step) + rounding(step))) {
    const hint = value < value0 ? ` ${declare("c1")}` : "";
    return `It returns a = ${a}, where φ = ${formatNumber(value, 6)} is not under ${formatNumber(line(step), 6)}.${hint}`;
  }
  const slopeSentence = `It returns a = ${a}, where φ′(a)/φ′(0) = ${formatNumber(share)}`;
  if (kind === "exact" && !(Math.abs(share) <= EXACT)) return `${slopeSentence}; at a minimum that is 0.`;
  if (kind === "wolfe") {
    const limit = hyper.c2 + Math.sqrt(roundoff);
    if (share > limit) return `${slopeSentence} is above c2: the step is too short. ${declare("c2")}`;
    if (supports(subject, "strongWolfe") && -share > limit)
      return `${slopeSentence} is below −c2: the step is too long.`;
  }
  const missed = missedInterpolation(subject, input, trials);
  if (missed) return missed;
  if (kind === "backtracking") {
    const backtracks = Math.log(step) / Math.log(hyper.factor);
    const isOnGrid = backtracks > -0.5 && Math.abs(backtracks - Math.round(backtracks)) < 1e3 * Math.sqrt(roundoff);
    if (!isOnGrid) return `It returns a = ${a}, which is not a power of factor.`;
    if (backtracks > 0.5 && isAcceptable(step / hyper.factor)) return `It returns a = ${a}, but a/factor would do.`;
  }
  const longest = Math.min(1, (-2 * (1 - c1) * slope0) / input.curvature);
  if (kind === "armijo" && isParabola(input) && step < LEAST_SHARE * longest) {
    return `It returns a = ${a}, though every step up to ${formatNumber(longest)} would do.`;
  }
  return undefined;
}

/** Safeguards move a trial that is nearer than this to either end of the range from 0 to half the rejected step. */
const UNGUARDED = [0.15, 0.45];

/** A search that says it interpolates must land on the minimum wherever φ is itself such a polynomial. */
function missedInterpolation(subject: ResolvedSubject, input: LineCase, trials: number[]): string | undefined {
  const isCubic = supports(subject, "cubicInterpolation");
  if (!isCubic && !supports(subject, "quadraticInterpolation")) return undefined;
  const reach = isParabola(input) ? Infinity : isCubic ? (input.knots[1]?.[0] ?? 0) : 0;
  const phi = lineOf(input);
  const steps = [...new Set(trials)].filter((a) => a > 0);
  for (let k = 0; k + 1 < steps.length && steps[k] <= reach && phi.value(steps[k]) > phi.value(0); k++) {
    const [low, high] = UNGUARDED.map((share) => phi.slope(share * steps[k]));
    const share = phi.slope(steps[k + 1]) / phi.slope(0);
    if (low < 0 && high > 0 && !(Math.abs(share) <= EXACT)) {
      const [rejected, next] = [steps[k], steps[k + 1]].map((a) => formatNumber(a));
      return `After rejecting a = ${rejected} it tries ${next}, where φ′(a)/φ′(0) = ${formatNumber(share)}; interpolation is exact here, and gives 0.`;
    }
  }
  return undefined;
}
