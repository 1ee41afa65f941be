import { isAtLastIterate } from "../../contract/claim.js";
import { scaled } from "../../math/program.js";
import { findPositive, maximize } from "../banded/maximize.js";
import { BandedProgram, CONSTANT, packedIndex, packedLength } from "../banded/program.js";
import { repeated } from "../system/settle.js";
import { usesOnlyThePast } from "../system/system.js";
import { Unprovable } from "../unprovable.js";
import { addTerms, constrain, type RoundedLink, rounded, UNIT_SIZES } from "./constrain.js";
import { type Link, measureFactor, measureLink, startLink, stepLink } from "./links.js";
import { verifyLink } from "./verify.js";
import type { Layout } from "./window.js";

/**
 * One potential V for every step of a system whose last step repeats for ever (Taylor, Van Scoy and Lessard 2018). With s
 * the length of the system, V_{t+1} ≤ factor·V_t and the metric is at most V_t, for each t from s on.
 */
export interface Stationary {
  factor: number;
  weights: number[];
  /** The multipliers of those two inequalities. */
  decrease: number[];
  measure: number[];
  /** The multipliers that bound the metric at x_1 … x_{s−1}, and then V_s, by the start. */
  starts: number[][];
}

/** The layout with enough repeats of its last step for every window, and the step from which they are all alike. */
export function unrolled(layout: Layout): { layout: Layout; settled: number } {
  const settled = layout.system.length;
  const system = repeated(layout.system, settled + layout.memory + 2);
  if (!usesOnlyThePast(system) || layout.system[settled - 1].calls.length === 0 || layout.lead > 0) {
    throw new Unprovable("its last step cannot be repeated");
  }
  return { layout: { ...layout, system }, settled };
}

function startLinks(layout: Layout, settled: number): Link[] {
  return Array.from({ length: settled }, (_, k) => startLink(layout, k + 1, k + 1 < settled ? "metric" : "potential"));
}

type Decay = Omit<Stationary, "starts">;

/** Maximises a margin by which the decrease holds, since plain feasibility loses digits as the factor nears the best. */
function decayBy(factor: number, step: RoundedLink, measured: RoundedLink): Decay | undefined {
  const banded = new BandedProgram();
  const weights = step.before.map(() => banded.newVariable());
  const measure = constrain(banded, measured, UNIT_SIZES);
  addTerms(measure.constraint, measured.before, weights, 1);
  addTerms(measure.constraint, measured.after, [CONSTANT], -1);
  const decrease = constrain(banded, step, UNIT_SIZES);
  addTerms(decrease.constraint, step.before, weights, factor);
  addTerms(decrease.constraint, step.after, weights, -1);
  const margin = banded.newVariable(1);
  for (let p = 0; p < step.order; p++) decrease.constraint.add(margin, packedIndex(p, p), -1);
  for (let k = 0; k < step.valueCount; k++) decrease.constraint.add(margin, packedLength(step.order) + k, -1);
  for (const { constraint } of [measure, decrease]) banded.require(constraint);
  const y = findPositive(banded);
  const valuesOf = (indices: number[]): number[] => indices.map((index) => y?.[index] as number);
  return (
    y && {
      factor,
      weights: valuesOf(weights),
      decrease: valuesOf(decrease.multipliers),
      measure: valuesOf(measure.multipliers),
    }
  );
}

/** The constant in front of the rate is found to this relative accuracy. */
const CONSTANT_ACCURACY = 1e-3;

function boundByStart(link: Link, weights: readonly number[]): number[] | undefined {
  const banded = new BandedProgram();
  const terms = rounded(link);
  const { constraint, multipliers } = constrain(banded, terms, UNIT_SIZES);
  // The weights can be large, and the solver starts from numbers near 1.
  const size = 2 ** Math.ceil(Math.log2(Math.max(...weights.map(Math.abs))));
  for (const [k, cells] of terms.after.entries()) constraint.addAll(CONSTANT, cells, -weights[k] / size);
  for (const [k, limit] of terms.limits.entries()) banded.objective[multipliers[k]] = -limit;
  banded.require(constraint);
  const y = maximize(banded, { accuracy: CONSTANT_ACCURACY });
  return y && multipliers.map((index) => size * y[index]);
}

/** The bisection ends within this of the best factor, and within this share of its distance from 1. */
const FACTOR_ACCURACY = { absolute: 2e-6, relative: 1e-3 };
/** A factor nearer to 1 than this is lost in the solver's rounding. */
const SLOWEST_FACTOR = 1 - 1e-9;

/**
 * A verified potential with the given factor or, with none given, with the lowest below 1 that can be found. `constant`
 * is the K of metric(x_t) ≤ K·factor^t, for t ≥ 1.
 */
export function findStationary(given: Layout, factor?: number): (Stationary & { constant: number }) | undefined {
  const { layout, settled } = unrolled(given);
  const [step, measured] = [stepLink(layout, settled), measureLink(layout, settled)].map(rounded);
  const found: Decay[] = [];
  const succeeds = (tried: number): boolean => {
    const decay = decayBy(tried, step, measured);
    if (decay) found.unshift(decay);
    return decay !== undefined;
  };
  if (factor !== undefined) succeeds(factor);
  else {
    let [low, high] = [0, 1];
    const { absolute, relative } = FACTOR_ACCURACY;
    while (low < SLOWEST_FACTOR && high - low > Math.min(absolute * Math.sqrt(high), relative * (1 - low))) {
      const middle = (low + high) / 2;
      if (succeeds(middle)) high = middle;
      else low = middle;
    }
  }
  const links = found.length > 0 ? startLinks(layout, settled) : [];
  for (const decay of found) {
    const starts = links.map((link, k) => boundByStart(link, k + 1 < settled ? [1] : decay.weights) ?? []);
    try {
      return { ...decay, starts, constant: verifyStationary(given, { ...decay, starts }) };
    } catch (error) {
      // The next potential has a slightly larger factor, and so more margin.
      if (!(error instanceof Unprovable)) throw error;
    }
  }
  return undefined;
}

/** Multiplying by this covers the rounding of the few operations that give the constant. */
const ROUNDED_UP = 1 + 1e-14;

/** The K of metric(x_t) ≤ K·factor^t that a potential proves, found without the solver. Throws `Unprovable` if none. */
export function verifyStationary(given: Layout, { factor, weights, decrease, measure, starts }: Stationary): number {
  const { layout, settled } = unrolled(given);
  if (!isAtLastIterate(layout.question)) throw new Unprovable("one potential covers only the last iterate");
  const step = stepLink(layout, settled);
  const shrunk = { ...step, before: step.before.map((term) => scaled(factor, term)) };
  const constants = [
    verifyLink(shrunk, weights, weights, decrease, "in its decrease"),
    verifyLink(measureLink(layout, settled), weights, [1], measure, "in its bound on the measure"),
  ];
  if (constants.some((constant) => constant > 0)) throw new Unprovable("its potential rises by a constant");
  const bounds = startLinks(layout, settled).map(
    (link, k) =>
      verifyLink(link, [], k + 1 < settled ? [1] : weights, starts[k] ?? [], "at its start") / factor ** (k + 1),
  );
  return (Math.max(...bounds) / measureFactor(layout, settled)) * ROUNDED_UP;
}
