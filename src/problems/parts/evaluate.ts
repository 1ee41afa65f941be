import { compileTerm, type Term as Tree, UNARY } from "../../math/arithmetic.js";
import { parseFormula, unknownSymbol } from "../../math/formula.js";
import { InputError } from "../../math/input-error.js";
import { AT_SOLUTION, CALLS, OF_OTHER_RUN, parseNotation } from "./notation.js";
import { STARTS } from "./question.js";
import { namesIn, type Setting, type Share, shareOf } from "./setting.js";

/** What formulas are worked out in: numbers on a real problem, or the unknowns of a program. */
export interface Algebra<V, S> {
  solution: V;
  /** a·u + b·v. */
  mixVectors(a: number, u: V, b: number, v: V): V;
  mixScalars(a: number, s: S, b: number, r: S): S;
  constant(value: number): S;
  inner(u: V, v: V): S;
  /** A term's value at x, less its value at x*. */
  value(term: number, x: V): S;
  /** A term's answer at x, if it has one that is known. */
  element(term: number, x: V): V | undefined;
  resolvent(term: number, z: V, step: number): V;
}

/** What the code yielded. */
export interface Yields<V> {
  /** The point or number of that name at step t of the first run, or of the `other`. */
  read(name: string, t: number, other: boolean): { vector: V } | number | undefined;
  names(): string[];
  /** The code ended before its first yield. */
  isEmpty?: boolean;
}

/** `levels` has the multiple of each term's value at x* that the scalar leaves out. They must cancel. */
type Scalar<S> = { scalar: S; levels: number[] };
type Value<V, S> = number | { vector: V } | Scalar<S>;

const LINEAR =
  "Add up multiples of values such as f(x) - f*, squared norms such as |x - x*|^2 and inner products such as <grad(f, x), x - x*>.";
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  pow: (a, b) => a ** b,
};
/** Multiples of a value that cancel to within this share of the formula's weights cancel exactly on paper. */
const CANCELLED = 1e-9;

/** A formula cannot be worked out on what the code yielded. */
export class FormulaFault extends InputError {}

/** A formula needs what the code would have yielded, had it not ended at once. */
export class NothingYielded extends FormulaFault {}

/** The most operands that each call may have. A part has one. */
const OPERANDS: Record<string, number> = { innerProduct: 2, atStep: 2, grad: 2, project: 2, prox: 3, resolvent: 3 };

/** The values of the question's sequences at steps 0 to T + 1. */
function sequencesOf({ question: { sequences = {}, steps }, scope }: Setting): Map<string, number[]> {
  const names = Object.keys(sequences);
  const columns = names.map((name) => [parseFormula(String(sequences[name].first)).evaluate(scope)]);
  const rules = names.map((name) => parseFormula(sequences[name].next).compile(scope, [...names, "t"]));
  for (let t = 0; t <= steps && names.length > 0; t++) {
    const before = [...columns.map((column) => column[t]), t];
    for (const [i, column] of columns.entries()) column.push(rules[i](before));
  }
  return new Map(names.map((name, i) => [name, columns[i]]));
}

/** Works out a question's formulas on one path of a run. */
export class Evaluator<V, S> {
  private readonly setting: Setting;
  private readonly algebra: Algebra<V, S>;
  private readonly sequences: Map<string, number[]>;
  private readonly names: string[];
  // A run's formulas are worked out at each of its steps, so what does not change is looked up once.
  private readonly trees = { inPoints: new Map<string, Tree>(), inNumbers: new Map<string, Tree>() };
  private readonly shares = new Map<Tree, Share>();
  private text = "";
  private t = 0;
  private yields!: Yields<V>;
  private largestLevel = 0;

  constructor(setting: Setting, algebra: Algebra<V, S>) {
    this.setting = setting;
    this.algebra = algebra;
    this.sequences = sequencesOf(setting);
    this.names = namesIn(setting);
  }

  /** A start or a measure at step t. */
  scalar(text: string, yields: Yields<V>, t: number): S {
    const { scalar, levels } = this.asScalar(this.run(text, this.names, yields, t));
    const open = levels.findIndex((level) => Math.abs(level) > CANCELLED * this.largestLevel);
    if (open < 0) return scalar;
    const { name } = this.setting.parts[this.setting.terms[open].part];
    throw this.fault(`changes when a constant is added to ${name}. Subtract ${name}*, F* or another of its values.`);
  }

  /** A bound at step t, which may use the numbers that the code yields, but not its points. */
  number(text: string, yields: Yields<V>, t: number): number {
    return this.asNumber(this.run(text, [], yields, t), "must be a number, in which no point appears.");
  }

  private run(text: string, names: string[], yields: Yields<V>, t: number): Value<V, S> {
    this.text = text;
    this.yields = yields;
    this.t = t;
    this.largestLevel = 0;
    const trees = names.length > 0 ? this.trees.inPoints : this.trees.inNumbers;
    if (!trees.has(text)) trees.set(text, parseNotation(text, names));
    return this.evaluate(trees.get(text) as Tree);
  }

  private fault(sentence: string): InputError {
    return new FormulaFault(`The formula "${this.text}" ${sentence}`);
  }

  private asNumber(value: Value<V, S>, otherwise = `is not linear in values and inner products. ${LINEAR}`): number {
    if (typeof value === "number") return value;
    throw this.fault(otherwise);
  }

  private asVector(tree: Tree | undefined): V {
    const value = tree === undefined ? 0 : this.evaluate(tree);
    if (typeof value === "object" && "vector" in value) return value.vector;
    throw this.fault("has a number, or nothing, where a point belongs.");
  }

  private asScalar(value: Value<V, S>): Scalar<S> {
    if (typeof value === "number") return { scalar: this.algebra.constant(value), levels: [] };
    if ("scalar" in value) return value;
    throw this.fault(`has a point where a number belongs. ${LINEAR}`);
  }

  private mix(a: number, u: Value<V, S>, b: number, v: Value<V, S>): Value<V, S> {
    if (typeof u === "object" && typeof v === "object" && "vector" in u && "vector" in v) {
      return { vector: this.algebra.mixVectors(a, u.vector, b, v.vector) };
    }
    const [s, r] = [this.asScalar(u), this.asScalar(v)];
    const longer = s.levels.length > r.levels.length ? s.levels : r.levels;
    const levels = longer.map((_, i) => a * (s.levels[i] ?? 0) + b * (r.levels[i] ?? 0));
    this.largestLevel = Math.max(this.largestLevel, ...levels.map(Math.abs));
    return { scalar: this.algebra.mixScalars(a, s.scalar, b, r.scalar), levels };
  }

  private symbol(symbol: string, t: number): Value<V, S> {
    const { scope, question } = this.setting;
    if (symbol === "t") return t;
    if (symbol.endsWith(AT_SOLUTION)) {
      const name = symbol.slice(0, -AT_SOLUTION.length);
      return name === "x" ? { vector: this.algebra.solution } : this.apply(name, this.algebra.solution);
    }
    if (symbol === "gap0" && question.start === STARTS.gap) return scope.R ** 2;
    const name = symbol.endsWith(OF_OTHER_RUN) ? symbol.slice(0, -OF_OTHER_RUN.length) : symbol;
    const isConstant = name !== "x" && Object.hasOwn(scope, name) && typeof scope[name] !== "string";
    const constant = isConstant ? Number(scope[name]) : undefined;
    const value = this.sequences.get(name)?.[t] ?? constant ?? this.yields.read(name, t, name !== symbol);
    if (value !== undefined) return value;
    if (this.yields.isEmpty) throw new NothingYielded(`The code ended before it yielded ${name}.`);
    const known = [...this.yields.names(), ...this.sequences.keys(), ...Object.keys(scope), "t"];
    throw known.includes(name)
      ? this.fault(`needs ${name} at step ${t}, where it has no value.`)
      : unknownSymbol(this.text, name, known);
  }

  /** The terms that a name stands for, each with its weight. */
  private termsOf(name: Tree): Share {
    const found = this.shares.get(name) ?? shareOf(this.setting, String(name));
    this.shares.set(name, found);
    if (found.length > 0) return found;
    throw this.fault(`needs the name of a part. Choose from: ${["F", ...this.names].join(", ")}.`);
  }

  private element(name: Tree, x: V): { vector: V } {
    const elements = this.termsOf(name).map(([term, weight]) => {
      const vector = this.algebra.element(term, x);
      if (vector !== undefined) return this.algebra.mixVectors(weight, vector, 0, vector);
      const part = this.setting.terms[term].name;
      throw this.fault(
        `needs ${part} at a point that its resolvent did not give, where it may have no answer. ` +
          `Yield the resolvent's result, or give a measure such as "|x - resolvent(${part}, x, 1)|^2".`,
      );
    });
    return { vector: elements.reduce((u, v) => this.algebra.mixVectors(1, u, 1, v)) };
  }

  /** f(x) is a function's value, A(x) an operator's, and F(x) that of the whole problem. */
  private apply(name: string, x: V): Value<V, S> {
    const { terms } = this.setting;
    const own = this.termsOf(name);
    const kinds = own.map(([term]) => terms[term].class.kind);
    if (kinds.includes("map")) return this.mix(1, { vector: x }, -1, this.element(name, x));
    if (kinds.includes("operator")) return this.element(name, x);
    return own.reduce<Value<V, S>>((sum, [term, weight]) => {
      const levels = terms.map(({ class: { kind } }, i) => Number(i === term && kind === "function"));
      return this.mix(1, sum, weight, { scalar: this.algebra.value(term, x), levels });
    }, 0);
  }

  private resolvent([name, z, step = 1]: Tree[]): { vector: V } {
    const [[term], another] = this.termsOf(name);
    if (another || !this.setting.terms[term].class.oracles.includes("resolvent")) {
      throw this.fault(`needs a prox or resolvent of ${name}, which has none.`);
    }
    const size = this.asNumber(this.evaluate(step));
    if (!(size > 0 && Number.isFinite(size))) throw this.fault("has a step that is not positive.");
    return { vector: this.algebra.resolvent(term, this.asVector(z), size) };
  }

  private arithmetic(name: string, a: Value<V, S>, b: Value<V, S>): Value<V, S> {
    if (typeof a === "number" && typeof b === "number") {
      return (
        UNARY.get(name)?.(a) ?? ARITHMETIC[name]?.(a, b) ?? compileTerm({ name, operands: [a, b] }, [], Number)([])
      );
    }
    if (name === "add" || name === "subtract") return this.mix(1, a, name === "add" ? 1 : -1, b);
    if (name === "unaryPlus" || name === "unaryMinus") return this.mix(name === "unaryPlus" ? 1 : -1, a, 0, a);
    if (name === "multiply") return typeof a === "number" ? this.mix(a, b, 0, b) : this.mix(this.asNumber(b), a, 0, a);
    return name === "divide" ? this.mix(1 / this.asNumber(b), a, 0, a) : this.asNumber(a) + this.asNumber(b);
  }

  private evaluate(tree: Tree): Value<V, S> {
    if (typeof tree === "number") return tree;
    if (typeof tree === "string") return this.symbol(tree, this.t);
    const { name, operands } = tree;
    const [first, second] = operands;
    if (operands.length > (OPERANDS[name] ?? 1) && (CALLS.includes(name) || this.names.includes(name)))
      throw this.fault("has too many commas in a norm, an inner product or a call.");
    if (name === "squaredNorm" || name === "innerProduct") {
      const u = this.asVector(first);
      return { scalar: this.algebra.inner(u, name === "squaredNorm" ? u : this.asVector(second)), levels: [] };
    }
    if (name === "atStep") {
      const t = this.asNumber(this.evaluate(second));
      if (Number.isInteger(t) && t >= 0) return this.symbol(String(first), t);
      throw this.fault(`needs ${first} at step ${t}.`);
    }
    if (name === "grad") return this.element(first, this.asVector(second));
    if (name === "prox" || name === "resolvent" || name === "project") return this.resolvent(operands);
    if (name === "F" || this.names.includes(name)) return this.apply(name, this.asVector(first));
    const a = this.evaluate(first);
    return this.arithmetic(name, a, second === undefined ? a : this.evaluate(second));
  }
}
