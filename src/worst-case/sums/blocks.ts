import type { Row } from "../../math/rows.js";
import { addScaled, copyOf, dot, freshVector, norm, scale, type Vector } from "../../math/vector.js";

/** The solver makes blocks orthogonal only to its tolerance, so a part of a vector shorter than this is its error. */
const NEGLIGIBLE = 1e-7;

/**
 * Turns a solved basis so that the b-th piece of each split vector lies along the coordinates of block b. The pieces of
 * different blocks are orthogonal, so some rotation does that. What no piece spans goes to the first block.
 */
export function alongBlocks(
  basis: Map<number, Vector>,
  splits: readonly Row[][],
  at: (row: Row) => Vector,
): Map<number, Vector> {
  const count = splits[0].length;
  const pieces = splits.flatMap((rows) => rows.map((row, block) => ({ block, rest: at(row) })));
  const others = [...basis.values()].map((vector) => ({ block: 0, rest: copyOf(vector) }));
  const axes: Vector[][] = splits[0].map(() => []);
  for (const candidates of [pieces, others]) {
    // The longest candidate goes first, since its direction is the best known.
    for (;;) {
      const { block, rest } = candidates.reduce((a, b) => (norm(b.rest) > norm(a.rest) ? b : a));
      if (!(norm(rest) > NEGLIGIBLE)) break;
      const axis = scale(copyOf(rest), 1 / norm(rest));
      axes[block].push(axis);
      for (const each of [...pieces, ...others]) addScaled(each.rest, -dot(axis, each.rest), axis);
    }
  }
  const turned = (vector: Vector): Vector => {
    const out = freshVector(count * Math.max(1, ...axes.map(({ length }) => length)));
    for (const [block, own] of axes.entries())
      for (const [k, axis] of own.entries()) out[k * count + block] = dot(axis, vector);
    return out;
  };
  return new Map([...basis].map(([k, vector]) => [k, turned(vector)]));
}
