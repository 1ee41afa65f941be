import fc from "fast-check";
import { expect, test } from "vitest";
import { compile } from "../../src/equations/compile.js";
import { ENTRYWISE } from "../../src/equations/operations.js";
import { parseEquations } from "../../src/equations/parse.js";
import { parseExpression } from "../../src/equations/parse-expression.js";
import { printEquations, printExpression } from "../../src/equations/print.js";
import { InputError } from "../../src/math/input-error.js";
import { expression, gradients, program, VARIABLES } from "./programs.js";
import { ruleOf } from "./run.js";

const SEEDED = { seed: 16, numRuns: 300 };

/** A plain interpreter for 2×3 matrices. A value is its rows, of which there may be one, each with one entry or three. */
function evaluate(part, scope) {
  if (part.kind === "number") return [[part.value]];
  if (part.kind === "name") return scope.get(part.name);
  const values = part.operands.map((operand) => evaluate(operand, scope));
  const [a] = values;
  const total = (entries) => entries.reduce((sum, entry) => sum + entry);
  if (part.name === "sum") return [[total(a.flat())]];
  if (part.name === "max" && values.length === 1) return [[Math.max(...a.flat())]];
  if (part.name === "rowSum") return a.map((row) => [total(row)]);
  if (part.name === "columnMax") return [a[0].map((_, j) => Math.max(...a.map((row) => row[j])))];
  if (
    part.name === "select" &&
    part.operands[0].kind !== "call" &&
    !["t", "x", "g", ...VARIABLES].includes(part.operands[0].name)
  )
    return values[a[0][0] ? 1 : 2];
  const longest = (lengths) => Array.from({ length: Math.max(...lengths) });
  return longest(values.map((value) => value.length)).map((_, i) =>
    longest(values.map((value) => value[0].length)).map((_, j) =>
      ENTRYWISE.get(part.name)(...values.map((value) => value[i % value.length][j % value[0].length])),
    ),
  );
}

function interpret(block, scope) {
  for (const one of block) {
    const value = evaluate(one.value, scope);
    if (one.kind === "assign") scope.set(one.target.name, value);
    else if (one.kind === "if") interpret(value[0][0] ? one.body : one.otherwise, scope);
    else for (let k = 0; k < value[0][0]; k++) interpret(one.body, scope);
  }
}

const rows = (entries) => [entries.slice(0, 3), entries.slice(3)];

test("fused loops give what a plain interpreter does", () => {
  const agree = fc.property(program, gradients, fc.nat(1), (block, steps, require) => {
    const rule = ruleOf(printEquations(block).join("\n"), { require }).subject.create({}, [6], [[2, 3]]);
    const x = new Float64Array(6);
    const scope = new Map([...VARIABLES, "x"].map((name) => [name, rows(Array(6).fill(0))]));
    for (const [t, g] of steps.entries()) {
      rule.step(x, Float64Array.from(g), 1);
      interpret(
        block,
        scope
          .set("g", rows(g))
          .set("t", [[t + 1]])
          .set("require", [[require]]),
      );
      expect([...x].map((entry) => entry + 0)).toEqual(
        scope
          .get("x")
          .flat()
          .map((entry) => entry + 0),
      );
    }
  });
  fc.assert(agree, SEEDED);
});

test("printing and parsing give an expression back", () => {
  const same = fc.property(expression, (tree) => void expect(parseExpression(printExpression(tree))).toEqual(tree));
  fc.assert(same, SEEDED);
});

const GENERATED_WORDS =
  /^([vaeci]\d+|let|const|if|else|for|x|g|from|size|scalars|arrays|sides|present|left|repeats|fill|Infinity|Math|min|max|abs|sign)$/;

test("no name in the equations reaches the generated code", () => {
  const clean = fc.property(program, (block) => {
    const statements = parseEquations(printEquations(block).join("\n"));
    const { sources } = compile({ statements, hyper: new Set(["require"]) }).kernelFor({ require: 1 }, [2, 3]);
    expect(
      sources
        .join()
        .match(/[A-Za-z_$][\w$]*/g)
        .filter((word) => !GENERATED_WORDS.test(word)),
    ).toEqual([]);
  });
  fc.assert(clean, { ...SEEDED, numRuns: 100 });
});

const TOKENS =
  `x g m t k 1 2.5 = = + - * / ^ @ ' ( ) ( ) , ? : < == . [ ] { } " \` \\ ; % ! | β₁ √ if else end repeat for in axes
  start sum max sqrt rowMean normAll matrixPower identity gram side rank output __proto__ constructor toString import`.split(
    /\s+/,
  );

test("any text is either run or refused with an input error", () => {
  const soup = fc.array(fc.constantFrom(...TOKENS, "\n"), { maxLength: 9 }).map((tokens) => tokens.join(" "));
  const text = fc.oneof(
    soup,
    soup.map((rest) => `m = g\nx = ${rest}`),
    fc.string({ unit: "binary" }),
  );
  const safe = fc.property(text, (equations) => {
    try {
      ruleOf(equations)
        .subject.create({}, [6], [[2, 3]])
        .step(new Float64Array(6), new Float64Array(6), 1);
    } catch (error) {
      expect(error).toBeInstanceOf(InputError);
    }
  });
  fc.assert(safe, { ...SEEDED, numRuns: 5000 });
});
