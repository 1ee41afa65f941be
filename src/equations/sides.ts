import { printExpression } from "./print.js";
import {
  type Block,
  call,
  type Expression,
  expressionsOf,
  isCall,
  mapExpressions,
  mapStatements,
  type Statement,
  statementsOf,
} from "./syntax.js";

/** One side of a condition, a min, a max or a clip. */
export interface Side {
  /** The side's name in a sentence, such as "hi in min(d, hi)". */
  name: string;
  /** The expression whose value decides whether the side is taken. */
  decidedBy: Expression;
  /** The equations as they would be if the side were never taken. */
  without(): Block;
}

function caseName(condition: Expression, holds: boolean): string {
  return `the case in which ${printExpression(condition)} is ${holds}`;
}

function sidesOfStatement(block: Block, statement: Statement): Side[] {
  if (statement.kind !== "if") return [];
  return [true, false].map((holds) => ({
    name: caseName(statement.value, holds),
    decidedBy: statement.value,
    without: () =>
      mapStatements(block, (one, original) =>
        original !== statement ? one : holds ? statement.otherwise : statement.body,
      ),
  }));
}

function sidesOfPart(block: Block, part: Expression): Side[] {
  if (!isCall(part, "select", "clip", "min", "max") || part.operands.length < 2) return [];
  const side = (name: string, left: Expression, decidedBy: Expression = part): Side => ({
    name,
    decidedBy,
    without: () => mapExpressions(block, (one, original) => (original === part ? left : one)),
  });
  const within = (operand: Expression): string => `${printExpression(operand)} in ${printExpression(part)}`;
  const [a, b, c] = part.operands;
  if (part.name === "select") return [side(caseName(a, true), c, a), side(caseName(a, false), b, a)];
  if (part.name === "clip") return [side(within(b), call("min", a, c)), side(within(c), call("max", a, b))];
  return part.operands.map((operand, k) => {
    const others = part.operands.toSpliced(k, 1);
    return side(within(operand), others.length > 1 ? call(part.name, ...others) : others[0]);
  });
}

export function sidesOf(block: Block): Side[] {
  return [
    ...statementsOf(block).flatMap((statement) => sidesOfStatement(block, statement)),
    ...expressionsOf(block).flatMap((part) => sidesOfPart(block, part)),
  ];
}
