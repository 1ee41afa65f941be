import { InputError } from "../math/input-error.js";

/** A name. Inside `for k in axes`, `L[k]` is a variable of its own for each axis. */
export interface Name {
  kind: "name";
  name: string;
  index?: string;
}

/** An operator is a call too, under the name that `operations.ts` gives it. */
export interface Call {
  kind: "call";
  name: string;
  operands: readonly Expression[];
}

export type Expression = { kind: "number"; value: number } | { kind: "word"; value: string } | Name | Call;

/** Where a statement was written, for error messages. */
export interface Line {
  number: number;
  text: string;
}

export interface Assignment {
  kind: "assign";
  line: Line;
  target: Name;
  value: Expression;
  /** The assignment runs on the tensor's first step only. */
  start?: boolean;
}

export type Statement =
  | Assignment
  | { kind: "if"; line: Line; value: Expression; body: Block; otherwise: Block }
  | { kind: "repeat"; line: Line; value: Expression; body: Block }
  | { kind: "axes"; line: Line; index: string; body: Block };

export type Block = readonly Statement[];

export const number = (value: number): Expression => ({ kind: "number", value });
export const named = (name: string): Name => ({ kind: "name", name });
export const call = (name: string, ...operands: Expression[]): Call => ({ kind: "call", name, operands });

export function isCall(expression: Expression, ...names: string[]): expression is Call {
  return expression.kind === "call" && names.includes(expression.name);
}

export function isName(expression: Expression, name: string): boolean {
  return expression.kind === "name" && expression.name === name;
}

/** The expression's parts, each after its operands, which is the order in which they are worked out. */
export function partsOf(expression: Expression, parts: Expression[] = []): Expression[] {
  if (expression.kind === "call") for (const operand of expression.operands) partsOf(operand, parts);
  parts.push(expression);
  return parts;
}

/** Every statement, at any depth, in the order written. */
export function statementsOf(block: Block): Statement[] {
  return block.flatMap((statement) => [
    statement,
    ...(statement.kind === "assign" ? [] : statementsOf(statement.body)),
    ...(statement.kind === "if" ? statementsOf(statement.otherwise) : []),
  ]);
}

export function expressionsOf(block: Block): Expression[] {
  return statementsOf(block).flatMap((statement) => (statement.kind === "axes" ? [] : partsOf(statement.value)));
}

export function namesRead(block: Block): Set<string> {
  return new Set(expressionsOf(block).flatMap((part) => (part.kind === "name" ? part.name : [])));
}

export function namesAssigned(block: Block): Set<string> {
  return new Set(statementsOf(block).flatMap((one) => (one.kind === "assign" ? one.target.name : [])));
}

/** Replaces parts from the leaves up. `change` is also given the part as it was, and what it leaves alone is shared. */
export function mapExpression(
  expression: Expression,
  change: (part: Expression, original: Expression) => Expression,
): Expression {
  if (expression.kind !== "call") return change(expression, expression);
  const operands = expression.operands.map((operand) => mapExpression(operand, change));
  const same = operands.every((operand, k) => operand === expression.operands[k]);
  return change(same ? expression : { ...expression, operands }, expression);
}

/** Replaces each statement, the inner ones first. `change` is also given the statement as it was. */
export function mapStatements(
  block: Block,
  change: (statement: Statement, original: Statement) => Statement | Block,
): Block {
  return block.flatMap((statement) => {
    if (statement.kind === "assign") return change(statement, statement);
    const otherwise = statement.kind === "if" && { otherwise: mapStatements(statement.otherwise, change) };
    return change({ ...statement, body: mapStatements(statement.body, change), ...otherwise }, statement);
  });
}

export function mapExpressions(block: Block, change: Parameters<typeof mapExpression>[1]): Block {
  return mapStatements(block, (statement) =>
    statement.kind === "axes" ? statement : { ...statement, value: mapExpression(statement.value, change) },
  );
}

const SHOWN_CHARACTERS = 200;

export function errorAt({ number, text }: Line, problem: string): InputError {
  const shown = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
  return new InputError(`equations, line ${number} ("${shown}"): ${problem}`);
}
