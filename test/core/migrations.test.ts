import { expect, test } from "vitest";
import * as z from "zod";
import { parseData, parseStored, type StoredFormat } from "../../src/contract/stored.js";

const format: StoredFormat<{ rates: number[] }> = {
  kind: "sample",
  version: 3,
  schema: z.object({ rates: z.array(z.number()) }),
  migrations: {
    1: (content, label) => ({ rate: 1 / parseData(label, z.object({ L: z.number() }), content).L }),
    2: ({ rate }) => ({ rates: [rate] }),
  },
};
const open = (content: object) => parseStored("a.json", format, { format: "ratecheck-sample", ...content });

test("a file of any earlier version is taken through each later step", () => {
  expect(open({ version: 1, L: 4 })).toEqual({ rates: [0.25] });
  expect(open({ version: 2, rate: 0.25 })).toEqual({ rates: [0.25] });
  expect(open({ version: 3, rates: [0.25] })).toEqual({ rates: [0.25] });
});

test("a damaged file of an earlier version is refused by the field that is wrong", () => {
  expect(() => open({ version: 1, L: "4" })).toThrow(/^a.json is damaged: L:/);
  expect(() => open({ version: 2 })).toThrow(/^a.json is damaged: rates.0:/);
});

test.each([0, 1.5, "1", undefined])("the version %s was never written", (version) => {
  expect(() => open({ version, L: 4 })).toThrow("it has no valid format version");
});
