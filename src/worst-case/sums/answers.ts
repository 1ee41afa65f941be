import { isNearRow, largestEntry, mixRows, type Row, unitRow } from "../../math/rows.js";
import type { Call } from "../../problems/parts/oracles.js";
import type { Sample } from "../../problems/parts/part-class.js";
import { type Quadratic, square } from "./quadratic.js";
import type { Samples } from "./samples.js";

/**
 * With noise, each inner product stands for its expectation, in which the inequalities still hold. Noise has mean zero
 * given all that came before, so it is orthogonal to every earlier vector.
 */
function noiseOf(samples: Samples, term: number, g: Row, batch: number): Row {
  const { sigma, G } = samples.constants[term];
  const noise = samples.fresh();
  const fact = (products: Quadratic["products"], limit: number): void => {
    samples.facts.push({ products, values: [], constant: -limit });
  };
  for (let k = 1; k < noise.length - 1; k++) {
    // x* and the tilts are optional, and a fact about one would keep it in the program.
    const isTilt = samples.tilts.some((tilt) => tilt[k]);
    if (!isTilt) samples.orthogonal(noise, unitRow(k));
  }
  fact([square(batch, noise)], sigma ** 2);
  if (G) fact([square(batch, noise), square(1, g)], G ** 2);
  return noise;
}

/** An ε-subgradient at a point is a subgradient at another, whose plane is at most ε below the function at the first. */
function nearby(samples: Samples, term: number, point: Row): Sample {
  const offset = samples.fresh();
  samples.errors.push(offset);
  const other = mixRows(1, point, 1, offset);
  const sample = samples.explicit(term, samples.centred(other), 0);
  const { unit } = samples.setting;
  const drop = samples.mixScalars(1 / unit, samples.value(term, point), -1 / unit, samples.value(term, other));
  const depth = samples.mixScalars(1, drop, 1 / unit, samples.inner(samples.whole(term, sample), offset));
  samples.facts.push({ ...depth, constant: -samples.constants[term].subgradientError });
  return sample;
}

/** At the minimiser, the weighted answers of the terms and the gradient of the square add up to the linear term. */
function minimize(samples: Samples, weights: readonly number[], linear: Row): Row {
  const { terms, unit } = samples.setting;
  const x = samples.fresh();
  const point = mixRows(1, samples.solution, 1, x);
  const [last, ...others] = [...terms.keys()].filter((term) => weights[term] > 0).reverse();
  let rest = mixRows(1, linear, -weights[terms.length], point);
  for (const term of others) rest = mixRows(1, rest, -weights[term], samples.whole(term, samples.explicit(term, x, 0)));
  samples.see(last, x, mixRows(1 / (weights[last] * unit), rest, -1, samples.tilts[last]));
  return point;
}

/** The gradient at the result of a search is orthogonal to its directions, and so to each move along them (Drori and Taylor 2020). */
function minimizeAlong(samples: Samples, [from, ...directions]: Row[]): Row {
  const x = samples.fresh();
  const sample = samples.explicit(0, x, 0);
  const { g = [] } = sample;
  samples.binding.add(sample);
  samples.searches.push({ index: x.length - 1, move: mixRows(1, x, -1, samples.centred(from)), directions });
  const isSpanned = (other: Row): boolean => directions.some((direction) => isNearRow(direction, other, 0));
  const moves = samples.searches.filter((search) => search.directions.every(isSpanned)).map(({ move }) => move);
  for (const direction of [...moves, ...directions])
    samples.orthogonal(g, direction, 1 / (largestEntry(direction) || 1));
  return mixRows(1, samples.solution, 1, x);
}

/** Answers a call of the code with new unknowns, and keeps what its oracle promises of them. */
export function answerCall(
  samples: Samples,
  { oracle, term, at, step = 1, name, batch, block, weights = [] }: Call<Row>,
): Row {
  const { unit, terms } = samples.setting;
  const { relativeError = 0, absoluteError = 0, subgradientError = 0, proxError = 0 } = samples.constants[term];
  if (oracle === "start") {
    const x = samples.fresh(true);
    const compact = terms.findIndex(({ constants }) => constants.D);
    if (name === "x" && compact >= 0) samples.see(compact, x);
    samples.starts.push(x);
    return mixRows(1, samples.solution, 1, x);
  }
  if (oracle === "resolvent") return samples.resolvent(term, at[0], step, proxError, 0);
  if (oracle === "linearMinimizer") {
    const x = samples.fresh();
    samples.see(term, x, mixRows(-1 / (largestEntry(at[0]) || 1), at[0], -1, samples.tilts[term]));
    return mixRows(1, samples.solution, 1, x);
  }
  if (oracle === "minimizeAlong") return minimizeAlong(samples, at);
  if (oracle === "minimize") return minimize(samples, weights, at[0]);
  const sample =
    subgradientError > 0 ? nearby(samples, term, at[0]) : samples.explicit(term, samples.centred(at[0]), 0);
  if (block !== undefined) return mixRows(unit, samples.split(term, sample)[block]);
  let g = samples.whole(term, sample);
  if (relativeError > 0 || absoluteError > 0) {
    const error = samples.fresh();
    samples.errors.push(error);
    const products = [square(1, error), square(-((relativeError / unit) ** 2), g)];
    samples.facts.push({ products, values: [], constant: -(absoluteError ** 2) });
    g = mixRows(1, g, unit, error);
  }
  if (batch) g = mixRows(1, g, unit, noiseOf(samples, term, mixRows(1 / unit, g), batch));
  return terms[term].class.kind === "map" ? mixRows(1, at[0], -1, g) : g;
}
