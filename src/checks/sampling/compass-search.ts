import { type GeneratedSpec, RANGES, type TermSpec } from "../../problems/spec.js";
import type { ClaimTrial } from "./trial.js";

/** One number of a trial that a search may turn, on a scale where 1 is a large change. */
export interface SearchCoordinate {
  get(trial: ClaimTrial): number;
  set(trial: ClaimTrial, value: number): ClaimTrial;
  range: readonly [number, number];
}

type Generated = ClaimTrial<GeneratedSpec>;

function logCoordinate(
  [min, max]: readonly [number, number],
  get: (problem: GeneratedSpec) => number,
  set: (problem: GeneratedSpec, value: number) => Partial<GeneratedSpec>,
): SearchCoordinate {
  return {
    range: [Math.log(min), Math.log(max)],
    get: (trial) => Math.log(Math.max(min, get((trial as Generated).problem))),
    set(trial, value) {
      const { problem } = trial as Generated;
      return { ...trial, problem: { ...problem, ...set(problem, Math.min(max, Math.exp(value))) } };
    },
  };
}

export function sizeCoordinate(key: "scale" | "radius" | "kappa"): SearchCoordinate {
  return logCoordinate(
    RANGES[key],
    (problem) => problem[key],
    (_, value) => ({ [key]: value }),
  );
}

export function termCoordinate(key: keyof TermSpec & keyof typeof RANGES, index = 0): SearchCoordinate {
  return logCoordinate(
    RANGES[key],
    ({ terms }) => terms[index][key],
    ({ terms }, value) => ({ terms: terms.with(index, { ...terms[index], [key]: value }) }),
  );
}

export const pressureCoordinate: SearchCoordinate = logCoordinate(
  RANGES.pressure,
  ({ regularizer }) => regularizer?.pressure ?? 0,
  ({ regularizer }, pressure) => ({ regularizer: regularizer && { ...regularizer, pressure } }),
);

/** A range of hyperparameters, or of tilts, is this many large changes long. */
const SPAN = 4;

const tiltCoordinate: SearchCoordinate = {
  range: [-SPAN, SPAN],
  get: (trial) => SPAN * (trial as Generated).problem.tilt,
  set: (trial, value) => ({ ...trial, problem: { ...(trial as Generated).problem, tilt: value / SPAN } }),
};

export function positionCoordinate(key: string): SearchCoordinate {
  return {
    range: [0, SPAN],
    get: ({ positions }) => SPAN * (positions[key] ?? 0.5),
    set: (trial, value) => ({ ...trial, positions: { ...trial.positions, [key]: value / SPAN } }),
  };
}

/** The coordinates that change the shape of a trial's problem. */
export function shapeCoordinates({ problem }: ClaimTrial): SearchCoordinate[] {
  if (problem.kind !== "generated") return [];
  const wide = problem.dimension > 1;
  return [
    ...problem.terms.flatMap(({ family }, index) => [
      termCoordinate("strength", index),
      ...(["quadratic", "norm", "absolute"].includes(family) ? [] : [termCoordinate("width", index)]),
      ...(wide ? [termCoordinate("spread", index)] : []),
    ]),
    ...(wide ? [tiltCoordinate] : []),
    ...(problem.regularizer ? [pressureCoordinate] : []),
  ];
}

export interface Scored {
  trial: ClaimTrial;
  score: number;
}

/** Turning a coordinate by less than this moves a smooth maximum by less than 1e-6. */
const FINEST_STRIDE = 1e-3;
/** A gain below this is rounding, as when the score does not depend on the coordinate at all. */
const LEAST_GAIN = 1e-7;

/** Compass search: each coordinate's stride doubles after a gain, and otherwise reverses, shrinking every second time. */
export function compassSearch(
  start: ClaimTrial,
  coordinates: readonly SearchCoordinate[],
  score: (trial: ClaimTrial) => number,
  tries: number,
  stride = 1,
): Scored {
  let best = { trial: start, score: score(start) };
  const strides = coordinates.map(() => ({ size: stride, missed: false }));
  for (let left = tries - 1; left > 0 && strides.some(({ size }) => Math.abs(size) >= FINEST_STRIDE); ) {
    for (const [index, coordinate] of coordinates.entries()) {
      const state = strides[index];
      if (left <= 0 || best.score === Number.POSITIVE_INFINITY) return best;
      if (Math.abs(state.size) < FINEST_STRIDE) continue;
      const from = coordinate.get(best.trial);
      const to = Math.min(coordinate.range[1], Math.max(coordinate.range[0], from + state.size));
      let gained = false;
      if (Math.abs(to - from) > Number.EPSILON ** 0.5) {
        const trial = coordinate.set(best.trial, to);
        const value = score(trial);
        left--;
        gained = value > best.score * (1 + LEAST_GAIN);
        if (gained) best = { trial, score: value };
      }
      if (gained) state.size *= state.missed ? 1 : 2;
      else state.size *= state.missed ? -1 / 3 : -1;
      state.missed = !gained && !state.missed;
    }
  }
  return best;
}
