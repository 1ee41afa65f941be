import type { Oracle } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import type { Random } from "../../math/random.js";
import { addScaled, dot, freshVector, type Vector } from "../../math/vector.js";
import { type Objective, oracleOf, type Problem } from "../problem.js";
import { addNoise } from "./noise.js";
import type { NoiseLaw } from "./spec.js";

/** A member of a `stochastic-` or `finite-sum-` class. Its own `value` and `gradient` are exact. */
export interface RandomProblem extends Problem {
  /** What a method sees. A finite sum draws its batches with replacement, unless told to `reshuffle`. */
  oracle(random: Random, reshuffle?: boolean): Oracle;
}

/** The mean of the terms with these indices. */
export type Batch = (indices: readonly number[]) => Objective;

type Started = Objective & Pick<Problem, "x0">;

const MAX_BATCH = 1_000_000;
/** The mean of more draws than this is drawn as one Gaussian of the same variance. */
const LARGEST_SUMMED_BATCH = 64;

function requireBatchSize(size: number): void {
  if (Number.isInteger(size) && size >= 1 && size <= MAX_BATCH) return;
  throw new InputError(`a batch size must be a whole number from 1 to ${MAX_BATCH}, but is ${size}.`);
}

/** f(x) + ⟨tilt, x − x₀⟩, whose gradient is off by `tilt` everywhere. */
export function tilted(problem: Started, tilt: Vector): Objective {
  return {
    value: (x) => problem.value(x) + dot(tilt, x) - dot(tilt, problem.x0),
    gradient(x, out) {
      problem.gradient(x, out);
      addScaled(out, 1, tilt);
    },
  };
}

function seenThrough({ value, gradient }: Objective, random: Random): Oracle {
  const oracle = oracleOf({ value, gradient }, 0);
  oracle.random = random.uniform;
  return oracle;
}

/** Every call sees fresh noise with E‖g − ∇f‖² = σ², and `sample` holds one batch's noise fixed. */
export function noisyOracle(problem: Started, law: NoiseLaw, sigma: number, random: Random): Oracle {
  const { length } = problem.x0;
  const deviation = sigma / Math.sqrt(length);
  const sample = (size = 1): Oracle => {
    requireBatchSize(size);
    const tilt = freshVector(length);
    if (size > LARGEST_SUMMED_BATCH) addNoise(tilt, "gaussian", deviation / Math.sqrt(size), random);
    else for (let k = 0; k < size; k++) addNoise(tilt, law, deviation / size, random);
    return seenThrough(tilted(problem, tilt), random);
  };
  return {
    ...oracleOf(problem, 0),
    value: (x) => sample().value(x),
    gradient: (x) => sample().gradient(x),
    random: random.uniform,
    sample,
  };
}

/** Each epoch is a fresh permutation, cut into batches; its last batch may be short. */
function reshuffler(count: number, random: Random): (size: number) => number[] {
  const order = Array.from({ length: count }, (_, i) => i);
  let used = 0;
  return (size) => {
    const from = used % count;
    for (used = from; used < Math.min(count, from + size); used++) {
      const pick = random.integer(used, count - 1);
      [order[used], order[pick]] = [order[pick], order[used]];
    }
    return order.slice(from, used);
  };
}

/** `value` and `gradient` are those of the whole sum. */
export function finiteSumOracle(problem: Problem, batch: Batch, random: Random, reshuffle = false): Oracle {
  const count = problem.constants.terms as number;
  const withReplacement = (size: number): number[] => {
    const indices: number[] = [];
    while (indices.length < size) indices.push(random.integer(0, count - 1));
    return indices;
  };
  const draw = reshuffle ? reshuffler(count, random) : withReplacement;
  return {
    ...oracleOf(problem, 0),
    random: random.uniform,
    sample(size = 1) {
      requireBatchSize(size);
      return seenThrough(batch(draw(size)), random);
    },
    term(index) {
      if (Number.isInteger(index) && index >= 0 && index < count) return seenThrough(batch([index]), random);
      throw new InputError(`the terms are numbered from 0 to ${count - 1}, so there is no term ${index}.`);
    },
  };
}
