const thetas = [1];

/** No horizon is longer, and the table must not grow without limit on a formula's say-so. */
const LARGEST_INDEX = 2 ** 24;

/** Nesterov's sequence: θ₀ = 1, θ_{t+1} = (1 + √(1 + 4θ_t²))/2. Going backwards gives θ₋₁ = 0. */
export function theta(t: number): number {
  if (t === -1) return 0;
  if (!Number.isInteger(t) || t < 0 || t > LARGEST_INDEX) return Number.NaN;
  while (thetas.length <= t) thetas.push((1 + Math.sqrt(1 + 4 * thetas[thetas.length - 1] ** 2)) / 2);
  return thetas[t];
}
