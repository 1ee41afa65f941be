import { INFIX } from "./operations.js";
import { type Block, type Expression, isCall, type Name, type Statement } from "./syntax.js";

const [CHOICE, PREFIX, POSTFIX, ATOM] = [1, 7, 9, 10];

/** How tightly an expression binds. An operand that binds less tightly than its place needs is put in brackets. */
export function precedenceOf(expression: Expression): number {
  if (expression.kind === "number") return expression.value < 0 ? PREFIX : ATOM;
  if (expression.kind !== "call") return ATOM;
  const others: Record<string, number> = { select: CHOICE, negate: PREFIX, not: PREFIX, transpose: POSTFIX };
  return INFIX.get(expression.name)?.[1] ?? others[expression.name] ?? ATOM;
}

function printName({ name, index }: Name): string {
  return index === undefined ? name : `${name}[${index}]`;
}

/** Prints an expression in the language itself, so that parsing the text gives the expression back. */
export function printExpression(expression: Expression, needed = 0): string {
  const precedence = precedenceOf(expression);
  if (precedence < needed) return `(${printExpression(expression)})`;
  if (expression.kind === "name") return printName(expression);
  if (expression.kind !== "call")
    return expression.kind === "word" ? `"${expression.value}"` : String(expression.value);
  const { name, operands } = expression;
  const [a, b, c] = operands;
  const tighter = (operand: Expression): string => printExpression(operand, precedence + 1);
  if (name === "select") return `${tighter(a)} ? ${tighter(b)} : ${printExpression(c)}`;
  if (name === "negate" || name === "not") return `${name === "not" ? "not " : "-"}${tighter(a)}`;
  if (name === "transpose") return `${tighter(a)}'`;
  if (name === "pow") return `${tighter(a)}^${tighter(b)}`;
  const [symbol] = INFIX.get(name) ?? [];
  if (!symbol) return `${name}(${operands.map((operand) => printExpression(operand)).join(", ")})`;
  // A chain of comparisons means that all of them hold.
  const chains = isCall(expression, "smaller", "smallerEq", "larger", "largerEq", "equal", "unequal");
  return `${chains ? tighter(a) : printExpression(a, precedence)} ${symbol} ${tighter(b)}`;
}

/** One line of a listing: a keyword, then an assignment's target, and then its value. */
export interface Row {
  depth: number;
  keyword?: string;
  target?: Name;
  value?: Expression;
}

function rowsOfStatement(statement: Statement, depth: number): Row[] {
  if (statement.kind === "assign") {
    return [
      { depth, keyword: statement.start ? "start" : undefined, target: statement.target, value: statement.value },
    ];
  }
  const head: Row =
    statement.kind === "axes"
      ? { depth, keyword: `for ${statement.index} in axes` }
      : { depth, keyword: statement.kind, value: statement.value };
  const rows = [head, ...rowsOf(statement.body, depth + 1)];
  const otherwise = statement.kind === "if" ? statement.otherwise : [];
  if (otherwise.length === 1 && otherwise[0].kind === "if") {
    const [next, ...rest] = rowsOf(otherwise, depth);
    return [...rows, { ...next, keyword: "else if" }, ...rest];
  }
  if (otherwise.length > 0) rows.push({ depth, keyword: "else" }, ...rowsOf(otherwise, depth + 1));
  return [...rows, { depth, keyword: "end" }];
}

export function rowsOf(block: Block, depth = 0): Row[] {
  return block.flatMap((statement) => rowsOfStatement(statement, depth));
}

export function printEquations(block: Block): string[] {
  return rowsOf(block).map(({ depth, keyword, target, value }) => {
    const parts = [keyword, target && `${printName(target)} =`, value && printExpression(value)];
    return "  ".repeat(depth) + parts.filter(Boolean).join(" ");
  });
}
