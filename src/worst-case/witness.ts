import * as z from "zod";
import { splitClass } from "../contract/classes.js";
import { formatCount, formatNumber, formatVector } from "../math/format.js";
import { blend } from "../math/simplex.js";
import { addScaled, dot, freshVector, norm, scale, squaredDistance, type Vector } from "../math/vector.js";
import type { Objective } from "../problems/problem.js";
import { projectOnBall } from "../problems/regularizers.js";
import { DOMAIN_REACH, isLipschitz, isSplit, type Question } from "./question.js";

/** f(x) = μ‖x‖²/2 + min over α in the simplex of (1 − μ)‖x − Σ αᵢpᵢ‖²/2 + Σ αᵢcᵢ, with p = 0, c = 0 among them. */
export interface Envelope {
  points: number[][];
  heights: number[];
}

/** max(0, ⟨slopeᵢ, x⟩ − dropᵢ over all i). */
export interface Pieces {
  slopes: number[][];
  drops: number[];
}

/**
 * A function and a start. Any numbers at all describe a member of the class, with its minimum 0 at the origin:
 * negative heights and drops count as zero, and slopes and starts that are too large are scaled down.
 */
export interface Witness {
  x0: number[];
  /** The smooth function, on the smooth classes. */
  envelope?: Envelope;
  /** On `quadratic`, the curvature along each axis, from μ to 1. */
  curvatures?: number[];
  /** The Lipschitz function, the non-smooth term, or the boundary of the constraint. */
  pieces?: Pieces;
  /** The whole problem is moved this far along the first axis. */
  shift?: number;
  /** The size of ∇f(x*), which the non-smooth term or the constraint balances. */
  tilt?: number;
}

const numbers = z.array(z.number());

export const witnessSchema: z.ZodType<Witness> = z
  .object({
    x0: numbers.min(1),
    envelope: z.object({ points: z.array(numbers), heights: numbers }).optional(),
    pieces: z.object({ slopes: z.array(numbers), drops: numbers }).optional(),
    curvatures: numbers.optional(),
    shift: z.number().optional(),
    tilt: z.number().optional(),
  })
  .refine(
    ({ x0, envelope, pieces }) =>
      envelope?.points.length === envelope?.heights.length &&
      pieces?.slopes.length === pieces?.drops.length &&
      [...(envelope?.points ?? []), ...(pieces?.slopes ?? [])].every(({ length }) => length === x0.length),
    "its lengths do not agree",
  );

/** A witness as a function. `value` is the smooth part alone, and `gap` is all of it. */
export interface Member extends Objective {
  x0: Vector;
  gap(x: Vector): number;
}

function withOrigin(dimension: number, rows: number[][], factor: (row: number[]) => number): Vector[] {
  return [freshVector(dimension), ...rows.map((row) => addScaled(freshVector(dimension), factor(row), row))];
}

function envelopeFunction(question: Question, { x0, envelope }: Witness, size: number): Objective {
  // Without convexity μ is −1, a point w stands for p = w/2, and its height is counted from ‖p‖².
  const convex = question.class !== "smooth";
  const mu = convex ? question.mu : -1;
  const points = withOrigin(x0.length, envelope?.points ?? [], () => (convex ? size : size / 2));
  const costs = [0, ...(envelope?.heights ?? [])].map(
    (height, i) => (Math.max(0, height) * size * size + (convex ? 0 : dot(points[i], points[i]))) / (1 - mu),
  );
  return {
    value(x) {
      const { point, cost } = blend(points, costs, x);
      return (mu / 2) * dot(x, x) + (1 - mu) * (squaredDistance(x, point) / 2 + cost);
    },
    gradient(x, out) {
      const { point } = blend(points, costs, x);
      for (let k = 0; k < x.length; k++) out[k] = x[k] - (1 - mu) * point[k];
    },
  };
}

function piecewiseFunction(
  question: Question,
  { x0, pieces }: Witness,
  size: number,
): Objective & { steepest: number } {
  const bounded = isLipschitz(question);
  const slopes = withOrigin(x0.length, pieces?.slopes ?? [], (row) => (bounded ? 1 / Math.max(1, norm(row)) : size));
  const drops = [0, ...(pieces?.drops ?? [])].map((drop) => Math.max(0, drop) * (bounded ? size : size * size));
  const highest = (x: Vector): [index: number, value: number] => {
    let best: [number, number] = [0, 0];
    for (let i = 1; i < slopes.length; i++) {
      const value = dot(slopes[i], x) - drops[i];
      if (!(value <= best[1])) best = [i, value];
    }
    return best;
  };
  return {
    steepest: Math.max(...slopes.map(norm)),
    value: (x) => highest(x)[1],
    gradient: (x, out) => out.set(slopes[highest(x)[0]]),
    prox(x, step) {
      if (!(step > 0)) return x.slice();
      // The dual of the prox is a blend of the slopes.
      const { point } = blend(
        slopes,
        drops.map((drop) => drop / step),
        scale(x.slice(), 1 / step),
      );
      return addScaled(x.slice(), -step, point);
    },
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

function quadraticFunction({ mu }: Question, { curvatures }: Witness): Objective {
  const curvature = (i: number): number => Math.min(1, Math.max(mu, curvatures?.[i] ?? 1));
  return {
    value: (x) => x.reduce((sum, entry, i) => sum + (curvature(i) * entry * entry) / 2, 0),
    gradient(x, out) {
      for (let i = 0; i < x.length; i++) out[i] = curvature(i) * x[i];
    },
  };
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
    project(x) {
      const point = x.slice();
      projectOnBall(point, x0, DOMAIN_REACH - 1);
      return point;
    },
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

export function describeWitness(
  question: Question,
  { x0, envelope, curvatures, pieces, shift, tilt }: Witness,
): string {
  const corners = envelope?.points.length ?? 0;
  const count = pieces?.slopes.length ?? 0;
  const [[right], [left]] = corners === 2 && envelope ? envelope.points : [[0], [0]];
  const [height, other] = envelope?.heights ?? [];
  const isHuber =
    x0.length === 1 && question.class !== "smooth" && right === -left && right > x0[0] && x0[0] > 0 && height === other;
  const parts: string[] = [];
  if (isLipschitz(question)) parts.push(`maximum of ${formatCount(count + 1, "affine function")}`);
  else if (question.class === "quadratic") {
    const along = x0.map((_, i) => Math.min(1, Math.max(question.mu, curvatures?.[i] ?? 1)));
    parts.push(`quadratic of curvature ${formatVector(along)}`);
  } else if (isHuber) parts.push(height > 0 ? "Huber function" : `function of curvature ${formatNumber(question.mu)}`);
  else parts.push(corners === 0 ? "quadratic of curvature 1" : `piecewise quadratic through ${corners + 1} points`);
  if (isLipschitz(question) && question.mu > 0) parts.push("plus μ‖x‖²/2");
  const { setting } = splitClass(question.class);
  if (setting)
    parts.push(`${setting === "composite" ? "plus a term" : "on a set"} with ${formatCount(count + 1, "face")}`);
  if (shift) parts.push(`minimised ${formatNumber(shift)} from the origin`);
  if (tilt) parts.push("with a steep slope at its minimiser");
  return `${x0.length + Number(setting === "constrained")}-dimensional ${parts.join(", ")}`;
}
