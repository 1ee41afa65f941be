import type { Vector } from "../math/vector.js";
import type { StatedClaim } from "./claim.js";
import type { ClassName, Known, KnownOfSum } from "./classes.js";
import type { Hyper, HyperSpec } from "./hyper.js";
import type { Framework, Library } from "./library.js";

export type Point = ArrayLike<number>;

/** The problem as a method sees it. What these return is the caller's to keep. */
export interface Oracle {
  value(x: Point): number;
  /** Only a built-in method has a `buffer` to offer. Any other second argument is ignored. */
  gradient(x: Point, buffer?: unknown): Vector;
  /** Seeded, in [0, 1). */
  random(): number;
  /** As rows. */
  hessian?(x: Point): Vector[];
  project?(x: Point): Vector;
  prox?(x: Point, step: number): Vector;
  /** An oracle on one fixed batch. */
  sample?(batchSize?: number): Oracle;
  term?(index: number): Oracle;
  /** The value of an operator or of a map. A function's is its gradient. */
  operator?(x: Point): Vector;
  /** The x for which z − x lies in step·A(x). A function's is its prox, and a set's is its projection. */
  resolvent?(z: Point, step: number): Vector;
  /** A point of the set at which ⟨direction, x⟩ is least. */
  linearMinimizer?(direction: Point): Vector;
  /** An exact search: the minimiser over x plus the span of the directions. */
  minimizeAlong?(x: Point, directions: readonly Point[]): Vector;
  /**
   * A minimiser of Σ weight·part(x) − ⟨linear, x⟩ + curvature·‖x‖²/2, with the weights given by the parts' names. A mirror
   * step is `minimize({ h: 1 }, ∇h(x) − step·g)`.
   */
  minimize?(weights: Readonly<Record<string, number>>, linear: Point, curvature?: number): Vector;
  /** The gradient, with zeros outside one block of coordinates. Coordinate i is in block i mod the number of blocks. */
  partialGradient?(x: Point, block: number): Vector;
  /** One part of a sum, by its name or by its place, counted from 0. */
  part?(which: string | number): Oracle;
  /** A further starting point, of which only a claim's `start` says anything. */
  start?(name: string): Vector;
}

/** The iterate x, beside other points and numbers that a claim's formulas can name. */
export interface NamedPoints {
  x: Point;
  [name: string]: Point | number;
}

/** What a rule may do differently for one tensor in one step. */
export interface TensorOptions {
  /** Settings that replace the rule's own for this tensor (`supports: ["groups"]`). */
  hyper?: Partial<Hyper>;
  /** The tensor has no gradient this step and must be left alone (`supports: ["missingGradients"]`). */
  missing?: boolean;
}

export interface UpdateRule {
  /** Changes `x` in place. `f` re-evaluates the current batch. */
  step(x: Vector, g: Vector, learningRate: number, f: Oracle, tensors?: readonly TensorOptions[]): void;
  /** The point to score, where that is not `x`. */
  output?(x: Vector): Point;
  save?(): unknown;
  load?(state: unknown): void;
}

/** The rate at step t, counted from 0. One that keeps state may offer ways to resume it. */
export interface Schedule {
  (t: number, metric?: number): number;
  save?(): unknown;
  load?(state: unknown): void;
  /** Resumes from what `save` gave by another route, as PyTorch's schedulers do when built with `last_epoch`. */
  rebuild?(state: unknown): void;
}

/** φ(a) = f(x + a·p). */
export interface Line {
  value(a: number): number;
  slope(a: number): number;
}

export type Shapes = readonly (readonly number[])[];
export type Solution = Point | { x: Point; converged?: boolean };

export const CONVENTIONS = ["pytorch", "keras", "optax", "tfjs", "timm", "transformers", "paper"] as const;
export const PRECISIONS = ["float64", "float32", "bfloat16", "float16"] as const;
export const SHAPES = ["method", "create", "solve", "schedule", "transform", "lineSearch", "command"] as const;
export type Convention = (typeof CONVENTIONS)[number];
export type Precision = (typeof PRECISIONS)[number];
export type Shape = (typeof SHAPES)[number];

/** The largest relative error of one rounding. */
export const UNIT_ROUNDOFF: Record<Precision, number> = {
  float64: 2 ** -53,
  float32: 2 ** -24,
  bfloat16: 2 ** -8,
  float16: 2 ** -11,
};

/** Whether numbers have 16 bits, which is too few to measure a rate or to tell one method from another. */
export function isHalf(precision: Precision | undefined): boolean {
  return precision === "bfloat16" || precision === "float16";
}

/** A problem of the user's own. Its declared constants are tested before any optimizer is blamed. */
export interface OwnProblem extends Partial<Pick<Known, "L" | "mu" | "lipschitz">> {
  name: string;
  class: ClassName;
  x0: Point;
  minimizer: Point;
  /** A mathjs expression in `variables`, differentiated symbolically; or else give `value` and `gradient`. */
  expression?: string;
  variables?: readonly string[];
  value?(x: Vector): number;
  gradient?(x: Vector): Point;
}

/** The code under test, in exactly one of the shapes. */
export interface Subject {
  name: string;
  description?: string;
  /** "This is that algorithm": a built-in's name, or another subject to serve as the reference. */
  like?: string | Subject;
  claims?: readonly StatedClaim[];
  hyper?: HyperSpec;
  supports?: readonly string[];
  invariances?: readonly string[];
  convention?: Convention;
  precision?: Precision;
  /** The tensor ranks that the code accepts. */
  ranks?: readonly number[];
  /** Lists of tensor shapes to try, besides the usual ones. A single list needs no list around it. */
  shapes?: readonly Shapes[] | Shapes;
  /** Tried beside the generated problems, for each claim whose class they belong to. */
  problems?: readonly OwnProblem[];

  /** The Python library that the code is written in. The adapters set it. */
  framework?: Framework;
  /** Present on a class that `audit` has discovered. */
  library?: Library;

  /** Its k-th yield is x_k. */
  method?(x0: Vector, f: Oracle, known: KnownOfSum, hyper: Hyper): Iterable<Point | NamedPoints>;
  create?(hyper: Hyper, sizes: readonly number[], shapes: Shapes): UpdateRule;
  /** An update rule as its equations, which become its `create`. */
  equations?: string;
  solve?(x0: Vector, f: Oracle, known: Known, hyper: Hyper): Solution;
  schedule?(hyper: Hyper): Schedule;
  transform?(hyper: Hyper, sizes: readonly number[], shapes: Shapes): (g: Vector) => Point;
  lineSearch?(hyper: Hyper): (phi: Line) => number;
  command?: readonly string[];
  /** For `command`: how long the program may take to start, in seconds. */
  startupTimeout?: number;
}

export function shapeOf(subject: Subject): Shape {
  return SHAPES.find((shape) => subject[shape] !== undefined) as Shape;
}

/** Whether the subject minimises functions, as opposed to being a part of something that does. */
export function isOptimizer(subject: Subject): boolean {
  return Boolean(subject.method ?? subject.create ?? subject.solve);
}
