import { test } from "vitest";

export const PYTHON = process.env.RATECHECK_PYTHON;

export const pythonTest = test.extend({
  interpreter: [
    async ({ skip }, use) => {
      skip(!PYTHON, "RATECHECK_PYTHON does not name a Python with the real libraries; .ci/python makes one");
      await use(PYTHON);
    },
    { auto: true },
  ],
});
