import { formOf, type Program } from "../../math/program.js";
import { largestEntry, trimmed } from "../../math/rows.js";
import { addScaled, dot, norm, scale, type Vector } from "../../math/vector.js";
import { VectorTable } from "../solver/vector-table.js";

/**
 * Takes out of a program each basis vector that makes no difference to it, such as x* for code that does not depend on
 * the origin. A vector makes none if it is never used or if, being `optional`, the others can stand in for it to within
 * `tolerance`. Left in, it could be of any size, and no proof would survive rounding. Gives the indices that are kept.
 */
export function dropIdleVectors(program: Program, optional: readonly number[], tolerance: number): number[] {
  const table = new VectorTable(program);
  const rows = Array.from({ length: table.count }, (_, i) => table.row(i));
  const sizes = rows.map((row) => Math.max(1, largestEntry(row)));
  const columns = Array.from({ length: table.dimension }, (_, k) =>
    Float64Array.from(rows, (row, i) => row[k] / sizes[i]),
  );
  const span: Vector[] = [];
  const extendsSpan = (column: Vector, least: number): boolean => {
    for (let pass = 0; pass < 2; pass++) for (const q of span) addScaled(column, -dot(q, column), q);
    return largestEntry(column) > least && span.push(scale(column, 1 / norm(column))) > 0;
  };
  const doubtful = optional.filter((k) => largestEntry(columns[k]) > tolerance);
  const kept = [...columns.keys()].filter((k) => !optional.includes(k) && columns[k].some(Boolean));
  // A start that some vector shows alone cannot be stood in for, which spares most questions the elimination.
  const isShownAlone = (k: number): boolean =>
    rows.some(
      (row) =>
        row[k] !== 0 &&
        row.every((entry, j) => j === k || Math.abs(entry) <= tolerance * Math.abs(row[k])) &&
        Math.abs(row[k]) > 1e-3,
    );
  if (doubtful.every(isShownAlone)) kept.push(...doubtful);
  else {
    for (const k of kept) extendsSpan(columns[k], 0);
    kept.push(...doubtful.filter((k) => extendsSpan(columns[k], tolerance)));
  }
  kept.sort((a, b) => a - b);
  for (const [i, row] of rows.entries()) if (i > 0) program.vectors[i] = formOf(trimmed(kept.map((k) => row[k])));
  program.dimension = kept.length;
  return kept;
}
