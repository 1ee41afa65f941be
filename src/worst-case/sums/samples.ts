import { isNearRow, largestEntry, mixRows, type Row } from "../../math/rows.js";
import type { Algebra } from "../../problems/parts/evaluate.js";
import { mixQuadratics, type Quadratic, square } from "./quadratic.js";
import { SampleStore } from "./sample-store.js";

interface Resolved {
  term: number;
  step: number;
  from: Row;
  x: Row;
}

/** The samples as formulas see them: vectors are rows, and numbers are quadratics. */
export class Samples extends SampleStore implements Algebra<Row, Quadratic> {
  /** While this is set, a point at which a set's value is asked for is assumed to lie in it. */
  assumesFinite = false;
  private readonly resolved: Resolved[] = [];

  resolvent(term: number, z: Row, step: number, proxError = 0, tolerance = this.tolerance): Row {
    const isSet = this.setting.terms[term].class.kind === "set";
    const from = this.centred(z);
    // A new vector for an answer that is already known would leave the program no interior, and stall the solver.
    if (isSet && proxError === 0 && this.isInSet(term, from, tolerance)) return z;
    const isSame = (call: Resolved): boolean =>
      call.term === term && call.step === step && isNearRow(call.from, from, tolerance);
    const earlier = proxError === 0 && this.resolved.find(isSame);
    if (earlier) return mixRows(1, this.solution, 1, earlier.x);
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
    return mixRows(1, this.solution, 1, x);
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
    return mixQuadratics(a, s, b, r);
  }
}
