import type { Row } from "../math/rows.js";
import { addScaled, difference, dot, norm, type Vector } from "../math/vector.js";
import type { Model } from "./model.js";

/** A method in a form that a person recognises. */
export interface Recurrence {
  name: string;
  rule: string;
  /**
   * The value of each symbol of the rule at t = 0, 1, …, with steps in units of 1/L or R/G. It is NaN where the symbol
   * multiplies nothing.
   */
  coefficients: Record<string, number[]>;
}

/** This tolerance is above float32's rounding, and below any difference that four printed digits would show. */
const FITS = 2e-5;

/** The gradient points and the iterates over (x₀, ∇f(y₀), ∇f(y₁), …), as they are when each prox does nothing. */
function overGradients({ calls, iterates }: Model, mu: number): { ys: Vector[]; xs: Vector[] } {
  const length = calls.length + 1;
  const answers: Vector[] = [new Float64Array(length).fill(1, 0, 1)];
  const expand = (row: Row): Vector =>
    row.reduce((sum, weight, k) => addScaled(sum, weight, answers[k]), new Float64Array(length) as Vector);
  const ys: Vector[] = [];
  for (const { at, step } of calls) {
    const point = expand(at);
    answers.push(step === undefined ? point.map((entry, k) => Number(k === ys.length + 1) - mu * entry) : point);
    if (step === undefined) ys.push(point);
  }
  return { ys, xs: iterates.map(expand) };
}

/**
 * The multiple of `along` that `vector` is in its first `length` coordinates. It is NaN if any multiple will do, and
 * undefined if none will.
 */
function multiple(vector: Vector, along: Vector, length: number): number | undefined {
  const [v, a] = [vector.slice(0, length), along.subarray(0, length)];
  const size = norm(vector) + norm(along);
  if (norm(a) <= 1e-12 * size) return norm(v) <= FITS * size ? Number.NaN : undefined;
  const factor = dot(v, a) / dot(a, a);
  if (norm(addScaled(v, -factor, a)) > FITS * size) return undefined;
  return Math.abs(factor) < FITS ? 0 : factor;
}

function allFit(values: (number | undefined)[]): values is number[] {
  return !values.includes(undefined);
}

function movesOf(points: Vector[]): { moves: Vector[]; before: Vector[]; steps: number[] } {
  const moves = points.slice(1).map((point, t) => difference(point, points[t]));
  const before = [points[0].map(() => 0), ...moves];
  return { moves, before, steps: moves.map((move, t) => -move[t + 1]) };
}

/** Recognises gradient descent, heavy ball, Nesterov's method, and what lies between them. */
function withMomentum(xs: Vector[], ys: Vector[]): Recurrence | undefined {
  const { moves, before, steps: α } = movesOf(xs);
  const β = moves.map((move, t) => multiple(move, before[t], t + 1));
  const γ = moves.map((_, t) => multiple(difference(ys[t], xs[t]), before[t], t + 1));
  if (!allFit(β) || !allFit(γ)) return undefined;
  const momentum = "β(x_t − x_{t−1})";
  if (!γ.some(Boolean)) {
    return β.some(Boolean)
      ? { name: "heavy ball", rule: `x_{t+1} = x_t − α∇f(x_t) + ${momentum}`, coefficients: { α, β } }
      : { name: "gradient descent", rule: "x_{t+1} = x_t − α∇f(x_t)", coefficients: { α } };
  }
  if (γ.every((value, t) => !(Math.abs(value - β[t]) > FITS))) {
    return {
      name: "Nesterov momentum",
      rule: `y_t = x_t + ${momentum}, x_{t+1} = y_t − α∇f(y_t)`,
      coefficients: { α, β },
    };
  }
  const rule = `y_t = x_t + γ(x_t − x_{t−1}), x_{t+1} = x_t − α∇f(y_t) + ${momentum}`;
  return { name: "momentum with a look-ahead", rule, coefficients: { α, β, γ } };
}

/** Recognises OGM, triple momentum, and Nesterov's method as libraries store it, from the points of their gradients. */
function withCorrection(ys: Vector[]): Recurrence | undefined {
  const { moves, before, steps: α } = movesOf(ys);
  const β = moves.map((move, t) => multiple(move, before[t], t));
  if (moves.length < 2 || !allFit(β)) return undefined;
  // At t = 1 both terms are multiples of the first gradient, so the momentum of the next step stands in.
  β[1] = β[2] || 0;
  const δ = moves.map((move, t) => (t === 0 ? Number.NaN : move[t] - (β[t] || 0) * before[t][t]));
  const rule = "y_{t+1} = y_t − α∇f(y_t) + β(y_t − y_{t−1}) + δ∇f(y_{t−1})";
  return { name: "momentum with a gradient correction", rule, coefficients: { α, β, δ } };
}

export function recognize(model: Model, mu: number): Recurrence | undefined {
  const { xs, ys } = overGradients(model, mu);
  if (ys.length < xs.length - 1 || ys.length > xs.length) return undefined;
  const endsOnIterate = ys.length < xs.length ? withCorrection([...ys, xs[xs.length - 1]]) : undefined;
  const iteratesAreSeen = ys.every((y, t) => norm(difference(y, xs[t])) <= FITS * norm(y));
  return withMomentum(xs, ys) ?? (iteratesAreSeen ? endsOnIterate : undefined) ?? withCorrection(ys);
}
