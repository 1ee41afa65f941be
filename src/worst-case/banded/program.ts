/** Where entry (p, q) of a symmetric matrix lies among its packed lower triangle. */
export function packedIndex(p: number, q: number): number {
  return p >= q ? (p * (p + 1)) / 2 + q : (q * (q + 1)) / 2 + p;
}

export function packedLength(order: number): number {
  return (order * (order + 1)) / 2;
}

/** This index stands for the constant term, wherever a variable is expected. */
export const CONSTANT = -1;

/**
 * One constraint while it is being written. Its cells are the coefficients of a quadratic form, packed, which must be
 * positive semidefinite, and after them some numbers that must not be negative. Each cell is affine in the variables.
 */
export class Constraint {
  readonly order: number;
  /** The expected size of what each cell multiplies: first each vector's squared length, and then each number. */
  readonly sizes: number[];
  readonly terms = new Map<number, { cells: number[]; weights: number[] }>();

  constructor(order: number, sizes: number[]) {
    this.order = order;
    this.sizes = sizes;
  }

  /** Adds a further number that must not be negative, and gives its cell. */
  newCell(size = 1): number {
    return packedLength(this.order) + this.sizes.push(size) - 1 - this.order;
  }

  add(variable: number, cell: number, weight: number): void {
    if (weight === 0) return;
    const term = this.terms.get(variable);
    const at = term ? term.cells.indexOf(cell) : -1;
    if (!term) this.terms.set(variable, { cells: [cell], weights: [weight] });
    else if (at >= 0) term.weights[at] += weight;
    else {
      term.cells.push(cell);
      term.weights.push(weight);
    }
  }

  addAll(variable: number, weights: ArrayLike<number>, factor: number): void {
    if (this.terms.has(variable)) {
      for (let cell = 0; cell < weights.length; cell++) this.add(variable, cell, factor * weights[cell]);
      return;
    }
    const term = { cells: [] as number[], weights: [] as number[] };
    for (let cell = 0; cell < weights.length; cell++) {
      if (weights[cell] === 0) continue;
      term.cells.push(cell);
      term.weights.push(factor * weights[cell]);
    }
    this.terms.set(variable, term);
  }
}

/**
 * Maximise a linear function of free variables under many small constraints. A step of the solver is linear in their
 * number if each uses only variables that were made at about the same time, and those made last.
 */
export class BandedProgram {
  readonly objective: number[] = [];
  /** By constraint: its order, and where its cells and terms begin. The last two lists have one more entry. */
  readonly orders: number[] = [];
  readonly firstCell: number[] = [0];
  readonly firstTerm: number[] = [0];
  /** By term: its variable, and where its entries begin. */
  readonly variables: number[] = [];
  readonly firstEntry: number[] = [0];
  /** By entry: its cell within the constraint, and its weight. */
  readonly cells: number[] = [];
  readonly weights: number[] = [];
  /** By cell: the constant term, and the size of a diagonal cell or 0. */
  readonly constants: number[] = [];
  readonly sizes: number[] = [];

  newVariable(gain = 0): number {
    return this.objective.push(gain) - 1;
  }

  require({ order, sizes, terms }: Constraint): void {
    const first = this.constants.length;
    for (let p = 0; p < order; p++) for (let q = 0; q <= p; q++) this.sizes.push(p === q ? sizes[p] : 0);
    for (let k = order; k < sizes.length; k++) this.sizes.push(sizes[k]);
    while (this.constants.length < this.sizes.length) this.constants.push(0);
    // The solver pairs each term with those before it, at the cost of the earlier one, so the sparsest come first.
    for (const [variable, { cells, weights }] of [...terms].sort(([, a], [, b]) => a.cells.length - b.cells.length)) {
      for (let k = 0; k < cells.length; k++) {
        if (variable === CONSTANT) this.constants[first + cells[k]] = weights[k];
        else {
          this.cells.push(cells[k]);
          this.weights.push(weights[k]);
        }
      }
      if (variable === CONSTANT) continue;
      this.variables.push(variable);
      this.firstEntry.push(this.cells.length);
    }
    this.orders.push(order);
    this.firstCell.push(this.constants.length);
    this.firstTerm.push(this.variables.length);
  }
}
