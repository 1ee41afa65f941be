import { SingularValueDecomposition } from "ml-matrix";
import type { Hyper } from "../../contract/hyper.js";
import type { Oracle, Subject } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import { addScaled, combine, freshVector, type Vector } from "../../math/vector.js";
import { between } from "../line-searches/conditions.js";

export interface Vertex {
  x: Vector;
  value: number;
}

export function coefficientsOf(hyper: Partial<Hyper>) {
  return {
    reflection: between(hyper, "reflection", 1, 0, Infinity),
    expansion: between(hyper, "expansion", 2, 1, Infinity),
    contraction: between(hyper, "contraction", 0.5, 0, 1),
    shrink: between(hyper, "shrink", 0.5, 0, 1),
  };
}

/** Whether n + 1 points span all n dimensions. Each trial point lies in the span of the first simplex. */
export function spansSpace([first, ...others]: readonly Vector[]): boolean {
  const edges = others.map((x) => combine(1, x, -1, first));
  if (edges.length !== first.length || !edges.every((edge) => edge.every(Number.isFinite))) return false;
  // Coordinates may be in different units.
  const units = first.map((_, i) => Math.max(...edges.map((edge) => Math.abs(edge[i]))) || 1);
  return new SingularValueDecomposition(edges.map((edge) => edge.map((v, i) => v / units[i]))).rank === first.length;
}

export function centroidOf(vertices: readonly Vertex[]): Vector {
  return vertices.reduce((sum, { x }) => addScaled(sum, 1 / vertices.length, x), freshVector(vertices[0].x.length));
}

/** The simplex after each step, best vertex first. A point where f is NaN counts as the worst possible. */
export function* simplices(start: readonly Vector[], f: Pick<Oracle, "value">, hyper: Partial<Hyper>) {
  const { reflection, expansion, contraction, shrink } = coefficientsOf(hyper);
  if (!spansSpace(start)) {
    throw new InputError("The simplex is degenerate: its vertices lie on one line or plane, which it can never leave.");
  }
  const at = (x: Vector): Vertex => {
    const value = f.value(x);
    return { x, value: Number.isNaN(value) ? Infinity : value };
  };
  const byValue = (a: Vertex, b: Vertex): number => a.value - b.value || 0;
  let simplex = start.map(at).sort(byValue);
  if (!Number.isFinite(simplex[0].value)) throw new InputError("f is not finite at any vertex of the first simplex.");
  for (;;) {
    const kept = simplex.slice(0, -1);
    const [best, secondWorst, worst] = [kept[0], kept[kept.length - 1], simplex[kept.length]];
    const centroid = centroidOf(kept);
    const along = (t: number): Vertex => at(combine(1 + t, centroid, -t, worst.x));
    const reflected = along(reflection);
    let next: Vertex | undefined = reflected;
    if (reflected.value < best.value) {
      const expanded = along(reflection * expansion);
      if (expanded.value < reflected.value) next = expanded;
    } else if (reflected.value >= worst.value) {
      const inside = along(-contraction);
      next = inside.value < worst.value ? inside : undefined;
    } else if (reflected.value >= secondWorst.value) {
      const outside = along(reflection * contraction);
      next = outside.value <= reflected.value ? outside : undefined;
    }
    if (next) simplex = [...kept, next];
    else simplex = [best, ...simplex.slice(1).map(({ x }) => at(combine(1 - shrink, best.x, shrink, x)))];
    yield simplex.sort(byValue);
  }
}

/** The first simplex has edges of this share of each coordinate, or of 1 if that is longer. */
const EDGE_SHARE = 0.05;

export const nelderMead: Subject = {
  name: "nelder-mead",
  description: "Nelder–Mead: reflects, expands, contracts or shrinks a simplex, using values alone",
  *method(x0, f, _known, hyper) {
    const others = Array.from(x0, (v, i) => x0.with(i, v + Math.max(1, EDGE_SHARE * Math.abs(v))));
    for (const [best] of simplices([x0, ...others], f, hyper)) yield best.x;
  },
};
