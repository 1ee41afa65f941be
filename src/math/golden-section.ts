const GOLDEN = (3 - Math.sqrt(5)) / 2;

/**
 * Raises the value of `start`, which is `at(centre)`, within `reach` of the centre. A value is flat at its peak, so 25
 * sections leave an error of under 1e-9.
 */
export function refinePeak<T extends { value: number }>(
  at: (x: number) => T,
  start: T,
  centre: number,
  reach: number,
  sections: number,
): T {
  let [best, middle, far, near] = [start, centre, centre + reach, centre - reach];
  for (let section = 0; section < sections; section++) {
    const next = middle + GOLDEN * (far - middle);
    const found = at(next);
    if (found.value > best.value) [best, near, middle] = [found, middle, next];
    else far = next;
    if (Math.abs(near - middle) > Math.abs(far - middle)) [far, near] = [near, far];
  }
  return best;
}
