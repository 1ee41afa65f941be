import { expect, test } from "vitest";
import { RULE_TABLE } from "../../src/algorithms/index.js";
import { equationsOf } from "../../src/algorithms/shared/reading.js";
import { parseEquations } from "../../src/equations/parse.js";
import { printEquations } from "../../src/equations/print.js";
import { equationsTex } from "../../src/report/tex/equations.js";
import { typeset } from "../../src/report/tex/typeset.js";

test.each(RULE_TABLE.map(({ definition }) => definition))(
  "$name is listed in the language, and can be typeset",
  (rule) => {
    const lines = printEquations(equationsOf(rule));
    const again = parseEquations(lines.join("\n"));
    expect(printEquations(again)).toEqual(lines);
    expect(equationsTex(again).filter((tex) => !typeset(tex))).toEqual([]);
  },
);

test("a user's names stay text", () => {
  const [tex] = equationsTex(parseEquations('x = mode == "}\\\\input{a" ? 1e-8^2 : my_name2'));
  expect(tex).not.toContain("\\input");
  expect(typeset(tex)).toBeDefined();
});
