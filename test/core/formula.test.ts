import { fc, test } from "@fast-check/vitest";
import { describe, expect } from "vitest";
import { parseFormula, requireSymbols } from "../../src/math/formula.js";
import { refuseUnclearFraction } from "../../src/math/formula-text.js";
import { InputError } from "../../src/math/input-error.js";

const scope = { L: 3, R: 2, t: 5, mu: 0.5, c1: 0.25 };

describe("formulas", () => {
  test.each([
    ["L * R^2 / (4 t + 2)", 12 / 22],
    ["2 L R^2 / (t + 1)^2", 24 / 36],
    ["L (t + 1)^2", 108],
    ["2L(t + 1)", 36],
    ["1e1(t + 1)", 60],
    ["c1 (1 - c1)", 0.1875],
    ["t(t + 1)/2", 15],
    ["L R² / (4t − 2)", 12 / 18],
    ["L * R**2 / 4t", 0.6],
    ["(1 − μ/L)^t", (5 / 6) ** 5],
    ["max(1, t, L) + min(R, 7)", 7],
    ["-t^2", -25],
    ["L*R/√t + √(t - 1)", 6 / Math.sqrt(5) + 2],
    ["1 / sqrt (t - 1)", 0.5],
    ["ln(e) + theta(1)", 1 + (1 + Math.sqrt(5)) / 2],
  ])("%s", (text, value) => {
    expect(parseFormula(text).evaluate(scope)).toBeCloseTo(value, 12);
    expect(parseFormula(text).compile(scope, ["t"])([5])).toBeCloseTo(value, 12);
  });

  test.each([
    "import({})",
    'evaluate("1")',
    "a = 3",
    "f(x) = x",
    "L.constructor",
    "[1, 2][1]",
    '"text"',
    "t > 1 ? 1 : 2",
    "5!",
    "1; 2",
    "constructor",
    "__proto__",
    "",
    "(1",
    `${"(".repeat(5000)}1${")".repeat(5000)}`,
    "-".repeat(19_000),
  ])("does nothing but arithmetic: %#", (text) => {
    expect(() => parseFormula(text).evaluate(scope)).toThrow(InputError);
  });

  test("formulas of one form keep their own numbers and functions", () => {
    const compiled = ["2 sqrt(t) + L", "5 abs(t) + R"].map((text) => parseFormula(text).compile(scope, ["t"]));
    expect(compiled.map((at) => at([9]))).toEqual([9, 47]);
  });

  test.each(["1/2L", "1 / 2(t + 1)", "t - 0.5/4mu"])("%s may not be stated, though it can be read", (text) => {
    expect(() => refuseUnclearFraction("mine", text)).toThrow(/unclear where the divisor ends/);
    expect(parseFormula(text).evaluate(scope)).toBeGreaterThan(0);
  });

  test.each(["1/(2L)", "(1/2)L", "1/2*L", "R^2/2L", "R**2 / 4t", "c1/2L", "1/25e-3"])("%s may be stated", (text) => {
    expect(() => refuseUnclearFraction("mine", text)).not.toThrow();
  });

  test("refuses a divisor whose end is unclear", () => {
    expect(() => parseFormula("L / 2 R^2")).toThrow(/unclear where the divisor ends/);
  });

  test.each([
    ["LR^2", 'Did you mean "L * R"'],
    ["l / t", 'Did you mean "L"'],
    ["sqr(t)", 'Did you mean "sqrt"'],
  ])("suggests a fix for %s", (text, advice) => {
    expect(() => requireSymbols(text, ["L", "R", "t"])).toThrow(advice);
  });

  const pieces = fc.constantFrom(...'L t 2 . e ( ) [ ] + - * / ^ , " = ! % ? : ; sqrt max'.split(" "), " ", "\n");
  test.prop([fc.array(pieces, { maxLength: 12 })], { seed: 1, numRuns: 2000 })(
    "any text gives a number or an InputError",
    (parts) => {
      try {
        expect(typeof parseFormula(parts.join("")).evaluate(scope)).toBe("number");
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    },
  );
});
