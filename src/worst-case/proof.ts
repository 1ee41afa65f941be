import { type Expression, OBJECTIVE, type Program, ZERO } from "../math/program.js";
import { fixedPoint, isPositiveSemidefinite, quotientRoundedUp } from "./exact.js";

/** A multiple of an expression, or of an inequality, which has a limit too. */
export type Summand = readonly [factor: number, expression: Expression & { limit?: readonly number[] }];

export interface ExactSum {
  /** The weight of each value, and the sum of the limits, all times 2^bits. */
  values: bigint[];
  limit: bigint;
  bits: number;
}

/**
 * Adds the summands in integer arithmetic, which gives ⟨Z, Gram matrix⟩ + z·values. If Z is positive semidefinite and
 * z ≥ 0, that is never negative. If not, the result is the flaw.
 */
export function nonNegativeSum(program: Program, summands: readonly Summand[]): ExactSum | { flaw: string } {
  const n = program.dimension;
  const [coefficient, formWeight, multiplier, weight] = [fixedPoint(), fixedPoint(), fixedPoint(), fixedPoint()];
  for (const form of program.vectors) {
    for (const term of form) {
      formWeight.admit(term.weight);
      for (const entry of term.row) coefficient.admit(entry);
    }
  }
  for (const [factor, { products, values, limit }] of summands) {
    multiplier.admit(factor);
    for (const [w] of products) weight.admit(w);
    for (const [w] of values) weight.admit(w);
    if (limit) for (const w of limit) weight.admit(w);
  }
  const zeros = (length: number): bigint[] => new Array<bigint>(length).fill(0n);
  const vectors = program.vectors.map((form) => {
    const vector = zeros(n);
    for (const { weight, row, offset } of form) {
      const factor = formWeight.of(weight);
      for (let k = 0; k < row.length; k++) vector[offset + k] += coefficient.times(row[k], factor);
    }
    return vector;
  });

  let limit = 0n;
  const z = zeros(program.valueCount);
  const partners: bigint[][] = [];
  for (const [factor, expression] of summands) {
    const y = multiplier.of(factor);
    if (expression.limit) for (const term of expression.limit) limit += weight.times(term, y);
    for (const [w, index] of expression.values) z[index] += weight.times(w, y);
    for (const [w, a, b, c, d] of expression.products) {
      const scale = weight.times(w, y);
      if (a !== ZERO) partners[a] ??= zeros(n);
      if (b !== ZERO) partners[b] ??= zeros(n);
      for (let k = 0; k < n; k++) {
        if (vectors[c][k] === vectors[d][k]) continue;
        const entry = scale * (d === ZERO ? vectors[c][k] : vectors[c][k] - vectors[d][k]);
        if (a !== ZERO) partners[a][k] += entry;
        if (b !== ZERO) partners[b][k] -= entry;
      }
    }
  }
  if (z.some((entry) => entry < 0n)) return { flaw: "its function values do not cancel" };
  // The lower triangle of 2Z.
  const Z = Array.from({ length: n }, (_, i) => zeros(i + 1));
  partners.forEach((partner, left) => {
    for (let i = 0; i < n; i++) {
      const entry = vectors[left][i];
      for (let k = 0; k < n && entry !== 0n; k++) {
        if (partner[k] !== 0n) Z[Math.max(i, k)][Math.min(i, k)] += entry * partner[k];
      }
    }
  });
  for (let i = 0; i < n; i++) Z[i][i] *= 2n;
  if (!isPositiveSemidefinite(Z)) return { flaw: "what its inequalities leave over is not a sum of squares" };
  return { values: z, limit, bits: multiplier.bits + weight.bits };
}

export type Proof = { bound: number } | { flaw: string };

/** The bound that multipliers prove. If their sum of the inequalities is never negative, the objective is at most limit/z₀. */
export function prove(program: Program, multipliers: Readonly<Record<string, number>>): Proof {
  const used = program.inequalities.filter(({ name }) => Object.hasOwn(multipliers, name));
  if (used.length < Object.keys(multipliers).length)
    return { flaw: "it uses an inequality that the class does not give" };
  if (used.some(({ name }) => !(multipliers[name] >= 0 && Number.isFinite(multipliers[name])))) {
    return { flaw: "a multiplier is negative" };
  }
  const sum = nonNegativeSum(
    program,
    used.map((inequality) => [multipliers[inequality.name], inequality]),
  );
  if ("flaw" in sum) return sum;
  if (sum.values[OBJECTIVE] <= 0n) return { flaw: "its inequalities do not bound the measure" };
  return { bound: sum.limit > 0n ? quotientRoundedUp(sum.limit, sum.values[OBJECTIVE]) : 0 };
}
