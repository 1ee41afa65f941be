import { type Expression, formOf, type Inequality, OBJECTIVE, type Program } from "../../math/program.js";
import { type Row, trimmed } from "../../math/rows.js";
import { VectorTable } from "../solver/vector-table.js";

// Nothing bounds a set's outward normal n at x*, and the worst case is often reached only as it grows. But most methods
// meet it only in ⟨n, x⟩ for points x of the set. Each −⟨n, x⟩ ≥ 0, the depth of x, then becomes a value of the program,
// and n leaves its basis. That only relaxes the program, and in the limit of a long n it changes nothing.

export interface Depths {
  /** The index in the basis of the vector that n is a multiple of, and that multiple. */
  axis: number;
  sign: number;
  /** For each basis vector that is a point of the set, the index of its depth among the values. */
  values: Map<number, number>;
  /** A depth that only ever loosens inequalities may be as large as they need. They leave the program, and are kept here. */
  loosened: Map<number, Inequality[]>;
}

/** Changes the program as above, if `normal` occurs in it in no other way. `points` are the set's basis vectors. */
export function replaceNormal(
  program: Program,
  normal: Row,
  points: readonly number[],
  tolerance: number,
): Depths | undefined {
  const axis = normal.findIndex(Boolean);
  if (axis < 0 || normal.findLastIndex(Boolean) !== axis) return undefined;
  const sign = normal[axis];
  const table = new VectorTable(program);
  const { entries, dimension, from, to } = table;
  const entry = (a: number, b: number, k: number): number => entries[a * dimension + k] - entries[b * dimension + k];
  const values = new Map(points.map((k, i) => [k, program.valueCount + i]));
  const changed: Inequality[] = [];
  for (const inequality of program.inequalities) {
    const added: Expression["values"][number][] = [];
    for (const [weight, ...corners] of inequality.products) {
      const [a, b, c, d] =
        entry(corners[0], corners[1], axis) === 0 ? [...corners.slice(2), ...corners.slice(0, 2)] : corners;
      const along = entry(a, b, axis);
      for (let k = Math.min(from[c], from[d]); along !== 0 && k < Math.max(to[c], to[d]); k++) {
        const [share, index] = [entry(c, d, k), values.get(k)];
        if (index !== undefined && Math.abs(share) > tolerance) added.push([(-weight * along * share) / sign, index]);
        else if (Math.abs(share) > tolerance) return undefined;
      }
    }
    changed.push(added.length > 0 ? { ...inequality, values: [...inequality.values, ...added] } : inequality);
  }
  program.valueCount += points.length;
  for (let i = 1; i < table.count; i++) program.vectors[i] = formOf(trimmed(table.row(i).with(axis, 0)));
  const isMeasure = (each: Inequality): boolean => each.values[0]?.[1] === OBJECTIVE;
  const tightening = new Set(
    changed.flatMap((each) => each.values.flatMap(([weight, index]) => (weight > 0 || isMeasure(each) ? index : []))),
  );
  const loosened = new Map(
    [...values.values()].filter((index) => !tightening.has(index)).map((index) => [index, [] as Inequality[]]),
  );
  program.inequalities.length = 0;
  for (const inequality of changed) {
    const [, loose] = inequality.values.find(([, index]) => loosened.has(index)) ?? [];
    (loose === undefined ? program.inequalities : loosened.get(loose))?.push(inequality);
  }
  return { axis, sign, values, loosened };
}

/** The depth of each of the set's points in a solution. `total` works out an expression there. */
export function solvedDepths(
  { values, loosened }: Depths,
  total: (expression: Expression) => number,
): Map<number, number> {
  const depthOf = (index: number): number => {
    const needs = loosened.get(index)?.map(({ products, values: all, limit }) => {
      const weight = all.reduce((sum, [w, i]) => sum + (i === index ? w : 0), 0);
      const rest = total({ products, values: all.filter(([, i]) => !loosened.has(i)) });
      return (limit.reduce((sum, term) => sum + term, 0) - rest) / weight;
    });
    // Twice what is needed leaves a margin for rounding.
    return needs ? 2 * Math.max(0, ...needs) : total({ products: [], values: [[1, index]] });
  };
  return new Map([...values].map(([k, index]) => [k, depthOf(index)]));
}
