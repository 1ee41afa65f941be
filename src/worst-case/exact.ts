/** Doubles as integers: each that has been admitted is its integer divided by 2^bits, exactly. */
export interface FixedPoint {
  bits: number;
  admit(value: number): void;
  of(value: number): bigint;
  /** `of(value)` times an integer. */
  times(value: number, integer: bigint): bigint;
}

const view = new DataView(new ArrayBuffer(8));

/** The power of two that the last bit of a double stands for. */
function lastPlace(value: number): number {
  view.setFloat64(0, value);
  return Math.max(1, (view.getUint16(0) >> 4) & 0x7ff) - 1075;
}

/** value·2^exponent, in two halves so that the power itself never overflows. */
export function timesPowerOfTwo(value: number, exponent: number): number {
  const half = exponent >> 1;
  return value * powerOfTwo(half) * powerOfTwo(exponent - half);
}

function powerOfTwo(exponent: number): number {
  view.setUint32(0, Math.max(0, Math.min(2047, exponent + 1023)) << 20);
  view.setUint32(4, 0);
  return view.getFloat64(0);
}

/**
 * The exponent of a double's lowest bit that is set. Numbers such as powers of two end in zeros, which need no place.
 */
function lowestBit(value: number): number {
  const place = lastPlace(value);
  const [high, low] = [(view.getUint32(0) & 0xfffff) | 0x100000, view.getUint32(4)];
  return low === 0 ? place + 63 - Math.clz32(high & -high) : place + 31 - Math.clz32(low & -low);
}

/** Starts a fixed-point scale. Every double must be admitted before any is converted. */
export function fixedPoint(): FixedPoint {
  return {
    bits: 0,
    admit(value) {
      if (!Number.isInteger(value)) this.bits = Math.max(this.bits, -lowestBit(value));
    },
    of(value) {
      const whole = timesPowerOfTwo(value, this.bits);
      if (Number.isFinite(whole)) return BigInt(whole);
      const place = lastPlace(value);
      return BigInt(timesPowerOfTwo(value, -place)) << BigInt(this.bits + place);
    },
    times(value, integer) {
      if (value === 0) return 0n;
      return this.bits === 0 && Math.abs(value) === 1 ? (value > 0 ? integer : -integer) : this.of(value) * integer;
    },
  };
}

function bitLength(value: bigint): number {
  return 4 * value.toString(16).length;
}

/** The least double, or nearly, that is at least numerator/denominator, for positive integers. */
export function quotientRoundedUp(numerator: bigint, denominator: bigint): number {
  const shift = 80 - bitLength(numerator) + bitLength(denominator);
  // The quotient has more bits than a double, so one more unit in the last place covers both of its roundings.
  const quotient = Number((numerator << BigInt(shift)) / denominator) * (1 + 2 ** -52);
  return Math.max(timesPowerOfTwo(quotient, -shift), 1e-300);
}

/** The bits of a Cholesky factor's entries. A matrix passes if its scaled condition number is below about 2^80. */
const FACTOR_BITS = 96;

/** The square root of a positive integer, to about 100 bits: a double's, and then one step of Newton's method. */
function squareRoot(value: bigint): bigint {
  const guess = BigInt(Math.ceil(Math.sqrt(Number(value))));
  return (guess + value / guess) >> 1n;
}

/**
 * Whether a symmetric integer matrix, given by its lower triangle, is provably positive semidefinite. Its rows and
 * columns are scaled by powers of two, which gives Z. A rounded Cholesky factorisation only suggests R: the proof is
 * that Z − R·Rᵀ, computed exactly, is diagonally dominant.
 */
export function isPositiveSemidefinite(matrix: bigint[][]): boolean {
  const isZero = (i: number): boolean => matrix.every((row, j) => (j < i ? matrix[i][j] : row[i]) === 0n);
  const used = [...matrix.keys()].filter((i) => !isZero(i));
  if (used.some((i) => matrix[i][i] <= 0n)) return false;
  const n = used.length;
  const halves = used.map((i) => bitLength(matrix[i][i]) >> 1);
  const top = Math.max(FACTOR_BITS, ...halves);
  const excess = BigInt(2 * (top - FACTOR_BITS));
  // Each pivot holds this much back, which covers the rounding of its row and its column.
  const reserve = BigInt(4 * n) << BigInt(FACTOR_BITS);
  const R = used.map((): bigint[] => []);
  const margins = new Array<bigint>(n).fill(0n);
  for (let r = 0; r < n; r++) {
    for (let c = 0; c <= r; c++) {
      const entry = matrix[used[r]][used[c]] << BigInt(2 * top - halves[r] - halves[c]);
      let product = 0n;
      for (let k = 0; k < c; k++) product += R[r][k] * R[c][k];
      const left = (entry >> excess) - product;
      if (c === r && left <= reserve) return false;
      R[r][c] = c === r ? squareRoot(left - reserve) : left / R[c][c];
      const rest = entry - ((product + R[r][c] * R[c][c]) << excess);
      if (c === r) margins[r] += rest;
      else {
        const size = rest < 0n ? -rest : rest;
        margins[r] -= size;
        margins[c] -= size;
      }
    }
  }
  return margins.every((margin) => margin >= 0n);
}
