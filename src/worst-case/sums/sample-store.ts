import { isNearRow, mixRows, type Row, unitRow } from "../../math/rows.js";
import type { Constants, Sample } from "../../problems/parts/part-class.js";
import { inUnits, type Setting } from "../../problems/parts/setting.js";
import type { Quadratic } from "./quadratic.js";
import { unknownTilts } from "./tilts.js";

/**
 * What has been seen of a problem of which nothing is known but its class. Each answer brings a new vector into the basis,
 * and is kept as a sample. Samples and tilts are in the setting's `unit`, and are measured from x* and from the tilt.
 */
export class SampleStore {
  /** x* is the first vector of the basis, so that code which depends on the origin shows it. */
  readonly solution = unitRow(0);
  readonly constants: Constants[];
  readonly ofTerms: Sample[][];
  readonly tilts: Row[];
  /** The rows of the starts and of the oracles' errors, in the order in which they were asked for. */
  readonly starts: Row[] = [];
  readonly errors: Row[] = [];
  /** What is known of errors and searches: each of these is at most 0. */
  readonly facts: Quadratic[] = [];
  /** Each gradient that has been split, as its piece in each block of coordinates. */
  readonly splits: Row[][] = [];
  /** For each result of a resolvent, the point that it lies near. */
  readonly near = new Map<number, Row>();
  /** The basis vectors that a run need not depend on, in the order in which they are kept. */
  readonly optional: number[] = [];
  dimension = 1;
  readonly searches: { index: number; move: Row; directions: Row[] }[] = [];
  /** The samples that show why a point is a minimiser. A later call at that point gets the same subgradient. */
  readonly binding = new Set<Sample>();
  readonly setting: Setting;
  protected readonly tolerance: number;

  /** To a formula, rows that agree to within `tolerance` are one point. To the code, only equal rows are. */
  constructor(setting: Setting, tolerance: number) {
    const { terms, unit } = setting;
    this.setting = setting;
    this.tolerance = tolerance;
    this.constants = terms.map((term) => inUnits(term, unit, 1));
    this.ofTerms = terms.map(() => []);
    this.tilts = unknownTilts(this);
  }

  fresh(isOptional = false): Row {
    if (isOptional) this.optional.unshift(this.dimension);
    return unitRow(this.dimension++);
  }

  centred(point: Row): Row {
    return mixRows(1, point, -1, this.solution);
  }

  whole(term: number, { g = [] }: Sample): Row {
    return mixRows(this.setting.unit, g, this.setting.unit, this.tilts[term]);
  }

  see(term: number, x: Row, g?: Row, step?: number): Sample {
    const sample = { name: `${this.setting.terms[term].name}:${this.ofTerms[term].length}`, x, g, step };
    this.ofTerms[term].push(sample);
    return sample;
  }

  find(term: number, x: Row, tolerance = this.tolerance): number {
    return this.ofTerms[term].findLastIndex((sample) => isNearRow(sample.x, x, tolerance));
  }

  /** A new answer at x, unless the term can have only the one that it has given there. */
  explicit(term: number, x: Row, tolerance = this.tolerance): Sample {
    const { multivalued, shift, isByBlock } = this.setting.terms[term].class;
    const known = this.ofTerms[term][this.find(term, x, tolerance)];
    if (known && (!multivalued || this.binding.has(known))) return known;
    const sample = this.see(term, x, mixRows(shift?.(this.constants[term]) ?? 0, x, 1, this.fresh()));
    if (isByBlock) this.split(term, sample);
    return sample;
  }

  /** A gradient's pieces add up to it, and each is orthogonal to every piece of another block. */
  split(term: number, sample: Sample): Row[] {
    if (sample.blocks) return sample.blocks;
    const free = Array.from({ length: this.constants[term].blocks - 1 }, () => this.fresh());
    const whole = mixRows(1, sample.g ?? [], 1, this.tilts[term]);
    sample.blocks = [...free, free.reduce((rest, piece) => mixRows(1, rest, -1, piece), whole)];
    for (const other of [...this.splits, sample.blocks]) {
      for (const [a, u] of sample.blocks.entries()) {
        for (const [b, v] of other.entries()) if (a < b || (a > b && other !== sample.blocks)) this.orthogonal(u, v);
      }
    }
    this.splits.push(sample.blocks);
    return sample.blocks;
  }

  orthogonal(u: Row, v: Row, weight = 1): void {
    for (const sign of [1, -1]) this.facts.push({ products: [[sign * weight, u, v]], values: [], constant: 0 });
  }

  /** The basis vectors that are points of a set. */
  verticesOf(term: number): number[] {
    const isUnit = (row: Row): boolean => row.every((entry, k) => entry === Number(k === row.length - 1));
    return this.ofTerms[term].flatMap(({ x }) => (isUnit(x) ? x.length - 1 : []));
  }

  /** Whether x is an average of x* and of the basis vectors that are points of the set. */
  isInSet(term: number, x: Row, tolerance = this.tolerance): boolean {
    if (this.find(term, x, tolerance) >= 0) return true;
    const vertices = new Set(this.verticesOf(term));
    const isAllowed = (weight: number, k: number): boolean =>
      Math.abs(weight) <= tolerance || (weight > 0 && vertices.has(k));
    return x.every(isAllowed) && x.reduce((sum, weight) => sum + weight, 0) <= 1 + tolerance;
  }

  /** Each point at which a term of the part was seen, as the index of every term's sample there. Missing ones are added. */
  sharedPoints(part: number): [term: number, sample: number][][] {
    const own = [...this.ofTerms.keys()].filter((term) => this.setting.terms[term].part === part);
    for (const { x } of own.flatMap((term) => this.ofTerms[term])) for (const term of own) this.explicit(term, x);
    return this.ofTerms[own[0]].map(({ x }) => own.map((term) => [term, this.find(term, x)]));
  }
}
