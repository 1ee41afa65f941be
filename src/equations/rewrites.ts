import { type Call, call, type Expression, isCall, number } from "./syntax.js";

/** What one part of a line becomes by a small mistake. */
export interface Rewrite {
  note: string;
  result: Expression;
}

const CONFUSIONS = [
  ["add", "subtract", "a sign is wrong"],
  ["multiply", "divide", "a factor is on the wrong side of a fraction"],
  ["min", "max", "min and max are exchanged"],
  ["smaller", "smallerEq", "a comparison is off by one"],
  ["larger", "largerEq", "a comparison is off by one"],
  ["smaller", "larger", "a comparison is reversed"],
  ["smallerEq", "largerEq", "a comparison is reversed"],
  ["sum", "mean", "a sum and a mean are exchanged"],
  ["rowSum", "rowMean", "a sum and a mean are exchanged"],
  ["columnSum", "columnMean", "a sum and a mean are exchanged"],
  ["norm", "rms", "a norm and a root mean square are exchanged"],
  ["rowMean", "columnMean", "rows and columns are exchanged"],
  ["rowSum", "columnSum", "rows and columns are exchanged"],
  ["norm", "normAll", "one tensor and all tensors are exchanged"],
  ["sum", "sumAll", "one tensor and all tensors are exchanged"],
  ["matmul", "multiply", "a matrix product and an entrywise one are exchanged"],
];

const is = (note: string, result: Expression): Rewrite => ({ note, result });

function dropped({ name, operands }: Call): Rewrite[] {
  const [a, b, c] = operands;
  if (name === "add" || name === "subtract") return [a, b].map((kept) => is("a term is dropped", kept));
  if (name === "multiply") return [a, b].map((kept) => is("a factor is dropped", kept));
  if (name === "divide") return [is("a divisor is dropped", a)];
  if (name === "pow") return [is("a power is dropped", a)];
  if (name === "select") return [b, c].map((kept) => is("a condition is dropped", kept));
  if (name === "min" || name === "max") return operands.map((kept) => is(`a ${name} is dropped`, kept));
  if (name === "clip") {
    return [
      is("a clip is dropped", a),
      ...[call("max", a, b), call("min", a, c)].map((one) => is("a clip has one side", one)),
    ];
  }
  if (name === "negate") return [is("a sign is wrong", a)];
  return operands.length === 1 ? [is(`${name} is dropped`, a)] : [];
}

/** The expressions in which a limit on a quotient or a product is put on one of its operands instead. */
function misplacedLimits(limited: Expression, wrap = (inner: Expression) => inner): Expression[] {
  if (!isCall(limited, "min", "max", "clip")) return [];
  return limited.operands.flatMap((operand, k) => {
    const around = (inner: Expression): Expression => wrap({ ...limited, operands: limited.operands.with(k, inner) });
    if (!isCall(operand, "divide", "multiply")) return misplacedLimits(operand, around);
    const { operands } = operand;
    return operands.map((inner, j) => ({ ...operand, operands: operands.with(j, around(inner)) }));
  });
}

function regrouped(part: Call): Expression[] {
  const { name, operands } = part;
  const [a, b] = operands;
  const results: Expression[] = [];
  const isSum = name === "add" || name === "subtract";
  const isProduct = name === "multiply" || name === "divide";
  // a + b·c and (a + b)·c, either way round.
  if (isSum && isCall(b, "multiply", "divide")) results.push(call(b.name, call(name, a, b.operands[0]), b.operands[1]));
  if (isSum && isCall(a, "multiply", "divide")) results.push(call(a.name, a.operands[0], call(name, a.operands[1], b)));
  if (isProduct && isCall(b, "add", "subtract"))
    results.push(call(b.name, call(name, a, b.operands[0]), b.operands[1]));
  if (isProduct && isCall(a, "add", "subtract"))
    results.push(call(a.name, a.operands[0], call(name, a.operands[1], b)));
  // √a + ε and √(a + ε).
  if (isSum && isCall(a, "sqrt")) results.push(call("sqrt", call(name, a.operands[0], b)));
  if (name === "sqrt" && isCall(a, "add", "divide"))
    results.push(call(a.name, call(name, a.operands[0]), a.operands[1]));
  // 1 − βᵗ and (1 − β)ᵗ.
  if (isSum && isCall(b, "pow")) results.push(call("pow", call(name, a, b.operands[0]), b.operands[1]));
  return results;
}

function reordered({ name, operands: [a, b] }: Call): Rewrite[] {
  if (name === "divide") return [is("a fraction is upside down", call(name, b, a))];
  if (name === "subtract") return [is("a sign is wrong", call(name, b, a))];
  if (name === "matmul") return [is("a matrix product is in the wrong order", call(name, b, a))];
  if (name === "multiply") return [is("a factor is on the wrong side of a fraction", call("divide", b, a))];
  if (name !== "add") return [];
  const negated = is("a sign is wrong", call("subtract", b, a));
  if (!isCall(a, "multiply") || !isCall(b, "multiply")) return [negated];
  // βm + (1 − β)g with its two weights exchanged.
  const exchanged = [call("multiply", b.operands[0], a.operands[1]), call("multiply", a.operands[0], b.operands[1])];
  return [negated, is("two weights are exchanged", call(name, ...exchanged))];
}

/** `plain` is the part with the choices that the settings decide made, so that a bracket can be moved across them. */
export function rewritesOf(part: Expression, plain: Expression): Rewrite[] {
  if (part.kind === "number") {
    const { value } = part;
    const others = Number.isInteger(value) ? [value + 1, value - 1, 2 * value, value / 2] : [2 * value, value / 2];
    return [...new Set(others)].map((other) => is("a number is wrong", number(other)));
  }
  const added = [is("a root is added", call("sqrt", part)), is("a square is added", call("pow", part, number(2)))];
  if (part.kind !== "call") return added;
  const confused = CONFUSIONS.flatMap(([one, other, note]) =>
    part.name === one || part.name === other ? is(note, { ...part, name: part.name === one ? other : one }) : [],
  );
  const moved = plain.kind === "call" ? regrouped(plain).map((result) => is("a bracket is misplaced", result)) : [];
  const limited = misplacedLimits(plain).map((result) => is("a limit is put on one operand", result));
  return [...dropped(part), ...limited, ...confused, ...reordered(part), ...moved, ...added];
}
