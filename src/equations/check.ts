import { distance } from "fastest-levenshtein";
import { InputError, suggest } from "../math/input-error.js";
import { CONSTANTS, FUNCTIONS, INPUTS, SHAPE_NAMES } from "./operations.js";
import {
  type Assignment,
  type Block,
  type Expression,
  errorAt,
  type Line,
  type Name,
  namesAssigned,
  namesRead,
  statementsOf,
} from "./syntax.js";

/** The hyperparameters by name, each with the words that it may be. A number or a flag has none. */
export type Vocabulary = ReadonlyMap<string, readonly string[]>;

/** Other people's names for what has a fixed name here. */
const USUAL_NAMES = new Map([
  ...["lr", "eta", "alpha", "rate"].map((name) => [name, "learningRate"] as const),
  ...["w", "p", "theta", "param"].map((name) => [name, "x"] as const),
  ["grad", "g"],
  ["eps", "epsilon"],
  ["lambda", "weightDecay"],
  ["wd", "weightDecay"],
]);

/**
 * Whether `name` looks like a misspelling of `meant`. Short names do not count, since they are all near one another,
 * and `beta1` is no misspelling of `beta2`.
 */
function isNearMiss(name: string, meant: string): boolean {
  const [a, b] = [name, meant].map((one) => one.toLowerCase().replaceAll("_", ""));
  if (a === b) return name.length > 1;
  if (a.replace(/\d/g, "") === b.replace(/\d/g, "")) return false;
  const swapped = [...a].sort().join() === [...b].sort().join();
  return b.length >= 4 && distance(a, b) <= (b.length >= 8 || swapped ? 2 : 1);
}

class Checker {
  private readonly assigned: Set<string>;
  private readonly read: Set<string>;
  /** The names that an earlier line reads or assigns. */
  private readonly seen = new Set<string>();
  private readonly started = new Set<string>();
  private readonly indexed = new Map<string, boolean>();
  private axis: string | undefined;
  private repeating = false;
  private readonly hyper: Vocabulary;

  constructor(equations: Block, hyper: Vocabulary) {
    this.hyper = hyper;
    this.assigned = namesAssigned(equations);
    this.read = namesRead(equations);
  }

  block(block: Block): void {
    for (const statement of block) {
      const { line } = statement;
      if (statement.kind !== "axes") this.expression(line, statement.value);
      if (statement.kind === "assign") this.assignment(statement);
      else if (statement.kind === "if") {
        this.block(statement.body);
        this.block(statement.otherwise);
      } else {
        if (this.repeating || this.axis) throw errorAt(line, "a loop cannot be inside another.");
        if (statement.kind === "repeat") this.repeating = true;
        else if (this.isTaken(statement.index))
          throw errorAt(line, `"${statement.index}" already means something else.`);
        else this.axis = statement.index;
        this.block(statement.body);
        [this.axis, this.repeating] = [undefined, false];
      }
    }
  }

  private isTaken(name: string): boolean {
    return this.assigned.has(name) || this.hyper.has(name) || INPUTS.includes(name);
  }

  private assignment({ line, target, start }: Assignment): void {
    const { name } = target;
    if (name === "t" || name === "learningRate" || this.hyper.has(name)) {
      const what = name === "t" ? "the count of steps" : "a hyperparameter";
      throw errorAt(line, `"${name}" is ${what}, and cannot be assigned. Give the new value another name.`);
    }
    if (start && (name === "x" || name === "g")) throw errorAt(line, `"${name}" is given, so it has no start.`);
    if (start && this.seen.has(name) && !this.started.has(name)) {
      throw errorAt(line, `the start of "${name}" must come before every line that uses it.`);
    }
    if (name !== "output" && !this.read.has(name) && isNearMiss(name, "output")) {
      throw errorAt(line, `nothing reads "${name}". Did you mean "output"?`);
    }
    if (start) this.started.add(name);
    this.index(line, target);
    this.seen.add(name);
  }

  private index(line: Line, { name, index }: Name): void {
    if (
      index !== undefined &&
      (index !== this.axis || !this.assigned.has(name) || [...INPUTS, "output"].includes(name))
    ) {
      throw errorAt(
        line,
        `"${name}[${index}]" means a variable of your own for each axis, inside "for ${index} in axes".`,
      );
    }
    if (this.indexed.get(name) === (index === undefined)) {
      throw errorAt(line, `"${name}" is written both with an index and without.`);
    }
    this.indexed.set(name, index !== undefined);
  }

  private expression(line: Line, expression: Expression): void {
    if (expression.kind === "word") {
      throw errorAt(line, `the word "${expression.value}" can only be compared with a hyperparameter that is a word.`);
    }
    if (expression.kind === "name") this.name(line, expression);
    if (expression.kind !== "call") return;
    const { name, operands } = expression;
    const word = operands.find((operand) => operand.kind === "word");
    const key = operands.find((operand) => operand.kind === "name");
    const words = (key && this.hyper.get(key.name)) ?? [];
    if (word && words.length > 0 && (name === "equal" || name === "unequal")) {
      if (words.includes(word.value)) return;
      throw errorAt(line, `${key?.name} is never "${word.value}". ${suggest(word.value, words)}`);
    }
    for (const operand of operands.toSorted((a, b) => Number(a.kind === "word") - Number(b.kind === "word"))) {
      this.expression(line, operand);
    }
  }

  private name(line: Line, symbol: Name): void {
    const { name } = symbol;
    const words = this.hyper.get(name) ?? [];
    if (words.length > 0) throw errorAt(line, `"${name}" is a word, so compare it, as in ${name} == "${words[0]}".`);
    const fixed = [...SHAPE_NAMES, "size", ...CONSTANTS.keys()];
    if (!this.isTaken(name) && !fixed.includes(name) && name !== this.axis) {
      const known = [...new Set([...this.hyper.keys(), ...this.assigned, ...INPUTS])];
      const usual = USUAL_NAMES.get(name);
      let advice = suggest(name, line.text.includes(`${name}(`) ? [...FUNCTIONS.keys(), ...known] : known);
      if (usual && known.includes(usual)) advice = `Did you mean "${usual}"?`;
      if (FUNCTIONS.has(name)) advice = `It is a function: write ${name}(…).`;
      throw errorAt(line, `unknown symbol "${name}": it is not in hyper, and no line assigns it. ${advice}`);
    }
    this.index(line, symbol);
    const isState = this.assigned.has(name) && !this.seen.has(name) && !INPUTS.includes(name);
    const meant = isState && [...this.hyper.keys(), "learningRate"].find((key) => isNearMiss(name, key));
    if (meant) {
      const otherwise = `If not, write "start ${name} = 0" above.`;
      throw errorAt(line, `"${name}" would be state that starts at 0. Did you mean "${meant}"? ${otherwise}`);
    }
    this.seen.add(name);
  }
}

/** Throws unless every name means something and x is assigned. Shapes are checked as the equations are compiled. */
export function checkNames(equations: Block, hyper: Vocabulary): void {
  const last = statementsOf(equations).findLast((statement) => statement.kind === "assign");
  if (!last) throw new InputError('equations are empty, so they never assign x. Write "x = x - learningRate * g".');
  new Checker(equations, hyper).block(equations);
  if (!namesAssigned(equations).has("x")) {
    throw errorAt(last.line, 'the equations end here, and never assign x. The tensor is called x, as in "x = x - …".');
  }
}
