export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** Each value is divided before it is added, so that huge ones do not overflow. The mean of no values is NaN. */
export function mean(values: ArrayLike<number>): number {
  let total = values.length > 0 ? 0 : Number.NaN;
  for (let i = 0; i < values.length; i++) total += values[i] / values.length;
  return total;
}

/** Of an even number of values, the median is taken to be the lower of the middle two. */
export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];
}
