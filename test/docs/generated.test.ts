import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generatedPages } from "../../scripts/tables.js";

test("every trap is refuted, and the generated docs are current (npm run generate)", async () => {
  for (const [page, text] of await generatedPages()) expect(readFileSync(page, "utf8")).toBe(text);
});
