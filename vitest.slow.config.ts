import { defineConfig } from "vitest/config";
import quick from "./vitest.config.js";

/** The tests that install the package or need Slurm. They run only in CI, or by name. */
export default defineConfig({
  test: {
    ...quick.test,
    include: ["test/**/*.slow.ts"],
    hookTimeout: 300_000,
    testTimeout: 300_000,
  },
});
