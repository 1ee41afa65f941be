/** A weighted sum of rows of one array. Adding four rows in each pass saves most of the loads and stores. */
export class RowSum {
  private readonly weights: Float64Array;
  private readonly starts: Int32Array;
  private count = 0;

  constructor(capacity: number) {
    this.weights = new Float64Array(capacity);
    this.starts = new Int32Array(capacity);
  }

  /** Adds the row that starts at this index. */
  add(weight: number, start: number): void {
    if (weight === 0) return;
    this.weights[this.count] = weight;
    this.starts[this.count++] = start;
  }

  /** Writes the first `length` entries of the sum into `out`, starting at `at`, and begins a new sum. */
  write(rows: Float64Array, length: number, out: Float64Array, at: number): void {
    const { weights, starts, count } = this;
    const end = at + length;
    for (let c = at; c < end; c++) out[c] = 0;
    let k = 0;
    // biome-ignore format: one line for each row
    for (; k + 3 < count; k += 4) {
      const w0 = weights[k],     s0 = starts[k] - at;
      const w1 = weights[k + 1], s1 = starts[k + 1] - at;
      const w2 = weights[k + 2], s2 = starts[k + 2] - at;
      const w3 = weights[k + 3], s3 = starts[k + 3] - at;
      for (let c = at; c < end; c++) {
        out[c] += w0 * rows[(s0 + c) | 0] + w1 * rows[(s1 + c) | 0] + w2 * rows[(s2 + c) | 0] + w3 * rows[(s3 + c) | 0];
      }
    }
    for (; k < count; k++) {
      const weight = weights[k];
      const start = starts[k] - at;
      for (let c = at; c < end; c++) out[c] += weight * rows[(start + c) | 0];
    }
    this.count = 0;
  }
}
