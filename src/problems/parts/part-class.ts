import type { Expression, Program } from "../../math/program.js";
import type { Random } from "../../math/random.js";
import type { Row } from "../../math/rows.js";
import type { Vector } from "../../math/vector.js";

// A class describes its members as seen from a solution x* of the whole problem. Points are measured from x*, and
// answers from the part's own answer at x*, which is called its tilt. The tilts of a problem's parts add up to zero.

/** The constants of a part, such as L and mu, in units in which the problem has size 1. */
export type Constants = Readonly<Record<string, number>>;

/** `image` is a gradient, a subgradient or an operator's value, and `resolvent` is also a prox or a projection. */
export type PartOracle = "image" | "resolvent" | "linearMinimizer" | "minimizeAlong";

/** A point at which a part was seen, and its answer there. A point of a set may have no answer. */
export interface Sample<Point = Row> {
  name: string;
  x: Point;
  g?: Point;
  /** The step of the resolvent that gave the sample. */
  step?: number;
  /** The answer's piece in each block of coordinates, once one has been needed. */
  blocks?: Row[];
}

/** The coordinates are dealt to the blocks in turn. */
export function blockOf(coordinate: number, blocks: number): number {
  return coordinate % blocks;
}

/** The numbers that pick a member of a class. Any numbers at all do, because the class clips those that it must. */
export interface MemberData {
  /** A `simple` member is a quadratic, a linear operator or a ball. A `piecewise` one has a piece for each vector. */
  form: "simple" | "piecewise";
  vectors: number[][];
  numbers: number[];
}

export function simpleMember(numbers: number[] = []): MemberData {
  return { form: "simple", vectors: [], numbers };
}

/** A piecewise member in which every piece has the same number. */
export function pieces(number: number, ...vectors: number[][]): MemberData {
  return { form: "piecewise", vectors, numbers: vectors.map(() => number) };
}

export interface Member {
  /** The member in words, such as "Huber function". */
  description: string;
  /** The most by which `image` changes over a unit length, not counting jumps. */
  curvature: number;
  /** The largest jump of `image`. */
  jump?: number;
  value?(x: Vector): number;
  image?(x: Vector): Vector;
  resolvent?(z: Vector, step: number): Vector;
  linearMinimizer?(direction: ArrayLike<number>): Vector;
}

/** This member cannot answer a call accurately, so a run on it shows nothing. */
export class Unanswerable extends Error {}

/** Whether the class is one of convex functions or of convex sets. */
export function isConvex({ kind, oracles }: PartClass): boolean {
  return kind === "set" || (kind === "function" && oracles.includes("resolvent"));
}

export interface PartClass {
  /** A `map` T is handled as the operator x − T(x), whose zeros are its fixed points. */
  kind: "function" | "operator" | "map" | "set";
  /** What the class is, in the symbols of its constants. */
  summary: string;
  constants: readonly string[];
  oracles: readonly PartOracle[];
  /** A member's answer at a point need not be unique, as a subgradient need not. */
  multivalued?: true;
  /** The class's conditions speak of a member's own solution, so it cannot be added to another part. */
  alone?: true;
  /**
   * Samples that meet the class's inequalities need not come from a member, so what they prove is only an upper bound.
   */
  inexact?: true;
  /** A member's answer at x* need not be zero, even though it is the only part. */
  isDisplaced?: true;
  /**
   * The class has a constant L0, L1, … for each block of coordinates, and its inequalities need each sample's `blocks`.
   */
  isByBlock?: true;
  /** The start that a bound usually assumes, if it is not the distance. */
  start?: "gap";
  /** Why these constants leave the class empty or trivial, if they do. */
  fault?(k: Constants): string | undefined;
  /** The multiple of x that is taken out of each answer, which keeps the program well conditioned. */
  shift?(k: Constants): number;
  /** The largest tilt that a member can have. */
  maxTilt?(k: Constants): number;
  /** States the inequalities that every member's samples meet. A function gives its value at each, less the tilt's share. */
  conditions(program: Program, samples: readonly Sample[], k: Constants, tilt: Row): Expression[];
  /** The member that passes through samples which meet those inequalities. */
  witness(samples: readonly Sample<Vector>[], values: readonly number[], k: Constants): MemberData;
  member(data: MemberData, k: Constants, tilt: Vector): Member;
  draw(random: Random, dimension: number, k: Constants): MemberData;
  /** Textbook hard members in the plane, for a start at (1, 0). Progress on them is slow when `slope` is small. */
  hard(slope: number, k: Constants): MemberData[];
}
