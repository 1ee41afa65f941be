import { unitVector } from "../../math/random.js";
import { addScaled, dot, norm, scale, type Vector } from "../../math/vector.js";
import { addWeighted, type Term, type TermInput, weightedSquares } from "./term.js";

/** ‖diag(λ) z‖. */
export function euclideanNorm({ weights }: TermInput): Term {
  const squares = weights.map((weight) => weight * weight);
  const value = (z: Vector): number => Math.sqrt(weightedSquares(squares, z));
  return {
    value,
    addGradient(z, gradient) {
      const length = value(z);
      if (length > 0) addWeighted(gradient, 1 / length, squares, z);
    },
  };
}

/** Σ w_i |z_i| with ‖w‖ = λ_0. At a kink it takes the subgradient +w_i, which is the least helpful. */
export function absolute({ weights }: TermInput): Term {
  const slopes = scale(weights.slice(), weights[0] / (norm(weights) || 1));
  return {
    value(z) {
      let sum = 0;
      for (let i = 0; i < z.length; i++) sum += slopes[i] * Math.abs(z[i]);
      return sum;
    },
    addGradient(z, gradient) {
      for (let i = 0; i < z.length; i++) gradient[i] += z[i] < 0 ? -slopes[i] : slopes[i];
    },
  };
}

const PIECES = 8;

/** max_k ⟨a_k, z⟩ − b_k. Half of the pieces pass through 0, with slopes that average to 0; the rest lie below it. */
export function maxAffine({ weights, width, random }: TermInput): Term {
  const slopes = Array.from({ length: PIECES }, () => unitVector(random, weights.length).map((a, i) => a * weights[i]));
  const through = slopes.slice(0, PIECES / 2);
  const mean = through.reduce<Vector>(
    (sum, a) => addScaled(sum, 1 / through.length, a),
    new Float64Array(weights.length),
  );
  for (const a of through) addScaled(a, -1, mean);
  const steepest = Math.max(...slopes.map(norm)) || 1;
  for (const a of slopes) scale(a, weights[0] / steepest);
  const drops = slopes.map((a, k) => (k < through.length ? 0 : norm(a) * width * random.uniform()));
  let highest = 0;
  const value = (z: Vector): number => {
    let top = Number.NEGATIVE_INFINITY;
    for (let k = 0; k < PIECES; k++) {
      const height = dot(slopes[k], z) - drops[k];
      if (!(height <= top)) [top, highest] = [height, k];
    }
    return Math.max(top, 0);
  };
  return {
    value,
    addGradient(z, gradient) {
      value(z);
      addScaled(gradient, 1, slopes[highest]);
    },
  };
}
