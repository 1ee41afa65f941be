import { regress } from "../math/regression.js";
import { type Bin, isotonic } from "./bins.js";
import { type Decay, EXPONENTIAL, type Family, LOGARITHMIC, POWER, SHIFTED_POWER, STRETCHED } from "./families.js";
import { descend, type Fitted, project, refine, residualsOf, solve, type Tail } from "./least-squares.js";
import { correlationsFor, deviance, likeliestNoise, type Noise, type NoiseModels, sizesFor } from "./noise.js";
import { possibleStarts, warmUpDeviances } from "./warm-up.js";

/** One account of the whole log: a warm-up, perhaps empty, then a law. */
export interface Account {
  /** "between" is slower than any exponential and faster than any power, and "slower" is slower than any power. */
  law: "power" | "linear" | "faster" | "between" | "slower" | "stalled" | "diverging";
  tail: Tail;
  /** The deviance, plus a price for each thing that was free. Less is better. */
  score: number;
  noise: Noise;
  fitted?: Fitted;
}

/**
 * Prices in deviance. Each is about the 99.9th percentile of what that freedom gains by chance: χ² with one degree of
 * freedom gives 10.8, and with two 13.8. The price of decaying at all is lower by the margin that a winner needs.
 */
const PRICE = { decay: 8, rise: 12, bend: 11, stretch: 16, warmUp: 9 };
/** The bends at which a stretched exponential is not just a power law, an exponential or a sudden drop. */
const BETWEEN = [0.15, 0.85];
const FASTER = [1.15, 5];

const least = <T>(items: T[], key: (item: T) => number): T => items.reduce((a, b) => (key(b) < key(a) ? b : a));

/** Rates to start from: a coarse grid, and the slope of the logarithm of the fall to come, which finds narrow valleys. */
function startingRates({ bins, start }: Tail, trend: number[], clock: (t: number) => number): number[] {
  const span = clock(bins[bins.length - 1].t);
  const rates = [0.5, 2, 6, 20, 100].map((folds) => folds / span);
  const points = bins.map(({ t }, i) => [t, trend[i] - trend[trend.length - 1]]).slice(start);
  const above = points.filter(([, fall]) => fall > 0);
  const early = above.filter(([, fall]) => fall >= Math.sqrt(above[0][1]) * Math.sqrt(above[above.length - 1][1]));
  if (early.length < 2) return rates;
  const columns = [early.map(() => 1), early.map(([t]) => clock(t))];
  const logs = early.map(([, fall]) => Math.log(fall));
  const rate = -regress(columns, logs).coefficients[1];
  return rate > 0 ? [rate, ...rates] : rates;
}

function fitFamily(tail: Tail, family: Family, trend: number[], noises: Noise[]): Fitted {
  const { t, spread } = tail.bins[tail.start];
  const first = t - spread;
  const bends = family.bends?.(first, tail.bins[tail.bins.length - 1].t).slice(2) ?? [1];
  const shapes = bends.flatMap((bend) =>
    startingRates(tail, trend, (t) => family.clock(t, first, bend)).map((rate) => ({ family, first, rate, bend })),
  );
  const fits = noises.map((noise) => {
    const trials = shapes.map((shape) => project(tail, shape, noise));
    return refine(tail, descend(tail, least(trials, (trial) => trial.squares).decay, noise));
  });
  return least(fits, (fit) => fit.deviance);
}

/** Fits a constant or, with `slope`, a straight line that must rise. */
function fitLine(tail: Tail, models: NoiseModels, slope: boolean): { noise: Noise; deviance: number } {
  const times = tail.bins.map(({ t }) => t);
  const columns = slope ? [times] : [];
  let noise = { size: models.sizes[0], correlation: models.correlations[0] };
  let solution = solve(tail, columns, noise);
  for (let round = 0; round < 2; round++) {
    const [level, rise = 0] = solution.coefficients;
    noise = likeliestNoise(residualsOf(tail, times, level, rise), models, tail.start, noise).noise;
    solution = solve(tail, columns, noise);
  }
  if (slope && !(solution.coefficients[1] > 0)) return { noise, deviance: Infinity };
  return { noise, deviance: deviance(solution.squares, times.length - tail.start, noise, tail.start) };
}

function lawOf({ family, bend }: Decay): Account["law"] | undefined {
  if (family === LOGARITHMIC) return "slower";
  if (family !== STRETCHED) return family === EXPONENTIAL ? "linear" : "power";
  const within = ([low, high]: number[]): boolean => low < bend && bend < high;
  return within(BETWEEN) ? "between" : within(FASTER) ? "faster" : undefined;
}

/** The best account of the log under each law, best first. */
export function compareLaws(bins: Bin[]): Account[] {
  const values = Float64Array.from(bins, (bin) => bin.value);
  const trend = isotonic(bins);
  const correlations = correlationsFor(bins);
  const sizes = sizesFor(bins, trend);
  const steady = { sizes: sizes.slice(0, 1), correlations };
  const plain = sizes.slice(0, 2).map((size) => ({ size, correlation: correlations[0] }));
  const warmUps = warmUpDeviances(bins);
  const tails = possibleStarts(bins).map((start) => ({ bins, values, start, correlations }));
  const before = ({ start }: Tail): number => (start > 0 ? warmUps[start] + PRICE.warmUp : 0);
  const lines = (tail: Tail): Account[] =>
    (["stalled", "diverging"] as const).map((law) => {
      const line = fitLine(tail, steady, law === "diverging");
      return {
        law,
        tail,
        noise: line.noise,
        score: before(tail) + line.deviance + (law === "diverging" ? PRICE.rise : 0),
      };
    });
  const curves = (tail: Tail, families: Family[]): Account[] =>
    families.flatMap((family) => {
      const fitted = fitFamily(tail, family, trend, tail.start > 0 ? plain.slice(-1) : plain);
      const law = lawOf(fitted.decay);
      const price = PRICE.decay + (family === STRETCHED ? PRICE.stretch : family.bends ? PRICE.bend : 0);
      return law ? [{ law, tail, noise: fitted.noise, fitted, score: before(tail) + fitted.deviance + price }] : [];
    });
  const simple = (tail: Tail): Account[] => [...lines(tail), ...curves(tail, [POWER, EXPONENTIAL])];
  const bent = (tail: Tail): Account[] => curves(tail, [SHIFTED_POWER, STRETCHED, LOGARITHMIC]);
  // Most logs have no warm-up, so the full search waits for a sign of one from every other start.
  const scouted = tails.filter((_, i) => i === 0 || (tails.length - i) % 2 === 1);
  const accounts = [...scouted.flatMap(simple), ...bent(tails[0])];
  const best = least(accounts, ({ score }) => score);
  const suspect = ({ tail, score }: Account): boolean => tail.start > 0 && score < best.score + PRICE.warmUp;
  if (accounts.some(suspect) || best.fitted?.decay.family.bends) {
    accounts.push(...tails.filter((tail) => !scouted.includes(tail)).flatMap(simple), ...tails.slice(1).flatMap(bent));
  }
  const ranked = accounts.filter(({ score }) => score < Infinity).sort((a, b) => a.score - b.score);
  return ranked.filter(({ law }, i) => ranked.findIndex((other) => other.law === law) === i);
}
