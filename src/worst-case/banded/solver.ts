import { addScaled, copyOf, dot, freshVector, type Vector } from "../../math/vector.js";
import { FORM, GRAM, invert, isInside, kronecker, subtractProduct } from "./cone.js";
import { type BandedProgram, packedLength } from "./program.js";
import { Skyline } from "./skyline.js";

/** How near a step goes to the boundary of the cone, when it was hardly blocked and when it was badly blocked. */
const BOLDEST_STEP = 0.97;
const MOST_TIMID_STEP = 0.8;
/** While y is infeasible the gap keeps this share of itself, or it would close as fast as y nears the cone. */
const INFEASIBLE_CENTERING = 0.3;

/**
 * A primal-dual interior-point method, in the HKM direction with Mehrotra's corrector, for a `BandedProgram`. The
 * constraints are Z = F₀ + Σ yᵢFᵢ, and X is their multiplier. Once `isFeasible`, y is strictly inside every one.
 */
export class BandedSolver {
  readonly y: Vector;
  isFeasible = false;
  /** ⟨X, Z⟩, which bounds how far `value` is from the maximum once both sides are feasible. */
  gap: number;
  /** The share of X's first infeasibility that is left. */
  residual = 1;

  private readonly orders: Int32Array;
  private readonly firstCell: Int32Array;
  private readonly firstTerm: Int32Array;
  private readonly variables: Int32Array;
  private readonly firstEntry: Int32Array;
  /** By entry: its cell among those of all constraints. */
  private readonly cells: Int32Array;
  private readonly weights: Vector;
  private readonly constants: Vector;
  private readonly objective: Vector;
  private readonly degree: number;
  private readonly schur: Skyline;
  /** Each constraint's map from a change in Z to the change in X that keeps their product. */
  private readonly K: Vector;
  private readonly X: Vector;
  private readonly Z: Vector;
  private readonly W: Vector;
  private readonly dX: Vector;
  private readonly dZ: Vector;
  private readonly dy: Vector;
  private readonly aim: Vector;
  private readonly excess: Vector;
  private readonly image: Vector;

  constructor(program: BandedProgram) {
    this.orders = Int32Array.from(program.orders);
    this.firstCell = Int32Array.from(program.firstCell);
    this.firstTerm = Int32Array.from(program.firstTerm);
    this.variables = Int32Array.from(program.variables);
    this.firstEntry = Int32Array.from(program.firstEntry);
    this.cells = Int32Array.from(program.cells);
    this.weights = copyOf(program.weights);
    this.constants = copyOf(program.constants);
    this.objective = copyOf(program.objective);
    const { orders, firstCell, firstTerm, variables, firstEntry, cells } = this;
    const first = Int32Array.from(this.objective.keys());
    let kroneckerLength = 0;
    for (let k = 0; k < orders.length; k++) {
      let least = first.length;
      for (let i = firstTerm[k]; i < firstTerm[k + 1]; i++) least = Math.min(least, variables[i]);
      for (let i = firstTerm[k]; i < firstTerm[k + 1]; i++) first[variables[i]] = Math.min(first[variables[i]], least);
      for (let e = firstEntry[firstTerm[k]]; e < firstEntry[firstTerm[k + 1]]; e++) cells[e] += firstCell[k];
      kroneckerLength += packedLength(orders[k]) ** 2;
    }
    this.schur = new Skyline(first);
    this.K = freshVector(kroneckerLength);
    this.X = copyOf(program.sizes);
    this.Z = this.X.map((size) => (size > 0 ? 1 / size : 0));
    const zeros = (): Vector => freshVector(this.X.length);
    [this.W, this.dX, this.dZ, this.aim, this.excess, this.image] = Array.from({ length: 6 }, zeros);
    this.y = freshVector(first.length);
    this.dy = freshVector(first.length);
    this.gap = dot(this.X, this.Z);
    this.degree = Math.round(this.gap);
  }

  get value(): number {
    return dot(this.objective, this.y);
  }

  /** An upper bound on the maximum, once `residual` is negligible. */
  get bound(): number {
    return dot(this.constants, this.X);
  }

  /** Takes one step. The result is false if rounding has ended progress, and then y is as it was. */
  advance(): boolean {
    const { X, Z, W, dX, dZ, aim } = this;
    if (!this.isFeasible) this.tryToBeFeasible();
    if (!this.factor()) return false;

    aim.fill(0);
    this.findDirection();
    const [primal, dual] = [this.reach(X, dX, GRAM, 1), this.reach(Z, dZ, FORM, 1)];
    const predicted = this.gapAfter(primal, dual);
    const shortest = Math.min(primal, dual);
    const centering = Math.max(
      Math.min(1, Math.max(predicted / this.gap, 0) ** Math.max(1, 3 * shortest ** 2)),
      this.isFeasible ? 0 : INFEASIBLE_CENTERING * shortest ** 2,
    );
    addScaled(aim, (centering * this.gap) / this.degree, W);
    this.subtractSecondOrder();
    this.findDirection();

    const fraction = MOST_TIMID_STEP + (BOLDEST_STEP - MOST_TIMID_STEP) * shortest;
    const primalStep = fraction * this.reach(X, dX, GRAM, 1 / fraction);
    const dualStep = fraction * this.reach(Z, dZ, FORM, 1 / fraction);
    if (!(primalStep > 0 && dualStep > 0)) return false;
    this.gap = this.gapAfter(primalStep, dualStep);
    for (let c = 0; c < X.length; c++) {
      X[c] += primalStep * dX[c];
      Z[c] += dualStep * dZ[c];
    }
    addScaled(this.y, dualStep, this.dy);
    this.residual *= 1 - primalStep;
    return true;
  }

  private gapAfter(primalStep: number, dualStep: number): number {
    const { X, Z, dX, dZ } = this;
    let gap = 0;
    for (let c = 0; c < X.length; c++) gap += (X[c] + primalStep * dX[c]) * (Z[c] + dualStep * dZ[c]);
    return gap;
  }

  /** Sets `excess` to the constraints at y less Z, and takes the constraints for Z if they are at least half of it. */
  private tryToBeFeasible(): void {
    const { excess, Z } = this;
    excess.set(this.constants);
    this.addConstraints(this.y, excess);
    addScaled(excess, -1, Z);
    this.isFeasible = this.reach(Z, excess, FORM, 2) === 2;
    if (!this.isFeasible) return;
    addScaled(Z, 1, excess);
    excess.fill(0);
    this.gap = dot(this.X, Z);
  }

  /** out ← out + Σ yᵢFᵢ. */
  private addConstraints(y: Vector, out: Vector): void {
    const { variables, firstEntry, cells, weights } = this;
    for (let i = 0, e = 0; i < variables.length; i++) {
      const value = y[variables[i]];
      for (const end = firstEntry[i + 1]; e < end; e++) out[cells[e]] += value * weights[e];
    }
  }

  /** Forms and factors the Schur complement, whose entries are ⟨Fᵢ, X·Fⱼ·Z⁻¹⟩. */
  private factor(): boolean {
    const { orders, firstCell, firstTerm, variables, firstEntry, cells, weights, X, Z, W, K, image } = this;
    const { entries, origins } = this.schur;
    entries.fill(0);
    for (let k = 0, map = 0; k < orders.length; k++) {
      const at = firstCell[k];
      const m = packedLength(orders[k]);
      const tail = at + m;
      const end = firstCell[k + 1];
      if (!invert(Z, W, at, orders[k])) return false;
      kronecker(X, W, at, orders[k], K, map);
      for (let c = tail; c < end; c++) W[c] = 1 / Z[c];
      const first = firstTerm[k];
      const last = firstTerm[k + 1];
      for (let i = first; i < last; i++) {
        // `image` is X·Fᵢ·Z⁻¹, which takes in two rows of K at a time.
        const stop = firstEntry[i + 1];
        for (let c = at; c < end; c++) image[c] = 0;
        for (let e = firstEntry[i]; e < stop; e++) {
          const cell = cells[e];
          const weight = weights[e];
          const from = (map + (cell - at) * m - at) | 0;
          if (cell >= tail) image[cell] = weight * X[cell] * W[cell];
          else if (e + 1 < stop && cells[e + 1] < tail) {
            const next = (map + (cells[++e] - at) * m - at) | 0;
            const other = weights[e];
            for (let c = at; c < tail; c++) image[c] += weight * K[(from + c) | 0] + other * K[(next + c) | 0];
          } else for (let c = at; c < tail; c++) image[c] += weight * K[(from + c) | 0];
        }
        const a = variables[i];
        for (let j = first, e = firstEntry[j]; j <= i; j++) {
          let sum = 0;
          for (const until = firstEntry[j + 1]; e < until; e++) sum += weights[e] * image[cells[e]];
          const b = variables[j];
          entries[(a >= b ? origins[a] + b : origins[b] + a) | 0] += sum;
        }
      }
      map += m * m;
    }
    this.schur.factor();
    return true;
  }

  /** out ← `aim` − X·F·Z⁻¹. */
  private respond(F: Vector, out: Vector): void {
    const { orders, firstCell, X, W, K, aim } = this;
    for (let k = 0, map = 0; k < orders.length; k++) {
      const at = firstCell[k];
      const tail = at + packedLength(orders[k]);
      for (let c = at; c < tail; c++) {
        let sum = aim[c];
        for (let d = at; d < tail; d++) sum -= K[map++] * F[d];
        out[c] = sum;
      }
      for (let c = tail; c < firstCell[k + 1]; c++) out[c] = aim[c] - X[c] * F[c] * W[c];
    }
  }

  /** Newton's step to a feasible pair whose X is `aim`, less what the change in Z takes from it. */
  private findDirection(): void {
    const { variables, firstEntry, cells, weights, dX, dZ, dy, excess } = this;
    if (this.isFeasible) dX.set(this.aim);
    else this.respond(excess, dX);
    dy.set(this.objective);
    for (let i = 0, e = 0; i < variables.length; i++) {
      let sum = 0;
      for (const end = firstEntry[i + 1]; e < end; e++) sum += weights[e] * dX[cells[e]];
      dy[variables[i]] += sum;
    }
    this.schur.solve(dy);
    dZ.set(excess);
    this.addConstraints(dy, dZ);
    this.respond(dZ, dX);
    addScaled(dX, -1, this.X);
  }

  private subtractSecondOrder(): void {
    const { orders, firstCell, dX, dZ, W, aim } = this;
    for (let k = 0; k < orders.length; k++) {
      subtractProduct(dX, dZ, W, firstCell[k], orders[k], aim);
      for (let c = firstCell[k] + packedLength(orders[k]); c < firstCell[k + 1]; c++) aim[c] -= dX[c] * dZ[c] * W[c];
    }
  }

  /** The longest step, up to `limit`, that keeps S + step·D inside the cone, to within a few percent. */
  private reach(S: Vector, D: Vector, offDiagonal: number, limit: number): number {
    const { orders, firstCell } = this;
    let step = limit;
    for (let k = 0; k < orders.length; k++) {
      const at = firstCell[k];
      for (let c = at + packedLength(orders[k]); c < firstCell[k + 1]; c++)
        if (!(S[c] + step * D[c] >= 0)) step = -S[c] / D[c];
      for (
        let shrink = 0.98;
        !isInside(S, step, D, at, orders[k], offDiagonal);
        shrink = Math.max(0.9, shrink - 0.01)
      ) {
        step *= shrink;
        if (!(step > 1e-9)) return 0;
      }
    }
    return step;
  }
}
