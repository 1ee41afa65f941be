/** The curves floor + scale·exp(−rate·clock(t)). The clock starts at 0, and may have one parameter, its `bend`. */
export interface Family {
  clock(t: number, first: number, bend: number): number;
  /** The least and greatest rate, for a log that runs from t = `first` to `last`. */
  rates(first: number, last: number): [number, number];
  /** For a clock that bends: the least and greatest bend, then some to start from. */
  bends?(first: number, last: number): [number, number, ...number[]];
}

/** The family t^−rate. Below its least rate, a curve cannot be told from −log t, which has no floor. */
export const POWER: Family = {
  clock: (t, first) => Math.log(t / first),
  rates: () => [0.01, 20],
};

/** The family (t − origin)^−rate, whose bend is first − origin. A steep curve with a far origin is nearly exponential. */
export const SHIFTED_POWER: Family = {
  clock: (t, first, bend) => Math.log1p((t - first) / bend),
  rates: () => [0.01, 6],
  bends: (first, last) => [first / 1000, last, first / 4, first + (last - first) / 30],
};

/** The family exp(−rate·t). Below its least rate, a curve is a straight line. */
export const EXPONENTIAL: Family = {
  clock: (t, first) => t - first,
  rates: (first, last) => [0.02 / (last - first), 1e4 / (last - first) + 10 / first],
};

/** exp(−rate·t^bend/bend): a power law as the bend nears 0, an exponential at 1, and faster than that above 1. */
export const STRETCHED: Family = {
  clock: (t, first, bend) => ((t / first) ** bend - 1) / bend,
  rates: () => [1e-30, 1e3],
  bends: () => [0.05, 6, 0.5, 2],
};

/** The family (1 + log(t/first)/bend)^(−rate·bend), such as 1/log t. It looks like a power law whose exponent drifts towards 0. */
export const LOGARITHMIC: Family = {
  clock: (t, first, bend) => bend * Math.log1p(Math.log(t / first) / bend),
  rates: () => [0.01, 20],
  bends: () => [0.1, 100, 1, 5],
};

/** One member of a family. */
export interface Decay {
  family: Family;
  first: number;
  rate: number;
  bend: number;
  floor: number;
  scale: number;
}

export function valueAt({ family, first, rate, bend, floor, scale }: Decay, t: number): number {
  return floor + scale * Math.exp(-rate * family.clock(t, first, bend));
}

/** The t at which a power law or an exponential comes down to `target`: infinite if that is not above its floor. */
export function timeToReach({ family, first, rate, bend, floor, scale }: Decay, target: number): number {
  if (target <= floor || scale <= 0) return Infinity;
  const clock = Math.log(scale / (target - floor)) / rate;
  return first + (family === EXPONENTIAL ? clock : (family === POWER ? first : bend) * Math.expm1(clock));
}
