import fc from "fast-check";
import { call, named, number } from "../../src/equations/syntax.js";

const line = { number: 1, text: "" };

// Names that would do harm in JavaScript. Every operation below is exact on small whole numbers, so results are equal.
export const VARIABLES = ["process", "constructor", "globalThis"];
const UNARY = ["negate", "abs", "sign", "not", "sum", "max", "rowSum", "columnMax"];
const BINARY = ["add", "subtract", "multiply", "min", "max", "larger", "equal", "or"];

export const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...[...VARIABLES, "x", "g", "t", "require"].map(named), number(0), number(2)),
    fc.tuple(fc.constantFrom(...UNARY), tie("expression")).map((parts) => call(...parts)),
    fc.tuple(fc.constantFrom(...BINARY), tie("expression"), tie("expression")).map((parts) => call(...parts)),
    fc.tuple(tie("expression"), tie("expression"), tie("expression")).map((parts) => call("select", ...parts)),
  ),
}));

/** An assignment has the shape of x and stays small. */
const assign = (name, value) => {
  const spread = call("add", value, call("multiply", number(0), named("g")));
  return {
    kind: "assign",
    line,
    target: named(name),
    value: call("clip", spread, call("negate", number(9)), number(9)),
  };
};
const assignment = fc.tuple(fc.constantFrom(...VARIABLES, "x", "g"), expression).map((parts) => assign(...parts));
const body = fc.array(assignment, { maxLength: 2 });
const condition = fc.oneof(
  fc.constantFrom(call("larger", named("t"), number(1)), named("require")),
  expression.map((value) => call("sum", value)),
);
const statement = fc.oneof(
  { arbitrary: assignment, weight: 4 },
  fc.record({ kind: fc.constant("if"), value: condition, body, otherwise: body }),
  fc.record({ kind: fc.constant("repeat"), value: fc.constantFrom(number(0), named("t")), body }),
);
export const program = fc
  .array(statement, { maxLength: 6 })
  .map((block) => [
    ...block,
    ...[...VARIABLES, "x"].map((name) => assign(name, call("add", named(name), named("process")))),
  ]);

/** Three steps on a 2×3 matrix. */
export const gradients = fc.array(fc.array(fc.integer({ min: -3, max: 3 }), { minLength: 6, maxLength: 6 }), {
  minLength: 3,
  maxLength: 3,
});
