import { isNearRow, largestEntry, mixRows, type Row, unitRow } from "../../math/rows.js";
import type { Algebra } from "../../problems/parts/evaluate.js";
import type { Call } from "../../problems/parts/oracles.js";
import type { Constants, Sample } from "../../problems/parts/part-class.js";
import { inUnits, type Setting } from "../../problems/parts/setting.js";

/** A sum of inner products, of terms' values at their samples, and of a number. It is infinite outside a set. */
export interface Quadratic {
  products: (readonly [weight: number, u: Row, v: Row])[];
  values: (readonly [weight: number, term: number, sample: number])[];
  constant: number;
}

/** x* is the first vector of the basis, so that code which depends on the origin shows it. */
const SOLUTION = unitRow(0);

interface Resolved {
  term: number;
  step: number;
  from: Row;
  x: Row;
}

function square(weight: number, row: Row): Quadratic["products"][number] {
  return [weight, row, row];
}

/**
 * A problem of which nothing is known but its class. Each answer brings a new vector into the basis, and is kept as a
 * sample. Samples and tilts are in the setting's `unit`, and are measured from x* and from the tilt.
 */
export class Samples implements Algebra<Row, Quadratic> {
  readonly solution = SOLUTION;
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
  /** While this is set, a point at which a set's value is asked for is assumed to lie in it. */
  assumesFinite = false;
  private readonly resolved: Resolved[] = [];
  readonly searches: { index: number; move: Row; directions: Row[] }[] = [];
  /** The samples that show why a point is a minimiser. A later call at that point gets the same subgradient. */
  private readonly binding = new Set<Sample>();
  private readonly setting: Setting;
  private readonly tolerance: number;

  /** To a formula, rows that agree to within `tolerance` are one point. To the code, only equal rows are. */
  constructor(setting: Setting, tolerance: number) {
    const { terms, parts, unit } = setting;
    this.setting = setting;
    this.tolerance = tolerance;
    this.constants = terms.map((term) => inUnits(term, unit, 1));
    this.ofTerms = terms.map(() => []);
    const balanced = (count: number, areZero: boolean): Row[] => {
      const free = Array.from({ length: count - 1 }, () => (areZero ? [] : this.fresh(true)));
      return [...free, free.reduce((sum, row) => mixRows(1, sum, -1, row), [])];
    };
    const ofParts = balanced(
      parts.filter(({ sign }) => sign !== 0).length,
      terms.every((term) => term.class.kind === "set"),
    );
    const { n = 1, sigma = 0 } = this.constants.find((constants) => constants.n) ?? {};
    const spread = balanced(n, sigma === 0);
    if (sigma > 0)
      this.facts.push({ products: spread.map((row) => square(1 / n, row)), values: [], constant: -(sigma ** 2) });
    const free = parts.map((_, i) => (terms.some(({ part, tilt }) => part === i && tilt.free) ? this.fresh(true) : []));
    this.tilts = terms.map(({ part, tilt, constants }) => {
      const own = mixRows(tilt.part, ofParts[part] ?? [], tilt.free, free[part]);
      return mixRows(1, own, 1, (constants.n && spread.pop()) || []);
    });
  }

  answer({ oracle, term, at, step = 1, name, batch, block, weights = [] }: Call<Row>): Row {
    const { unit, terms } = this.setting;
    const { relativeError = 0, absoluteError = 0, subgradientError = 0, proxError = 0 } = this.constants[term];
    if (oracle === "start") {
      const x = this.fresh(true);
      const compact = terms.findIndex(({ constants }) => constants.D);
      if (name === "x" && compact >= 0) this.see(compact, x);
      this.starts.push(x);
      return mixRows(1, SOLUTION, 1, x);
    }
    if (oracle === "resolvent") return this.resolvent(term, at[0], step, proxError, 0);
    if (oracle === "linearMinimizer") {
      const x = this.fresh();
      this.see(term, x, mixRows(-1 / (largestEntry(at[0]) || 1), at[0], -1, this.tilts[term]));
      return mixRows(1, SOLUTION, 1, x);
    }
    if (oracle === "minimizeAlong") return this.minimizeAlong(at);
    if (oracle === "minimize") return this.minimize(weights, at[0]);
    const sample = subgradientError > 0 ? this.nearby(term, at[0]) : this.explicit(term, this.centred(at[0]), 0);
    if (block !== undefined) return mixRows(unit, this.split(term, sample)[block]);
    let g = this.whole(term, sample);
    if (relativeError > 0 || absoluteError > 0) {
      const error = this.fresh();
      this.errors.push(error);
      const products = [square(1, error), square(-((relativeError / unit) ** 2), g)];
      this.facts.push({ products, values: [], constant: -(absoluteError ** 2) });
      g = mixRows(1, g, unit, error);
    }
    if (batch) g = mixRows(1, g, unit, this.noise(term, mixRows(1 / unit, g), batch));
    return terms[term].class.kind === "map" ? mixRows(1, at[0], -1, g) : g;
  }

  resolvent(term: number, z: Row, step: number, proxError = 0, tolerance = this.tolerance): Row {
    const isSet = this.setting.terms[term].class.kind === "set";
    const from = this.centred(z);
    // A new vector for an answer that is already known would leave the program no interior, and stall the solver.
    if (isSet && proxError === 0 && this.isInSet(term, from, tolerance)) return z;
    const isSame = (call: Resolved): boolean =>
      call.term === term && call.step === step && isNearRow(call.from, from, tolerance);
    const earlier = proxError === 0 && this.resolved.find(isSame);
    if (earlier) return mixRows(1, SOLUTION, 1, earlier.x);
    const x = this.fresh();
    if (proxError === 0) this.resolved.push({ term, step, from, x });
    this.near.set(x.length - 1, from);
    let move = mixRows(1, from, -1, x);
    if (proxError > 0) {
      const error = this.fresh();
      this.errors.push(error);
      this.facts.push({ products: [square(1, error), square(-(proxError ** 2), move)], values: [], constant: 0 });
      move = mixRows(1, move, 1, error);
    }
    const scaled = step * this.setting.unit;
    this.see(term, x, mixRows(1 / scaled, move, -1, this.tilts[term]), isSet ? undefined : scaled);
    return mixRows(1, SOLUTION, 1, x);
  }

  element(term: number, point: Row): Row | undefined {
    const x = this.centred(point);
    if (largestEntry(x) <= this.tolerance) return this.whole(term, { name: "*", x, g: [] });
    const known = this.ofTerms[term][this.find(term, x)];
    if (known?.g) return this.whole(term, known);
    return this.setting.terms[term].class.oracles.includes("image")
      ? this.whole(term, this.explicit(term, x))
      : undefined;
  }

  value(term: number, point: Row): Quadratic {
    const x = this.centred(point);
    if (largestEntry(x) <= this.tolerance) return this.constant(0);
    if (this.setting.terms[term].class.kind === "set") {
      if (this.isInSet(term, x)) return this.constant(0);
      if (!this.assumesFinite) return this.constant(Number.POSITIVE_INFINITY);
      this.see(term, x);
      return this.constant(0);
    }
    if (this.find(term, x) < 0) this.explicit(term, x);
    return { products: [], values: [[this.setting.unit, term, this.find(term, x)]], constant: 0 };
  }

  constant(constant: number): Quadratic {
    return { products: [], values: [], constant };
  }

  inner(u: Row, v: Row): Quadratic {
    return { products: [[1, u, v]], values: [], constant: 0 };
  }

  mixVectors(a: number, u: Row, b: number, v: Row): Row {
    return mixRows(a, u, b, v);
  }

  mixScalars(a: number, s: Quadratic, b: number, r: Quadratic): Quadratic {
    const parts = [[a, s] as const, [b, r] as const].filter(([factor]) => factor !== 0);
    return {
      products: parts.flatMap(([factor, { products }]) => products.map(([w, u, v]) => [factor * w, u, v] as const)),
      values: parts.flatMap(([factor, { values }]) => values.map(([w, term, i]) => [factor * w, term, i] as const)),
      constant: parts.reduce((sum, [factor, { constant }]) => sum + factor * constant, 0),
    };
  }

  /** The basis vectors that are points of a set. */
  verticesOf(term: number): number[] {
    const isUnit = (row: Row): boolean => row.every((entry, k) => entry === Number(k === row.length - 1));
    return this.ofTerms[term].flatMap(({ x }) => (isUnit(x) ? x.length - 1 : []));
  }

  /** Each point at which a term of the part was seen, as the index of every term's sample there. Missing ones are added. */
  sharedPoints(part: number): [term: number, sample: number][][] {
    const own = [...this.ofTerms.keys()].filter((term) => this.setting.terms[term].part === part);
    for (const { x } of own.flatMap((term) => this.ofTerms[term])) for (const term of own) this.explicit(term, x);
    return this.ofTerms[own[0]].map(({ x }) => own.map((term) => [term, this.find(term, x)]));
  }

  /**
   * With noise, each inner product stands for its expectation, in which the inequalities still hold. Noise has mean zero
   * given all that came before, so it is orthogonal to every earlier vector.
   */
  private noise(term: number, g: Row, batch: number): Row {
    const { sigma, G } = this.constants[term];
    const noise = this.fresh();
    const fact = (products: Quadratic["products"], limit: number): void => {
      this.facts.push({ products, values: [], constant: -limit });
    };
    for (let k = 1; k < noise.length - 1; k++) {
      // x* and the tilts are optional, and a fact about one would keep it in the program.
      const isTilt = this.tilts.some((tilt) => tilt[k]);
      if (!isTilt) this.orthogonal(noise, unitRow(k));
    }
    fact([square(batch, noise)], sigma ** 2);
    if (G) fact([square(batch, noise), square(1, g)], G ** 2);
    return noise;
  }

  private fresh(isOptional = false): Row {
    if (isOptional) this.optional.unshift(this.dimension);
    return unitRow(this.dimension++);
  }

  private centred(point: Row): Row {
    return mixRows(1, point, -1, SOLUTION);
  }

  private whole(term: number, { g = [] }: Sample): Row {
    return mixRows(this.setting.unit, g, this.setting.unit, this.tilts[term]);
  }

  private see(term: number, x: Row, g?: Row, step?: number): Sample {
    const sample = { name: `${this.setting.terms[term].name}:${this.ofTerms[term].length}`, x, g, step };
    this.ofTerms[term].push(sample);
    return sample;
  }

  private find(term: number, x: Row, tolerance = this.tolerance): number {
    return this.ofTerms[term].findLastIndex((sample) => isNearRow(sample.x, x, tolerance));
  }

  /** A new answer at x, unless the term can have only the one that it has given there. */
  private explicit(term: number, x: Row, tolerance = this.tolerance): Sample {
    const { multivalued, shift, isByBlock } = this.setting.terms[term].class;
    const known = this.ofTerms[term][this.find(term, x, tolerance)];
    if (known && (!multivalued || this.binding.has(known))) return known;
    const sample = this.see(term, x, mixRows(shift?.(this.constants[term]) ?? 0, x, 1, this.fresh()));
    if (isByBlock) this.split(term, sample);
    return sample;
  }

  /** A gradient's pieces add up to it, and each is orthogonal to every piece of another block. */
  private split(term: number, sample: Sample): Row[] {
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

  private orthogonal(u: Row, v: Row, weight = 1): void {
    for (const sign of [1, -1]) this.facts.push({ products: [[sign * weight, u, v]], values: [], constant: 0 });
  }

  /** An ε-subgradient at a point is a subgradient at another, whose plane is at most ε below the function at the first. */
  private nearby(term: number, point: Row): Sample {
    const offset = this.fresh();
    this.errors.push(offset);
    const other = mixRows(1, point, 1, offset);
    const sample = this.explicit(term, this.centred(other), 0);
    const { unit } = this.setting;
    const drop = this.mixScalars(1 / unit, this.value(term, point), -1 / unit, this.value(term, other));
    const depth = this.mixScalars(1, drop, 1 / unit, this.inner(this.whole(term, sample), offset));
    this.facts.push({ ...depth, constant: -this.constants[term].subgradientError });
    return sample;
  }

  /** At the minimiser, the weighted answers of the terms and the gradient of the square add up to the linear term. */
  private minimize(weights: readonly number[], linear: Row): Row {
    const { terms, unit } = this.setting;
    const x = this.fresh();
    const point = mixRows(1, SOLUTION, 1, x);
    const [last, ...others] = [...terms.keys()].filter((term) => weights[term] > 0).reverse();
    let rest = mixRows(1, linear, -weights[terms.length], point);
    for (const term of others) rest = mixRows(1, rest, -weights[term], this.whole(term, this.explicit(term, x, 0)));
    this.see(last, x, mixRows(1 / (weights[last] * unit), rest, -1, this.tilts[last]));
    return point;
  }

  /** The gradient at the result of a search is orthogonal to its directions, and so to each move along them (Drori and Taylor 2020). */
  private minimizeAlong([from, ...directions]: Row[]): Row {
    const x = this.fresh();
    const sample = this.explicit(0, x, 0);
    const { g = [] } = sample;
    this.binding.add(sample);
    this.searches.push({ index: x.length - 1, move: mixRows(1, x, -1, this.centred(from)), directions });
    const isSpanned = (other: Row): boolean => directions.some((direction) => isNearRow(direction, other, 0));
    const moves = this.searches.filter((search) => search.directions.every(isSpanned)).map(({ move }) => move);
    for (const direction of [...moves, ...directions])
      this.orthogonal(g, direction, 1 / (largestEntry(direction) || 1));
    return mixRows(1, SOLUTION, 1, x);
  }

  /** Whether x is an average of x* and of the basis vectors that are points of the set. */
  private isInSet(term: number, x: Row, tolerance = this.tolerance): boolean {
    if (this.find(term, x, tolerance) >= 0) return true;
    const vertices = new Set(this.verticesOf(term));
    const isAllowed = (weight: number, k: number): boolean =>
      Math.abs(weight) <= tolerance || (weight > 0 && vertices.has(k));
    return x.every(isAllowed) && x.reduce((sum, weight) => sum + weight, 0) <= 1 + tolerance;
  }
}
