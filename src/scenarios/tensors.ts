import { scalesTo } from "../algorithms/shared/own-equations.js";
import { fitRank, shapeLists } from "../execute/shapes.js";
import { ranksOf, ruleOf } from "../subjects/equations.js";
import type { ResolvedSubject } from "../subjects/resolved.js";

// Baselines hold digests of runs on these shapes, so no list may change. Add a list instead.

/** These tensors are scalar, tall, wide and 4-D, with odd lengths. Two are alike, in case state is filed by shape. */
const TENSORS = [[7], [], [5, 3], [2, 9], [3, 2, 1, 3], [7], [1], [3, 3], [2, 3, 2], []];
/**
 * Each large tensor has over 65,536 entries, a multiple of no block size. The matrix is thin, since a rule may multiply
 * it.
 */
const LARGE = [[], [65_539], [9, 7283], [41, 41, 41], [17, 17, 17, 15]];
/** The side of the large tensor for a rule that factorises a matrix, or forms the square of a side. */
export const SHORT_SIDE = 17;

/** A small network: square, tall and wide matrices, a bias, kernels in two dimensions and in one, a row and a column. */
const LAYERS = [[16, 16], [33, 8], [6, 20], [33], [8, 4, 3, 3], [5, 4, 5], [1, 12], [12, 1]];
/** Libraries factor, block or fuse a matrix whose sides both reach 128, and treat tall and wide ones apart. */
const LARGE_LAYERS = [[140, 129], [130, 136], [32, 16, 3, 3], [2053]];
/** Factorising a matrix of this size costs as much as all the other runs together. */
const LARGE_FACTORIZED = [[130, 129]];

/** Tensors go from a scalar up to the kernel of a convolution in two dimensions. */
export const ALL_RANKS = [0, 1, 2, 3, 4];

export type Tensors = "one" | "several" | "large" | "layers" | "large-layers";

export function shapesFor(subject: ResolvedSubject, tensors: Tensors = "several"): number[][] {
  const rule = ruleOf(subject);
  const shapes = usualShapes(ranksOf(subject), tensors);
  if (tensors === "large" && rule && !scalesTo(rule, shapes[0])) shapes[0] = shapes[0].map(() => SHORT_SIDE);
  const fits = (shape: number[]): boolean => !rule || scalesTo(rule, shape);
  const affordable =
    tensors === "large-layers" && !shapes.every(fits) ? ofRanks(LARGE_FACTORIZED, ranksOf(subject)) : shapes;
  return rule?.squareOnly ? affordable.map((shape) => shape.map(() => Math.max(...shape))) : affordable;
}

/**
 * Keeps the shapes whose ranks the code accepts or, if there are none, puts the same entries in a rank that it does.
 */
function ofRanks(shapes: number[][], ranks: readonly number[] | undefined): number[][] {
  const accepted = shapes.filter(({ length }) => ranks?.includes(length) ?? true);
  return accepted.length > 0 || !ranks ? accepted : shapes.map((shape) => fitRank(shape, Math.max(...ranks), "first"));
}

function usualShapes(ranks: readonly number[] | undefined, tensors: Tensors): number[][] {
  const rank = ranks ? ([1, 2].find((usual) => ranks.includes(usual)) ?? Math.max(...ranks)) : 1;
  const padded = (...sides: number[]): number[] => fitRank(sides, rank, "first");
  if (rank === 0) return Array.from({ length: 7 }, () => []);
  const one = rank === 1 ? [13] : padded(3, 5);
  if (tensors === "one") return [one];
  if (tensors === "large") return [LARGE[rank] ?? padded(257, 257), one];
  if (tensors !== "several") return ofRanks(tensors === "layers" ? LAYERS : LARGE_LAYERS, ranks);
  const accepted = TENSORS.filter(({ length }) => ranks?.includes(length) ?? true);
  return accepted.length > 2 ? accepted : [...accepted, one, padded(5, 3), one];
}

/** The lists of shapes that the subject asks for, and that the subjects which it is like ask for. */
export function ownShapes(subject: ResolvedSubject | undefined): number[][][] {
  if (!subject) return [];
  const lists = [...shapeLists(subject.shapes), ...ownShapes(subject.reference)];
  return [...new Map(lists.map((list) => [JSON.stringify(list), list])).values()];
}

/** Writes a shape, such as "5×3". */
export function describeShape(shape: readonly number[]): string {
  return shape.join("×") || "a scalar";
}
