import { splitClass } from "../contract/classes.js";
import { addScaled, dot, freshVector, norm, scale, type Vector } from "../math/vector.js";
import { envelope, type FunctionMember, maximum, quadratic } from "../problems/parts/members/functions.js";
import type { Objective } from "../problems/problem.js";
import { ballProjection } from "../problems/regularizers.js";
import { DOMAIN_REACH, isLipschitz, isSplit, type Question } from "./question.js";
import { curvaturesOf, type Witness } from "./witness.js";

/** A witness as a function. `value` is the smooth part alone, and `gap` is all of it. */
export interface Member extends Objective {
  x0: Vector;
  gap(x: Vector): number;
}

function objectiveOf({ value, image }: FunctionMember): Objective {
  return { value, gradient: (x, out) => out.set(image(x)) };
}

function withOrigin(dimension: number, rows: number[][], factor: (row: number[]) => number): Vector[] {
  return [freshVector(dimension), ...rows.map((row) => addScaled(freshVector(dimension), factor(row), row))];
}

function envelopeFunction(question: Question, { x0, envelope: corners }: Witness, size: number): Objective {
  // Without convexity μ is −1, a point w stands for p = w/2, and its height is counted from ‖p‖².
  const convex = question.class !== "smooth";
  const mu = convex ? question.mu : -1;
  const points = withOrigin(x0.length, corners?.points ?? [], () => (convex ? size : size / 2));
  const costs = [0, ...(corners?.heights ?? [])].map(
    (height, i) => (Math.max(0, height) * size * size + (convex ? 0 : dot(points[i], points[i]))) / (1 - mu),
  );
  return objectiveOf(envelope(points, costs, mu, 1));
}

function piecewiseFunction(
  question: Question,
  { x0, pieces }: Witness,
  size: number,
): Objective & { steepest: number } {
  const bounded = isLipschitz(question);
  const slopes = withOrigin(x0.length, pieces?.slopes ?? [], (row) => (bounded ? 1 / Math.max(1, norm(row)) : size));
  const drops = [0, ...(pieces?.drops ?? [])].map((drop) => Math.max(0, drop) * (bounded ? size : size * size));
  const member = maximum(slopes, drops, 0);
  return {
    ...objectiveOf(member),
    steepest: member.jump as number,
    prox: (x, step) => (step > 0 ? member.resolvent(x, step) : x.slice()),
  };
}

function composite(f: Objective, h: Objective, x0: Vector, tilt: number): Member {
  return {
    x0,
    value: (x) => f.value(x) + tilt * x[0],
    gradient(x, out) {
      f.gradient(x, out);
      out[0] += tilt;
    },
    prox(x, step) {
      const untilted = x.slice();
      untilted[0] += step * tilt;
      return h.prox?.(untilted, step) as Vector;
    },
    gap: (x) => f.value(x) + h.value(x),
  };
}

/** The least slope that presses a run on to the constraint. The run differs from the composite one by its square. */
const PRESSURE = 1e5;
/** How far outside the constraint a point may be, relatively, through rounding in float32. */
const FEASIBILITY = 1e-5;
/** Below this a float32 has no relative accuracy left. */
const UNDERFLOW = 2 ** -126;

/** f(x) + Mw + μw²/2 on the set Mw ≥ h(x). As M grows, projecting on to it becomes the prox of h. */
function constrained(f: Objective, h: Objective, x0: Vector, mu: number, M: number): Member {
  const d = x0.length;
  const value = (y: Vector): number => f.value(y.subarray(0, d)) + M * y[d] + (mu / 2) * y[d] ** 2;
  return {
    x0: Float64Array.of(...x0, h.value(x0) / M),
    value,
    gradient(y, out) {
      f.gradient(y.subarray(0, d), out.subarray(0, d));
      out[d] = M + mu * y[d];
    },
    project(y) {
      let x = y.subarray(0, d);
      if (M * y[d] >= h.value(x)) return y.slice();
      // The multiplier of the constraint is a fixed point, which each pass nears by a factor of PRESSURE².
      for (let pass = 0; pass < 3; pass++) x = h.prox?.(y.subarray(0, d), (h.value(x) / M - y[d]) / M) as Vector;
      return Float64Array.of(...x, h.value(x) / M);
    },
    gap(y) {
      const x = y.subarray(0, d);
      const outside = h.value(x) - M * y[d];
      const allowed = FEASIBILITY * (h.value(x) + (M / PRESSURE) * norm(x)) + M * UNDERFLOW;
      return outside > allowed ? Number.POSITIVE_INFINITY : value(y) + Math.max(0, outside);
    },
  };
}

function quadraticFunction(question: Question, witness: Witness): Objective {
  return objectiveOf(quadratic(curvaturesOf(question, witness)));
}

/** μ‖x‖²/2 plus as much of a Lipschitz function as keeps G = 1 on the class's ball about x₀. */
function onBall({ mu }: Question, f: Objective, x0: Vector): Member {
  const share = 1 - DOMAIN_REACH * mu;
  const value = (x: Vector): number => share * f.value(x) + (mu / 2) * dot(x, x);
  return {
    x0,
    value,
    gap: value,
    gradient(x, out) {
      f.gradient(x, out);
      addScaled(scale(out, share), mu, x);
    },
    project: ballProjection(x0, DOMAIN_REACH - 1),
  };
}

function scaledMember(question: Question, witness: Witness, size: number): Member {
  const x0 = scale(Float64Array.from(witness.x0), size);
  const smooth = question.class === "quadratic" ? quadraticFunction : envelopeFunction;
  const f = (isLipschitz(question) ? piecewiseFunction : smooth)(question, witness, size);
  if (isLipschitz(question) && question.mu > 0) return onBall(question, f, x0);
  if (!isSplit(question)) return { x0, value: f.value, gradient: f.gradient, gap: f.value };
  const h = piecewiseFunction(question, witness, size);
  const { tilt = 0 } = witness;
  return splitClass(question.class).setting === "composite"
    ? composite(f, h, x0, tilt)
    : constrained(f, h, x0, question.mu, PRESSURE * Math.max(1, h.steepest, tilt));
}

/** The function that a witness describes, shrunk if need be until its start is allowed. `shift` is left out. */
export function memberOf(question: Question, witness: Witness): Member {
  const member = scaledMember(question, witness, 1);
  const { distance, gap } = question.start;
  const used = distance * dot(member.x0, member.x0) + (gap > 0 ? gap * member.gap(member.x0) : 0);
  if (used <= 1) return member;
  // The gap of a Lipschitz function shrinks in proportion to its size, and all else as the square.
  return scaledMember(question, witness, isLipschitz(question) && gap > 0 ? 1 / used : 1 / Math.sqrt(used));
}
