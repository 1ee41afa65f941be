import { fileURLToPath } from "node:url";
import "ratecheck/vitest";
import { expect, test } from "vitest";

test("Lion, Muon, SAM and schedule-free SGD are unchanged", async () => {
  await expect(fileURLToPath(new URL("optimizers.ts", import.meta.url))).toPassGate();
});
