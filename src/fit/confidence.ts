import type { Decay } from "./families.js";
import { descend, type Fitted, noiseModelsAround, parametersOf, solve, type Tail, tangents } from "./least-squares.js";
import { deviance, type Noise, type NoiseModels, noiseVariance } from "./noise.js";

/** The 97.5th percentile of Student's t, by its Cornish–Fisher series (Abramowitz and Stegun 26.7.5). */
function student(freedom: number): number {
  return 1.96 + 2.3723 / freedom + 2.8225 / freedom ** 2 + 2.5558 / freedom ** 3;
}

/**
 * The noise is not known, and the likeliest one understates slow correlation, which the curve absorbs. So every noise
 * model is weighted by its restricted likelihood, which allows for that. This gives the heaviest model, and how far its
 * sum of squares may rise within a 95% interval, widened to the variance of the mixture of them all.
 */
function weighNoise(tail: Tail, columns: number[][], models: NoiseModels): { noise: Noise; allowance: number } {
  const freedom = Math.max(1, tail.bins.length - tail.start - columns.length - 1);
  const fits = models.sizes.flatMap((size) =>
    models.correlations.map((correlation) => {
      const noise = { size, correlation };
      const { coefficients, squares, root, logDeterminant } = solve(tail, columns, noise);
      const score = deviance(squares, freedom, noise, tail.start) + logDeterminant;
      const variance = noiseVariance(squares, freedom, noise);
      const variances = root.map((row) => variance * row.reduce((sum, entry) => sum + entry * entry, 0));
      return { noise, coefficients, variance, variances, score: Number.isFinite(score) ? score : Infinity };
    }),
  );
  const best = fits.reduce((a, b) => (b.score < a.score ? b : a));
  const weighted = fits.map((fit) => ({ ...fit, weight: Math.exp((best.score - fit.score) / 2) }));
  const kept = weighted.filter(({ weight }) => weight > 0);
  const total = kept.reduce((sum, { weight }) => sum + weight, 0);
  const widening = (j: number): number =>
    kept.reduce((sum, { weight, variances, coefficients }) => {
      const squaredError = variances[j] + (coefficients[j] - best.coefficients[j]) ** 2;
      return sum + (weight * squaredError) / (total * best.variances[j]);
    }, 0) || 1;
  const widest = Math.max(1, widening(0), widening(Math.min(2, columns.length)));
  return { noise: best.noise, allowance: student(freedom) ** 2 * best.variance * widest };
}

export function levelInterval(tail: Tail, { size }: Noise): { level: number; interval: [number, number] } {
  const { noise, allowance } = weighNoise(tail, [], { sizes: [size], correlations: tail.correlations });
  const { coefficients, root } = solve(tail, [], noise);
  const reach = root[0][0] * Math.sqrt(allowance);
  return { level: coefficients[0], interval: [coefficients[0] - reach, coefficients[0] + reach] };
}

export interface Region {
  best: Fitted;
  /** Curves on the edge of the 95% region. Any quantity's interval is its range over them. */
  edge: Decay[];
  /** The region reaches the family's least rate, where there is no floor, or its greatest. */
  openBelow: boolean;
  openAbove: boolean;
}

const PROFILE_POINTS = 8;
const BISECTIONS = 10;

/** The profile-likelihood region around a fit. It follows the valley, which bends too much for a standard error. */
export function confidenceRegion(tail: Tail, { decay }: Fitted): Region {
  const free = parametersOf(decay.family);
  const { noise, allowance } = weighNoise(tail, tangents(tail, decay, free), noiseModelsAround(tail, decay));
  const best = descend(tail, decay, noise);

  const { family, rate, scale } = best.decay;
  const limits = family.rates(best.decay.first, tail.bins[tail.bins.length - 1].t);
  const profile = (logRatio: number, near: Fitted): Fitted =>
    descend(tail, { ...near.decay, rate: rate * Math.exp(logRatio) }, noise, free.slice(1));
  const room = (fit: Fitted): number => best.squares + allowance - fit.squares;
  const error =
    (Math.hypot(...solve(tail, tangents(tail, best.decay, free), noise).root[2]) / scale) * allowance ** 0.5;
  const edge: Decay[] = [best.decay];
  const open = limits.map((limit) => {
    const farthest = Math.log(limit / rate);
    let [inside, outside, near] = [0, Number.NaN, best];
    for (let i = 0, reach = Math.sign(farthest) * Math.min(error || 1, 0.5); i < 4 * BISECTIONS; i++) {
      const bracketed = !Number.isNaN(outside);
      if (inside === farthest || (bracketed && Math.abs(outside - inside) < Math.abs(outside) / 2 ** BISECTIONS)) break;
      const trial = bracketed ? (inside + outside) / 2 : Math.abs(reach) < Math.abs(farthest) ? reach : farthest;
      const fit = profile(trial, near);
      if (room(fit) >= 0) [inside, near, reach] = [trial, fit, 2 * reach];
      else outside = trial;
    }
    edge.push(near.decay);
    near = best;
    for (let i = 0; i < PROFILE_POINTS; i++) {
      near = profile(inside * Math.sin((Math.PI * i) / (2 * PROFILE_POINTS)), near);
      if (room(near) > 0) edge.push(...ellipse(tail, near, room(near)));
    }
    return inside === farthest;
  });
  return { best, edge, openBelow: open[0], openAbove: open[1] };
}

/** At one rate, the curves whose floor and scale use up the `room` that is left. */
function ellipse(tail: Tail, { decay, noise }: Fitted, room: number): Decay[] {
  const { root } = solve(tail, tangents(tail, decay, parametersOf(decay.family).slice(1)), noise);
  const [floorError, scaleError] = root.map((row) => Math.hypot(...row));
  const correlation = root[0].reduce((sum, entry, k) => sum + entry * root[1][k], 0) / (floorError * scaleError);
  const angle = Math.acos(Math.max(-1, Math.min(1, correlation)));
  return Array.from({ length: 8 }, (_, i) => ({
    ...decay,
    floor: decay.floor + Math.sqrt(room) * floorError * Math.cos((Math.PI * i) / 4),
    scale: decay.scale + Math.sqrt(room) * scaleError * Math.cos((Math.PI * i) / 4 - angle),
  })).filter(({ floor, scale }) => Number.isFinite(floor + scale));
}
