import { expect, test } from "vitest";
import { createRandom } from "../../src/math/random.js";
import { isPositiveSemidefinite } from "../../src/worst-case/exact.js";

/** The lower triangle of 2^bits·B·Bᵀ + shift·I. B has one column fewer than rows, so the least eigenvalue is `shift`. */
function shifted(n, bits, shift) {
  const random = createRandom(n);
  const B = Array.from({ length: n }, () => Array.from({ length: n - 1 }, () => BigInt(random.integer(-9, 9))));
  const product = (u, v) => u.reduce((sum, entry, k) => sum + entry * v[k], 0n);
  return B.map((u, i) => B.slice(0, i + 1).map((v, j) => (product(u, v) << bits) + (i === j ? shift : 0n)));
}

test.each([2, 7, 30])("a matrix of order %d is judged by an eigenvalue that a double cannot see", (n) => {
  expect(isPositiveSemidefinite(shifted(n, 60n, 1n))).toBe(true);
  for (const bits of [0n, 60n, 90n, 300n]) expect(isPositiveSemidefinite(shifted(n, bits, -1n))).toBe(false);
});
