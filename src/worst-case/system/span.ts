import { copyOf, norm, scale, type Vector } from "../../math/vector.js";

/** The span of a few vectors, kept as a QR factorisation that grows by one vector at a time. */
export class Span {
  readonly members: Vector[] = [];
  private readonly orthonormal: Vector[] = [];
  /** Column j holds the coordinates of member j in the orthonormal basis. */
  private readonly columns: number[][] = [];

  /** Gram–Schmidt, run twice so that the rest is orthogonal to within rounding. */
  private split(vector: Vector): { along: number[]; rest: Vector } {
    const rest = copyOf(vector);
    const along = this.orthonormal.map(() => 0);
    for (let pass = 0; pass < 2; pass++) {
      for (let j = 0; j < along.length; j++) {
        const axis = this.orthonormal[j];
        let part = 0;
        for (let i = 0; i < rest.length; i++) part += axis[i] * rest[i];
        for (let i = 0; i < rest.length; i++) rest[i] -= part * axis[i];
        along[j] += part;
      }
    }
    return { along, rest };
  }

  /** Adds the vector if it lies further than `tolerance` from the span, and says whether it did. */
  add(vector: Vector, tolerance: number): boolean {
    const { along, rest } = this.split(vector);
    const distance = norm(rest);
    if (!(distance > tolerance)) return false;
    this.members.push(vector);
    this.orthonormal.push(scale(rest, 1 / distance));
    this.columns.push([...along, distance]);
    return true;
  }

  /** The weights on the members that come closest to the vector, and how far that is from it. */
  fit(vector: Vector): { weights: number[]; distance: number } {
    const { along: weights, rest } = this.split(vector);
    for (let j = weights.length - 1; j >= 0; j--) {
      weights[j] /= this.columns[j][j];
      for (let i = 0; i < j; i++) weights[i] -= weights[j] * this.columns[j][i];
    }
    return { weights, distance: norm(rest) };
  }
}
