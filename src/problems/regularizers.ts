import type { Random } from "../math/random.js";
import { copyOf, norm, scale, squaredDistance, type Vector } from "../math/vector.js";
import type { REGULARIZERS } from "./spec.js";

/** A convex term h in w = x − x*, with h(0) = 0. Adding −⟨normal, w⟩ to f keeps the minimiser of f + h at w = 0. */
export interface Regularizer {
  /** A subgradient of h at 0. */
  normal: Vector;
  /** Replaces w by the minimiser over v of step·h(v) + ‖v − w‖²/2. */
  prox(w: Vector, step: number): void;
  /** The value of h. It is absent when h is the indicator of a set. */
  value?(w: Vector): number;
}

/** `start` is x₀ − x*, which every set contains, and `pressure` is the length of the normal. */
type Build = (start: Vector, pressure: number, random: Random) => Regularizer;

/** Chooses the coordinates on which the term binds at the minimiser: the first, and about half of the others. */
function chooseActive(start: Vector, random: Random): boolean[] {
  return Array.from(start, (_, i) => i === 0 || random.uniform() < 0.5);
}

function withLength(x: Vector, length: number): Vector {
  return scale(x, length / (norm(x) || 1));
}

const box: Build = (start, pressure, random) => {
  const active = chooseActive(start, random);
  const room = norm(start);
  const low = start.map((w, i) => (active[i] && w >= 0 ? 0 : Math.min(w, 0) - room * random.uniform()));
  const high = start.map((w, i) => (active[i] && w < 0 ? 0 : Math.max(w, 0) + room * random.uniform()));
  const outward = start.map((w, i) => (active[i] ? (w < 0 ? 1 : -1) : 0));
  return {
    normal: withLength(outward, pressure),
    prox(w) {
      for (let i = 0; i < w.length; i++) w[i] = Math.min(high[i], Math.max(low[i], w[i]));
    },
  };
};

function projectOnBall(w: Vector, centre: Vector, radius: number): void {
  const distance = Math.sqrt(squaredDistance(w, centre));
  if (distance <= radius) return;
  for (let i = 0; i < w.length; i++) w[i] = centre[i] + ((w[i] - centre[i]) * radius) / distance;
}

/** The projection on a ball, as an oracle that leaves its argument alone. */
export function ballProjection(centre: Vector, radius: number): (x: Vector) => Vector {
  return (x) => {
    const point = copyOf(x);
    projectOnBall(point, centre, radius);
    return point;
  };
}

/** The minimiser lies on the sphere, and the start inside it. */
const ball: Build = (start, pressure, random) => {
  const sideways = scale(start.map(random.normal), (0.3 * norm(start)) / Math.sqrt(start.length));
  const along = sideways.reduce((sum, s, i) => sum + s * start[i], 0) / norm(start) ** 2;
  const depth = 0.6 + random.uniform();
  const centre = start.map((w, i) => (depth - along) * w + sideways[i]);
  const radius = norm(centre);
  return { normal: withLength(centre.slice(), -pressure), prox: (w) => projectOnBall(w, centre, radius) };
};

/** {w ≥ low, Σw = 0}: the probability simplex, moved and scaled. The start's coordinates must sum to 0. */
const simplex: Build = (start, pressure, random) => {
  const active = chooseActive(start, random).map((chosen, i) => chosen && start[i] > 0);
  const low = start.map((w, i) => (active[i] ? 0 : Math.min(w, 0) - norm(start) * random.uniform()));
  const total = -low.reduce((sum, bound) => sum + bound, 0);
  const outward = start.map((_, i) => -Number(active[i]));
  return {
    normal: withLength(outward, pressure),
    prox(w) {
      // Michelot's method: lower all coordinates by one level, which rises until it keeps the same ones positive.
      let level = Number.NEGATIVE_INFINITY;
      for (let kept = w.length + 1; ; ) {
        let [sum, count] = [0, 0];
        for (let i = 0; i < w.length; i++) if (w[i] - low[i] > level) [sum, count] = [sum + w[i] - low[i], count + 1];
        if (count >= kept || count === 0) break;
        [level, kept] = [(sum - total) / count, count];
      }
      for (let i = 0; i < w.length; i++) w[i] = Math.max(low[i], w[i] - level);
    },
  };
};

/** λ‖w − c‖₁, whose kinks hold the active coordinates of the minimiser. */
const lasso: Build = (start, pressure, random) => {
  const active = chooseActive(start, random);
  const lambda = pressure / Math.sqrt(start.length);
  const kinks = start.map((_, i) => (active[i] ? 0 : norm(start) * random.normal()));
  return {
    normal: kinks.map((kink, i) => lambda * (active[i] ? 2 * random.uniform() - 1 : -Math.sign(kink))),
    prox(w, step) {
      for (let i = 0; i < w.length; i++) {
        const away = w[i] - kinks[i];
        w[i] = Math.abs(away) <= step * lambda ? kinks[i] : w[i] - Math.sign(away) * step * lambda;
      }
    },
    value(w) {
      let sum = 0;
      for (let i = 0; i < w.length; i++) sum += Math.abs(w[i] - kinks[i]) - Math.abs(kinks[i]);
      return lambda * sum;
    },
  };
};

export const REGULARIZER_BUILDERS: Record<(typeof REGULARIZERS)[number], Build> = { box, ball, simplex, lasso };
