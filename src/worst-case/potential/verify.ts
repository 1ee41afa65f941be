import { quotientRoundedUp } from "../exact.js";
import { nonNegativeSum, type Summand } from "../proof.js";
import { Unprovable } from "../unprovable.js";
import type { Chain } from "./chain.js";
import type { Link, Links } from "./links.js";

/** Multiplying by this covers the rounding of one floating-point operation. */
const ROUNDED_UP = 1 + 2 ** -51;

/** Powers of two up to this one, and their reciprocals, are far from overflow and underflow. */
const SAFE_EXPONENT = 900;
/** Adding this covers the rounding of a few logarithms, which may be as large as 1e5. */
const LOGARITHM_ERROR = 1e-10;

/**
 * Checks in integer arithmetic that the weighted `after` is at most the weighted `before` plus a constant, and returns
 * that constant, rounded up. Throws `Unprovable` if not.
 */
export function verifyLink(
  link: Link,
  before: readonly number[],
  after: readonly number[],
  multipliers: readonly number[],
  where: string,
): number {
  const { program } = link;
  const fail = (flaw: string): never => {
    throw new Unprovable(`${where}, ${flaw}`);
  };
  const fits = before.length === link.before.length && after.length === link.after.length;
  if (!fits || multipliers.length !== program.inequalities.length) fail("it does not have one weight for each term");
  if (multipliers.some((multiplier) => !(multiplier >= 0))) fail("a multiplier is negative");
  const summands = [
    ...multipliers.map((multiplier, k): Summand => [multiplier, program.inequalities[k]]),
    ...before.map((weight, k): Summand => [weight, link.before[k]]),
    ...after.map((weight, k): Summand => [-weight, link.after[k]]),
  ];
  if (!summands.every(([factor]) => Number.isFinite(factor))) fail("a weight is not finite");
  const sum = nonNegativeSum(program, summands);
  if ("flaw" in sum) return fail(sum.flaw);
  return sum.limit > 0n ? quotientRoundedUp(sum.limit, 1n << BigInt(sum.bits)) : 0;
}

/** Each weight times 2^exponent, which must be exact. */
function shifted(weights: readonly number[], exponent: number, where: string): number[] {
  const power = 2 ** exponent;
  if (weights.some((weight) => (weight * power) / power !== weight))
    throw new Unprovable(`${where}, a weight is out of range`);
  return weights.map((weight) => weight * power);
}

/**
 * The base-2 logarithm of the bound that a chain proves at each step from 0, or infinity where it proves none. It is
 * found without the solver, and throws `Unprovable` at the first link that does not hold.
 */
export function verifyChain(links: Links, chain: Chain, steps: number): number[] {
  if (chain.length + links.lead !== steps + 1) throw new Unprovable("it needs one potential for each step");
  // V_t ≤ budget.
  let budget = 0;
  const spent = (constant: number, exponent: number): number => {
    if (constant === 0) return budget;
    if (Math.abs(exponent) > SAFE_EXPONENT) throw new Unprovable("a constant is out of range");
    return (budget + Math.max(constant * 2 ** exponent, 2 ** -SAFE_EXPONENT)) * ROUNDED_UP;
  };
  const logBounds = chain.map(({ weights, exponent, multipliers, measure }, t) => {
    const where = `at step ${t}`;
    const earlier = chain[t - 1] ?? { weights: [], exponent };
    const link = t === 0 ? links.start() : links.step(t - 1);
    const after = shifted(weights, exponent - earlier.exponent, where);
    budget = spent(verifyLink(link, earlier.weights, after, multipliers, where), earlier.exponent);
    if (!measure || !(measure.weight > 0)) return Number.POSITIVE_INFINITY;
    const constant = verifyLink(links.measure(t), weights, [measure.weight], measure.multipliers, where);
    const divisor = exponent + Math.log2(measure.weight) + Math.log2(links.measureFactor(t));
    return Math.log2(spent(constant, exponent)) - divisor + LOGARITHM_ERROR;
  });
  if (links.lead > 0) logBounds.unshift(Number.POSITIVE_INFINITY);
  return logBounds;
}
