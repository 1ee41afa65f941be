import { type Precision, UNIT_ROUNDOFF } from "../contract/subject.js";
import type { Row } from "../math/rows.js";
import { allowance } from "./confirm.js";
import type { Model } from "./model.js";
import { isSplit, type Question } from "./question.js";

/** What a point must come out as at a minimiser, when x₀ and the answers are these numbers. */
interface Condition {
  answers: number[];
  /** `step` is that of the prox which is called at the point, or 0. */
  expected(step: number): number;
  /** Whether a weight may be adjusted to meet it, without undoing an earlier condition. */
  isFree(index: number): boolean;
}

/**
 * The conditions for standing still at a minimiser. The first has ∇f(x*) = 1, and is left out on a class in which that
 * gradient is always zero. The second has x* = 1.
 */
function conditionsOf(question: Question, { calls }: Model): Condition[] {
  const isGradient = [false, ...calls.map(({ step }) => step === undefined)];
  const split = isSplit(question);
  const tilt: Condition = { answers: isGradient.map(Number), expected: (step) => -step, isFree: (k) => isGradient[k] };
  const shift: Condition = {
    answers: isGradient.map((gradient) => (gradient ? -question.mu : 1)),
    expected: () => 1,
    isFree: (k) => !(split && isGradient[k]),
  };
  return split ? [tilt, shift] : [shift];
}

function driftOf(point: Row, step: number, { answers, expected }: Condition): { drift: number; size: number } {
  let [drift, size] = [-expected(step), 1];
  for (let k = 0; k < point.length; k++) {
    drift += point[k] * answers[k];
    size += Math.abs(point[k] * answers[k]);
  }
  return { drift, size };
}

function rests(question: Question, model: Model, tolerance: (calls: number) => number): boolean {
  const points = [...model.calls, ...model.iterates.map((at) => ({ at, step: 0 }))];
  return conditionsOf(question, model).every((condition) =>
    points.every(({ at, step = 0 }) => {
      const { drift, size } = driftOf(at, step, condition);
      return Number.isFinite(size) && Math.abs(drift) <= size * tolerance(Math.max(at.length - 1, 1));
    }),
  );
}

/**
 * The program sets x* and ∇f(x*) to zero, which is sound only for a method that stands still at any minimiser.
 * Coefficients are stored as doubles, so only their rounding is allowed, whatever the code's precision.
 */
export function restsAtMinimizers(question: Question, model: Model): boolean {
  return rests(question, model, () => allowance("float64", model.calls.length));
}

/** Over this many calls momentum has not yet magnified rounding, so a slight weight decay stands out from it. */
const EARLY_CALLS = 4;
/**
 * Each call may drift by this many roundoffs of a size that is at least 2, which covers the few operations of one
 * update.
 */
const EARLY_DRIFT = 2;

export function startsAtRest(question: Question, model: Model, precision: Precision): boolean {
  if (precision === "float64") return true;
  return rests(question, model, (calls) => (calls > EARLY_CALLS ? 1 : EARLY_DRIFT * calls * UNIT_ROUNDOFF[precision]));
}

/** Takes the drift that float32's rounding leaves out of the coefficients, changing each by the same small share. */
export function broughtToRest<T extends Model>(question: Question, model: T): T {
  if (restsAtMinimizers(question, model)) return model;
  const conditions = conditionsOf(question, model);
  const adjusted = (at: Row, step = 0): Row =>
    conditions.reduce((point, condition) => {
      const terms = point.map((weight, k) => (condition.isFree(k) ? weight * condition.answers[k] : 0));
      const share = driftOf(point, step, condition).drift / terms.reduce((sum, term) => sum + Math.abs(term), 0);
      return point.map((weight, k) => (terms[k] === 0 ? weight : weight * (1 - share * Math.sign(terms[k]))));
    }, at);
  return {
    ...model,
    calls: model.calls.map((call) => ({ ...call, at: adjusted(call.at, call.step) })),
    iterates: model.iterates.map((at) => adjusted(at)),
  };
}
