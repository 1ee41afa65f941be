import { OBJECTIVE, type Program, ZERO } from "./program.js";
import { cholesky } from "./solver/dense.js";

/** Doubles as integers: each is its integer divided by 2^bits, exactly. */
interface FixedPoint {
  bits: number;
  of(value: number): bigint;
}

const view = new DataView(new ArrayBuffer(8));

/** The power of two that the last bit of a double stands for. */
function lastPlace(value: number): number {
  view.setFloat64(0, value);
  return Math.max(1, (view.getUint16(0) >> 4) & 0x7ff) - 1075;
}

/** value·2^exponent, in two halves so that the power itself never overflows. */
function timesPowerOfTwo(value: number, exponent: number): number {
  const half = exponent >> 1;
  return value * powerOfTwo(half) * powerOfTwo(exponent - half);
}

function powerOfTwo(exponent: number): number {
  view.setUint32(0, Math.max(0, Math.min(2047, exponent + 1023)) << 20);
  view.setUint32(4, 0);
  return view.getFloat64(0);
}

function fixedPoint(lists: Iterable<ArrayLike<number>>): FixedPoint {
  let bits = 0;
  for (const list of lists) {
    for (let i = 0; i < list.length; i++) if (!Number.isInteger(list[i])) bits = Math.max(bits, -lastPlace(list[i]));
  }
  return {
    bits,
    of(value) {
      if (value === 0) return 0n;
      const place = lastPlace(value);
      return BigInt(timesPowerOfTwo(value, -place)) << BigInt(bits + place);
    },
  };
}

function bitLength(value: bigint): number {
  return 4 * value.toString(16).length;
}

/** The least double, or nearly, that is at least numerator/denominator, for positive integers. */
function quotientRoundedUp(numerator: bigint, denominator: bigint): number {
  const shift = 46 - bitLength(numerator) + bitLength(denominator);
  // The quotient has from 42 to 50 bits, so it converts exactly.
  const quotient = Number((numerator << BigInt(shift)) / denominator + 2n);
  return Math.max(timesPowerOfTwo(quotient, -shift), 1e-300);
}

/** Shifts of the unit diagonal: large enough to cover the rounding of a Cholesky factor, yet under the margin. */
const SHIFTS = [2 ** -46, 2 ** -43, 2 ** -49, 2 ** -40];
const FACTOR_BITS = 62;

/**
 * Whether a symmetric integer matrix is provably positive semidefinite. Floating point only suggests R: the proof is
 * that Z − R·Rᵀ, computed exactly after scaling rows and columns by powers of two, is diagonally dominant.
 */
function isPositiveSemidefinite(matrix: bigint[][]): boolean {
  const used = matrix.flatMap((row, i) => (row.some((entry) => entry !== 0n) ? [i] : []));
  if (used.some((i) => matrix[i][i] <= 0n)) return false;
  const n = used.length;
  const halves = used.map((i) => matrix[i][i].toString(2).length >> 1);
  const top = Math.max(FACTOR_BITS, ...halves);
  const Z = used.map((i, r) =>
    used.slice(0, r + 1).map((j, c) => matrix[i][j] << BigInt(2 * top - halves[r] - halves[c])),
  );
  const excess = BigInt(2 * (top - FACTOR_BITS));
  const rounded = new Float64Array(n * n);
  for (let r = 0; r < n; r++) for (let c = 0; c <= r; c++) rounded[r * n + c] = Number(Z[r][c] >> excess);
  return SHIFTS.some((shift) => {
    const factor = rounded.slice();
    for (let r = 0; r < n; r++) factor[r * n + r] *= 1 - shift;
    if (!cholesky(factor, n)) return false;
    const R = Z.map((row, r) => row.map((_, c) => BigInt(Math.round(factor[r * n + c]))));
    const margins = new Array<bigint>(n).fill(0n);
    for (let r = 0; r < n; r++) {
      for (let c = 0; c <= r; c++) {
        let product = 0n;
        for (let k = 0; k <= c; k++) product += R[r][k] * R[c][k];
        const rest = Z[r][c] - (product << excess);
        if (c === r) margins[r] += rest;
        else {
          const size = rest < 0n ? -rest : rest;
          margins[r] -= size;
          margins[c] -= size;
        }
      }
    }
    return margins.every((margin) => margin >= 0n);
  });
}

export type Proof = { bound: number } | { flaw: string };

/**
 * The bound that multipliers prove, in integer arithmetic. Their weighted sum of the inequalities reads
 * ⟨Z, Gram matrix⟩ + z·values ≤ limit. If Z is positive semidefinite and z ≥ 0, the objective is at most limit/z₀.
 */
export function prove(program: Program, multipliers: Readonly<Record<string, number>>): Proof {
  const n = program.dimension;
  const used = program.inequalities.filter(({ name }) => Object.hasOwn(multipliers, name));
  if (used.length < Object.keys(multipliers).length)
    return { flaw: "it uses an inequality that the class does not give" };
  if (used.some(({ name }) => !(multipliers[name] >= 0 && Number.isFinite(multipliers[name])))) {
    return { flaw: "a multiplier is negative" };
  }
  const terms = program.vectors.flat();
  const coefficient = fixedPoint(terms.map(({ row }) => row));
  const formWeight = fixedPoint([terms.map(({ weight }) => weight)]);
  const multiplier = fixedPoint([Object.values(multipliers)]);
  const weight = fixedPoint(used.map((row) => [...row.limit, ...[...row.products, ...row.values].map(([w]) => w)]));
  const zeros = (length: number): bigint[] => new Array<bigint>(length).fill(0n);
  const vectors = program.vectors.map((form) => {
    const vector = zeros(n);
    for (const term of form) {
      const factor = formWeight.of(term.weight);
      for (const [k, entry] of term.row.entries()) vector[term.offset + k] += factor * coefficient.of(entry);
    }
    return vector;
  });

  let limit = 0n;
  const z = zeros(program.valueCount);
  const partners = new Map<number, bigint[]>();
  for (const inequality of used) {
    const y = multiplier.of(multipliers[inequality.name]);
    for (const term of inequality.limit) limit += y * weight.of(term);
    for (const [w, index] of inequality.values) z[index] += y * weight.of(w);
    for (const [w, a, b, c, d] of inequality.products) {
      for (const [left, factor] of [
        [a, y * weight.of(w)],
        [b, -y * weight.of(w)],
      ] as const) {
        if (left === ZERO) continue;
        const partner = partners.get(left) ?? zeros(n);
        partners.set(left, partner);
        for (let k = 0; k < n; k++)
          if (vectors[c][k] !== vectors[d][k]) partner[k] += factor * (vectors[c][k] - vectors[d][k]);
      }
    }
  }
  if (z[OBJECTIVE] <= 0n) return { flaw: "its inequalities do not bound the measure" };
  if (z.some((entry) => entry < 0n)) return { flaw: "its function values do not cancel" };
  const half = Array.from({ length: n }, () => zeros(n));
  for (const [left, partner] of partners) {
    for (const [i, entry] of vectors[left].entries()) {
      if (entry !== 0n) for (let k = 0; k < n; k++) half[i][k] += entry * partner[k];
    }
  }
  if (!isPositiveSemidefinite(half.map((row, i) => row.map((entry, k) => entry + half[k][i])))) {
    return { flaw: "what its inequalities leave over is not a sum of squares" };
  }
  return { bound: limit > 0n ? quotientRoundedUp(limit, z[OBJECTIVE]) : 0 };
}
