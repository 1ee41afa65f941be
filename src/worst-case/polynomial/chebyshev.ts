import { fixedPoint, timesPowerOfTwo } from "../exact.js";

/**
 * On a quadratic, a fixed-step method multiplies the start's component along a curvature λ by a polynomial in λ. This is
 * one, in the Chebyshev basis of [μ, 1], with integer coefficients in units of 2^−bits. Products are cut to those units,
 * and `logError` is the base-2 logarithm of a bound, in units, on all that this has lost anywhere in the interval.
 */
export interface Polynomial {
  coefficients: bigint[];
  logError: number;
}

/** Adding this to a logarithm covers the rounding of the sums in it. */
const LOGARITHM_ERROR = 1e-9;

export function unitPolynomial(bits: number): Polynomial {
  return { coefficients: [1n << BigInt(bits)], logError: 0 };
}

/** Σ weights[i]·terms[i]. */
export function combination(weights: readonly number[], terms: readonly Polynomial[]): Polynomial {
  const used = [...weights.keys()].filter((i) => weights[i] !== 0);
  if (used.length === 1 && weights[used[0]] === 1) return terms[used[0]];
  const scale = fixedPoint();
  for (const i of used) scale.admit(weights[i]);
  const sums = new Array<bigint>(Math.max(1, ...used.map((i) => terms[i].coefficients.length))).fill(0n);
  for (const i of used) {
    const [weight, { coefficients }] = [scale.of(weights[i]), terms[i]];
    for (let k = 0; k < coefficients.length; k++) sums[k] += weight * coefficients[k];
  }
  const shift = BigInt(scale.bits);
  for (let k = 0; k < sums.length; k++) sums[k] >>= shift;
  const errors = [Math.log2(sums.length), ...used.map((i) => Math.log2(Math.abs(weights[i])) + terms[i].logError)];
  const largest = Math.max(...errors);
  const logError = largest + Math.log2(errors.reduce((sum, error) => sum + 2 ** (error - largest), 0));
  return { coefficients: sums, logError: logError + LOGARITHM_ERROR };
}

/** The polynomial times (λ − μ)/(1 − μ), which runs from 0 to 1, and is (1 + z)/2 for the Chebyshev variable z. */
function timesPlace({ coefficients, logError }: Polynomial): Polynomial {
  const at = (k: number): bigint => coefficients[k] ?? 0n;
  // z·T_0 = T_1, and z·T_k = (T_{k−1} + T_{k+1})/2.
  const product = Array.from(
    { length: coefficients.length + 1 },
    (_, k) => ((at(k) << 1n) + (k === 1 ? at(0) << 1n : at(k - 1)) + at(k + 1)) >> 2n,
  );
  return {
    coefficients: product,
    logError: logError + Math.log2(1 + product.length * 2 ** -logError) + LOGARITHM_ERROR,
  };
}

/** λ·p, which is the gradient at the point p. With `lessMu`, it is (λ − μ)·p. */
export function gradientAt(point: Polynomial, mu: number, lessMu = false): Polynomial {
  const placed = timesPlace(point);
  return combination([1, -mu, lessMu ? 0 : mu], [placed, placed, point]);
}

/** Past this product of the degree squared and the bits, the work would take minutes. Real proofs need under a fifth. */
const MOST_WORK = 5e10;

/**
 * The bits that leave a polynomial of this degree 60 good ones, if its error grows by 2^`logGrowth` as it is made. There
 * are none if that would be too much work.
 */
export function bitsFor(mu: number, degree: number, logGrowth: number): number | undefined {
  // Among polynomials that are 1 at λ = 0, Chebyshev's is the smallest on [μ, 1].
  const logDecay = degree * Math.log2((1 + Math.sqrt(mu)) / (1 - Math.sqrt(mu)));
  const bits = Math.ceil(80 + logGrowth + logDecay);
  return degree ** 2 * bits <= MOST_WORK ? bits : undefined;
}

/** A polynomial in doubles: to within `error` everywhere, it is 2^exponent times the one with these coefficients. */
export interface RoundedPolynomial {
  coefficients: Float64Array;
  exponent: number;
  error: number;
}

export function roundedPolynomial({ coefficients, logError }: Polynomial, bits: number): RoundedPolynomial {
  // This integer has as many bits as the largest coefficient.
  const largest = coefficients.reduce((bits, c) => bits | (c < 0n ? -c : c), 1n);
  const shift = Math.max(4 * largest.toString(16).length, Math.ceil(logError)) - 64;
  const by = BigInt(shift);
  return {
    coefficients: Float64Array.from(coefficients, (c) => Number(c >> by)),
    exponent: shift - bits,
    error: timesPowerOfTwo(1, Math.ceil(logError) - shift) + coefficients.length,
  };
}
