import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { builtInsNamed, namesInGenericCode } from "../../scripts/lint-names.js";

test("no generic check names a built-in", () => {
  expect(namesInGenericCode(fileURLToPath(new URL("../../src", import.meta.url)))).toEqual([]);
});

test("the rule tells a built-in's name from a key", () => {
  expect(builtInsNamed('if (["lion", "wsd"].includes(kind))')).toEqual(["lion", "wsd"]);
  expect(builtInsNamed('subject.algorithm === "momentum"')).toEqual(["momentum"]);
  expect(builtInsNamed('"momentum" in hyper')).toEqual([]);
});
