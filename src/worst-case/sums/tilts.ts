import { mixRows, type Row } from "../../math/rows.js";
import { square } from "./quadratic.js";
import type { SampleStore } from "./sample-store.js";

/** Each term's answer at x*, in new vectors of the basis. They add up to zero, and a finite sum's keep to its variance. */
export function unknownTilts(store: SampleStore): Row[] {
  const { terms, parts } = store.setting;
  const balanced = (count: number, areZero: boolean): Row[] => {
    const free = Array.from({ length: count - 1 }, () => (areZero ? [] : store.fresh(true)));
    return [...free, free.reduce((sum, row) => mixRows(1, sum, -1, row), [])];
  };
  const ofParts = balanced(
    parts.filter(({ sign }) => sign !== 0).length,
    terms.every((term) => term.class.kind === "set"),
  );
  const { n = 1, sigma = 0 } = store.constants.find((constants) => constants.n) ?? {};
  const spread = balanced(n, sigma === 0);
  if (sigma > 0)
    store.facts.push({ products: spread.map((row) => square(1 / n, row)), values: [], constant: -(sigma ** 2) });
  const free = parts.map((_, i) => (terms.some(({ part, tilt }) => part === i && tilt.free) ? store.fresh(true) : []));
  return terms.map(({ part, tilt, constants }) => {
    const own = mixRows(tilt.part, ofParts[part] ?? [], tilt.free, free[part]);
    return mixRows(1, own, 1, (constants.n && spread.pop()) || []);
  });
}
