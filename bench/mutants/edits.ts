// Mechanical edits of TypeScript source: mutations, and rewrites that change only the rounding.
import { parseAst } from "vitest/node";

// biome-ignore lint/suspicious/noExplicitAny: an ESTree node, read by field name
type Node = Record<string, any>;

export interface Edit {
  kind: string;
  start: number;
  end: number;
  text: string;
}

/** Types, error messages and the ranges that tests draw from are no part of what an optimizer computes. */
function isInert({ type, key }: Node): boolean {
  const annotation = type.startsWith("TS") && type !== "TSAsExpression";
  return annotation || type === "ThrowStatement" || (key?.name === "hyper" && type === "Property");
}

function nodesOf(source: string): Node[] {
  const visit = (node: Node): Node[] =>
    isInert(node)
      ? []
      : [
          node,
          ...Object.values(node).flatMap((field) =>
            [field].flat().flatMap((child) => (child?.type ? visit(child) : [])),
          ),
        ];
  return visit(parseAst(source, { lang: "ts" }));
}

const SWAPS: Record<string, Record<string, string[]>> = {
  operator: {
    ...{ "+": ["-", "*"], "-": ["+"], "*": ["/", "+"], "/": ["*"], "**": ["*"], "%": ["/"] },
    ...{ "+=": ["-=", "="], "-=": ["+=", "="], "*=": ["/=", "="], "/=": ["*="], "??=": ["="] },
    ...{
      "&&": ["||"],
      "||": ["&&"],
      "===": ["!=="],
      "!==": ["==="],
      "<": [">="],
      "<=": [">"],
      ">": ["<="],
      ">=": ["<"],
    },
  },
  boundary: { "<": ["<="], "<=": ["<"], ">": [">="], ">=": [">"] },
};
const CALLS: Record<string, string> = { min: "max", max: "min", floor: "ceil", cos: "sin", sqrt: "abs" };

function editsOf(source: string, at: (node: Node, text: (node: Node) => string) => [string, string][]): Edit[] {
  const text = ({ start, end }: Node): string => source.slice(start, end);
  return nodesOf(source).flatMap((node) =>
    at(node, text).map(([kind, replacement]) => ({ kind, start: node.start, end: node.end, text: replacement })),
  );
}

export function mutationsOf(source: string): Edit[] {
  return editsOf(source, (node, text) => {
    const { type, operator, left, right, value, argument, callee } = node;
    const found: [string, string][] = [];
    if (operator && left) {
      const first = type === "AssignmentExpression" ? text(left) : `(${text(left)})`;
      for (const [kind, swaps] of Object.entries(SWAPS)) {
        for (const other of swaps[operator] ?? []) found.push([kind, `(${first} ${other} (${text(right)}))`]);
      }
      if (operator === "*" || operator === "/") found.push(["sign", `(-(${text(node)}))`]);
    }
    if (type === "Literal" && typeof value === "boolean") found.push(["constant", String(!value)]);
    if (type === "Literal" && typeof value === "number") {
      const others = Number.isInteger(value) ? [value + 1, value - 1] : [value * 1.01, value / 2];
      for (const other of others) found.push(["constant", `(${other})`]);
    }
    if (type === "UnaryExpression" && "-!".includes(operator)) found.push(["sign", `(${text(argument)})`]);
    if (callee?.object?.name === "Math") {
      const { name } = callee.property;
      const list = node.arguments.map(text).join(", ");
      if (name in CALLS) found.push(["operator", `Math.${CALLS[name]}(${list})`]);
      if (name === "abs") found.push(["sign", `(${list})`]);
    }
    if (["ExpressionStatement", "IfStatement", "BreakStatement", "ContinueStatement"].includes(type)) {
      found.push(["dropped statement", ";"]);
    }
    return found;
  });
}

/** Each is an identity of real numbers, or the last bit in which two maths libraries may differ. */
export function reorderingsOf(source: string): Edit[] {
  return editsOf(source, (node, text) => {
    const { type, operator, left, right, callee } = node;
    const lastBit: [string, string] = [
      "another libm",
      `((y) => Number.isInteger(y) ? y : y * (1 + 2 ** -52))(${text(node)})`,
    ];
    if (operator === "**" || (callee?.object?.name === "Math" && callee.property.name === "cos")) return [lastBit];
    if (type !== "BinaryExpression" || left.type !== "BinaryExpression") return [];
    const [a, b, c] = [left.left, left.right, right].map((part) => `(${text(part)})`);
    const rewritten = {
      "* *": `${a} * (${b} * ${c})`,
      "* /": `${a} * (${b} / ${c})`,
      "/ *": `${a} * ${c} / ${b}`,
      "+ +": `${a} + (${b} + ${c})`,
      "+ -": `${a} + (${b} - ${c})`,
      "- +": `${a} - (${b} - ${c})`,
      "+ *": `${a} * ${c} + ${b} * ${c}`,
      "- *": `${a} * ${c} - ${b} * ${c}`,
      "+ /": `${a} / ${c} + ${b} / ${c}`,
    }[`${left.operator} ${operator}`];
    return rewritten ? [["reordered", `(${rewritten})`]] : [];
  });
}

export function applyEdit(source: string, { start, end, text }: Edit): string {
  return source.slice(0, start) + text + source.slice(end);
}

/** Each loop calls `guard` with the number of turns that it has taken. */
export function withGuardedLoops(source: string): string {
  const insertions = nodesOf(source)
    .filter(({ type }) => type === "ForStatement" || type === "WhileStatement")
    .flatMap(({ start, end, body }): [number, string][] => [
      [start, "{ let turns = 0; "],
      [body.start, "{ guard(++turns); "],
      [end, " } }"],
    ]);
  return insertions
    .sort(([a], [b]) => b - a)
    .reduce((text, [at, inserted]) => text.slice(0, at) + inserted + text.slice(at), source);
}
