import { addScaled, copyOf, dot, norm, scale, type Vector } from "../../math/vector.js";
import { Unanswerable } from "./part-class.js";

type Gradient = (x: Vector) => Vector;

/** A slope below this share of the first gradient is rounding. */
const FLAT = 1e-12;
/** A direction adds nothing to a span if less than this share of it lies outside. */
const DEPENDENT = 1e-12;
const MAX_ROUNDS = 60;

function orthonormal(directions: readonly Vector[]): Vector[] {
  const basis: Vector[] = [];
  for (const direction of directions) {
    const rest = copyOf(direction);
    for (const q of [...basis, ...basis]) addScaled(rest, -dot(q, rest), q);
    if (norm(rest) > DEPENDENT * norm(direction)) basis.push(scale(rest, 1 / norm(rest)));
  }
  return basis;
}

/** The orthogonal projection on the span of the directions. */
export function projectionOn(directions: readonly Vector[]): (v: Vector) => Vector {
  const basis = orthonormal(directions);
  return (v) => basis.reduce((sum, q) => addScaled(sum, dot(q, v), q), scale(copyOf(v), 0));
}

/** The point at which the slope along a descent direction vanishes, by false position in its Illinois form. */
export function alongLine(gradient: Gradient, x: Vector, direction: Vector): Vector {
  const at = (step: number): Vector => addScaled(copyOf(x), step, direction);
  const slopeAt = (step: number): number => dot(gradient(at(step)), direction);
  const first = slopeAt(0);
  let [a, slopeA, b, slopeB] = [0, first, 1, slopeAt(1)];
  while (slopeB < FLAT * first) [a, slopeA, b, slopeB] = [b, slopeB, 4 * b, slopeAt(4 * b)];
  for (let round = 0; round < MAX_ROUNDS && Math.abs(slopeB) > -FLAT * first && Math.abs(b - a) > FLAT * b; round++) {
    const next = b - (slopeB * (b - a)) / (slopeB - slopeA);
    const slope = slopeAt(next);
    if (slope * slopeB < 0) [a, slopeA] = [b, slopeB];
    else slopeA /= 2;
    [b, slopeB] = [next, slope];
  }
  return at(b);
}

/** The minimiser of a smooth convex function over x plus a span, by conjugate gradients within that span. */
export function minimizeAlong(gradient: Gradient, start: Vector, directions: readonly Vector[]): Vector {
  const within = projectionOn(directions);
  const first = gradient(start);
  let [x, g] = [start, within(first)];
  let direction = scale(copyOf(g), -1);
  for (let round = 0; norm(g) > FLAT * (norm(first) + norm(x)); round++) {
    if (round === MAX_ROUNDS) throw new Unanswerable();
    x = alongLine(gradient, x, direction);
    const next = within(gradient(x));
    direction = addScaled(scale(direction, Math.max(0, (dot(next, next) - dot(next, g)) / dot(g, g))), -1, next);
    g = next;
  }
  return x;
}
