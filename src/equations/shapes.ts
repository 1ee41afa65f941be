/** A number has no sides. Any other value has two or more, since a vector is held as one column. */
export type Shape = readonly number[];

export const SCALAR: Shape = [];

export function sizeOf(shape: Shape): number {
  return shape.reduce((size, side) => size * side, 1);
}

export function isSameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((side, k) => side === b[k]);
}

/** As a matrix, a tensor has its first axis for rows and all the others for columns. */
export function matrixOf(shape: Shape): [rows: number, columns: number] {
  return [shape[0] ?? 1, sizeOf(shape.slice(1))];
}

/** How a tensor of this shape is held. */
export function heldShape(shape: Shape): Shape {
  return shape.length > 2 ? shape : matrixOf(shape);
}

/** A matrix with the axes of `like` restored, if it has the rows and the columns of `like`, or one of either. */
export function withAxesOf(shape: Shape, like: Shape): Shape | undefined {
  if (shape.length >= like.length) return shape;
  const [rows, columns] = shape;
  const rest = like.slice(1);
  if (columns === sizeOf(rest)) return [rows, ...rest];
  return columns === 1 ? [rows, ...rest.map(() => 1)] : undefined;
}

/** The shape of an entrywise result, in which a side of 1 is repeated. It is undefined if the two shapes do not fit. */
export function broadcast(a: Shape, b: Shape): Shape | undefined {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  const [left, right] = [withAxesOf(a, b), withAxesOf(b, a)];
  if (!left || !right || left.some((side, k) => side !== right[k] && side !== 1 && right[k] !== 1)) return undefined;
  return left.map((side, k) => (side === 1 ? right[k] : side));
}

export function describeShape(shape: Shape): string {
  return shape.length === 0 ? "a single number" : shape.length === 1 ? `a vector of ${shape[0]}` : shape.join("×");
}

/** The axis that `index` names, counted from 0, or from the end if it is negative. A scalar has one axis. */
export function axisOf(shape: Shape, index: number): number | undefined {
  const count = Math.max(1, shape.length);
  return Number.isInteger(index) && index >= -count && index < count ? (index + count) % count : undefined;
}

/** The value of `rank`, `rows` or `columns` for this shape. */
export function shapeConstant(shape: Shape, name: string): number | undefined {
  return name === "rank" ? shape.length : matrixOf(shape)[["rows", "columns"].indexOf(name)];
}

/**
 * The value of `side(axis)` or of `longestAxis(place)`. The latter counts places from 1, and puts the later of two
 * equal sides first.
 */
export function shapeFunction(shape: Shape, name: string, argument: number): number | undefined {
  if (name === "longestAxis") return [...shape.keys()].sort((a, b) => shape[b] - shape[a] || b - a)[argument - 1];
  const axis = axisOf(shape, argument);
  return axis === undefined ? undefined : (shape[axis] ?? 1);
}
