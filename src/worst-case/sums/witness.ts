import type { Expression, Solved } from "../../math/program.js";
import type { Row } from "../../math/rows.js";
import { addScaled, dot, freshVector, type Vector } from "../../math/vector.js";
import type { Instance } from "../../problems/parts/instance.js";
import { projectionOn } from "../../problems/parts/line-search.js";
import type { Setting } from "../../problems/parts/setting.js";
import { alongBlocks } from "./blocks.js";
import { type Depths, solvedDepths } from "./normal.js";
import type { Samples } from "./samples.js";

/** The normal is this many times the greatest depth. The witness differs from the solution by the square of one over it. */
const STEEPNESS = 1e5;

/** Adds an axis along which the set's normal points, and on which each of its points lies at its depth. */
function withNormal(
  kept: Map<number, Vector>,
  { axis, sign }: Depths,
  depths: Map<number, number>,
): Map<number, Vector> {
  const length = STEEPNESS * Math.max(1e-3, ...depths.values());
  const lifted = (k: number, height: number): [number, Vector] => [
    k,
    Float64Array.of(...(kept.get(k) ?? freshVector(kept.size)), height),
  ];
  const indices = new Set([...kept.keys(), ...depths.keys()]);
  return new Map([...[...indices].map((k) => lifted(k, -(depths.get(k) ?? 0) / length)), lifted(axis, length / sign)]);
}

/** The problem that passes through a solved program's samples. `kept` has the solved vectors of the basis, by index. */
export function witnessOf(
  setting: Setting,
  samples: Samples,
  values: Expression[][],
  solved: Solved,
  kept: Map<number, Vector>,
  depths?: Depths,
): Instance {
  const { R } = setting.scope;
  const between = (a: number, b: number): Vector => addScaled(solved.vector(a), -1, solved.vector(b));
  const total = (expression: Expression): number =>
    expression.products.reduce((sum, [w, a, b, c, d]) => sum + w * dot(between(a, b), between(c, d)), 0) +
    expression.values.reduce((sum, [w, index]) => sum + w * solved.value(index), 0);
  let basis = depths ? withNormal(kept, depths, solvedDepths(depths, total)) : kept;
  const at = (row: Row): Vector => {
    const x = freshVector(basis.values().next().value?.length ?? 0);
    for (const [k, vector] of basis) if (row[k]) addScaled(x, row[k] / R, vector);
    return x;
  };
  // The program lets a search leave its span. Putting it back changes no inner product with a gradient.
  for (const { index, move, directions } of samples.searches) {
    const [x, whole] = [basis.get(index), at(move)];
    if (x) addScaled(addScaled(x, -R, whole), R, projectionOn(directions.map(at))(whole));
  }
  if (samples.splits.length > 0) basis = alongBlocks(basis, samples.splits, at);
  const listed = (rows: Row[]): number[][] => rows.map((row) => [...at(row)]);
  const members = setting.terms.map((term, i) => {
    const seen = samples.ofTerms[i].map((sample) => ({ ...sample, x: at(sample.x), g: sample.g && at(sample.g) }));
    return term.class.witness(
      seen,
      values[i].map((value) => total(value) / R ** 2),
      samples.constants[i],
    );
  });
  const [solution] = listed([samples.solution]);
  const [starts, tilts, errors] = [samples.starts, samples.tilts, samples.errors].map(listed);
  return { size: 1, solution, starts, tilts, members, errors, bias: 0, level: 0 };
}
