import type { HyperValue } from "../contract/hyper.js";
import { ENTRYWISE, reductionOf, SHAPE_FUNCTIONS } from "./operations.js";
import { type Block, type Expression, isCall, mapExpression, mapStatements } from "./syntax.js";

/** What is known before a run starts. Each function gives undefined for what is not known. */
export interface Knowledge {
  name(name: string): HyperValue | undefined;
  shape?(name: string, argument: number): number | undefined;
}

/** The value of an expression, if it is the same at every step. `false and …` is false whatever follows. */
export function constantOf(expression: Expression, known: Knowledge): number | string | undefined {
  if (expression.kind === "name") {
    const value = known.name(expression.name);
    return typeof value === "boolean" ? Number(value) : value;
  }
  if (expression.kind !== "call") return expression.value;
  const { name } = expression;
  const values = expression.operands.map((operand) => constantOf(operand, known));
  const [a, b, c] = values;
  if (name === "and" && values.includes(0)) return 0;
  if (name === "or" && values.some((value) => value !== undefined && value !== 0)) return 1;
  if (name === "select" && a !== undefined) return a !== 0 ? b : c;
  if (values.includes(undefined) || reductionOf(name, values.length)) return undefined;
  if (SHAPE_FUNCTIONS.includes(name)) return known.shape?.(name, a as number);
  return ENTRYWISE.get(name)?.(...(values as number[]));
}

/**
 * Makes the choices in an expression that the settings decide. The parts that remain are the same objects as before.
 */
export function simplifyExpression(expression: Expression, known: Knowledge): Expression {
  return mapExpression(expression, (part) => {
    if (!isCall(part, "select", "and", "or")) return part;
    const [a, b, c] = part.operands;
    const first = constantOf(a, known);
    if (part.name === "select") return first === undefined ? part : first !== 0 ? b : c;
    const isNeutral = (operand: Expression): boolean => {
      const value = constantOf(operand, known);
      return value !== undefined && (value !== 0) === (part.name === "and");
    };
    return isNeutral(a) ? b : isNeutral(b) ? a : part;
  });
}

/** The equations as they read under some settings, with the branches that those rule out removed. */
export function simplify(block: Block, known: Knowledge): Block {
  return mapStatements(block, (statement) => {
    if (statement.kind === "axes") return statement;
    if (statement.kind === "if") {
      const holds = constantOf(statement.value, known);
      if (holds !== undefined) return holds !== 0 ? statement.body : statement.otherwise;
    }
    return { ...statement, value: simplifyExpression(statement.value, known) };
  });
}
