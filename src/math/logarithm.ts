import { compileTerm, type Term } from "./arithmetic.js";

/** sign·2^log, which neither underflows nor overflows. */
interface Wide {
  sign: number;
  log: number;
}

function widen(value: number): Wide {
  return { sign: Math.sign(value), log: Math.log2(Math.abs(value)) };
}

function narrow({ sign, log }: Wide): number {
  return sign * 2 ** log;
}

function add(a: Wide, b: Wide): Wide {
  const [large, small] = a.log >= b.log ? [a, b] : [b, a];
  if (small.sign === 0) return large;
  const share = 1 + large.sign * small.sign * 2 ** (small.log - large.log);
  return { sign: large.sign * Math.sign(share), log: large.log + Math.log2(share) };
}

function negate({ sign, log }: Wide): Wide {
  return { sign: -sign, log };
}

function power({ sign, log }: Wide, exponent: number): Wide {
  if (exponent === 0) return widen(1);
  // A whole exponent comes back from its logarithm with a rounding error.
  const whole = Math.abs(exponent - Math.round(exponent)) < 1e-9 ? Math.round(exponent) : exponent;
  return { sign: sign === 0 ? Number(exponent < 0) : sign ** whole, log: log * whole };
}

const OPERATIONS: Record<string, (a: Wide, b: Wide) => Wide> = {
  add,
  subtract: (a, b) => add(a, negate(b)),
  multiply: (a, b) => ({ sign: a.sign * b.sign, log: a.log + b.log }),
  divide: (a, b) => ({ sign: a.sign * (b.sign || 1), log: a.log - b.log }),
  pow: (a, b) => power(a, narrow(b)),
  min: (a, b) => (add(a, negate(b)).sign > 0 ? b : a),
  max: (a, b) => (add(a, negate(b)).sign < 0 ? b : a),
  unaryMinus: negate,
  unaryPlus: (a) => a,
  abs: ({ sign, log }) => ({ sign: Math.abs(sign), log }),
  sqrt: (a) => power(a, 0.5),
  exp: (a) => ({ sign: 1, log: narrow(a) * Math.LOG2E }),
};

/** Doubles within these sizes have all their digits, and so do their products. */
const SAFE_SIZES = { least: 1e-150, most: 1e150 };

/** The value of a term, as a double wherever that is safe, since a double is the more accurate. */
function evaluate(term: Term, lookUp: (symbol: string) => number): number | Wide {
  if (typeof term !== "object") return typeof term === "number" ? term : lookUp(term);
  const { name } = term;
  const values = term.operands.map((operand) => evaluate(operand, lookUp));
  const operands = values.map((value) => (typeof value === "number" ? value : narrow(value)));
  const plain = compileTerm({ name, operands }, [], lookUp)([]);
  const isSafe = Math.abs(plain) > SAFE_SIZES.least && Math.abs(plain) < SAFE_SIZES.most;
  if (!OPERATIONS[name] || (isSafe && values.every((value) => typeof value === "number"))) return plain;
  const [a, b = a] = values.map((value) => (typeof value === "number" ? widen(value) : value));
  return OPERATIONS[name](a, b);
}

/** The base-2 logarithm of a term whose value may be too small for a double, such as 0.1^1000. NaN if it is negative. */
export function log2OfTerm(term: Term, lookUp: (symbol: string) => number): number {
  const value = evaluate(term, lookUp);
  if (typeof value === "number") return Math.log2(value);
  return value.sign >= 0 ? value.log : Number.NaN;
}
