import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{test,properties,rates,examples}/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    isolate: false,
    // The built package runs as users run it, untransformed.
    server: { deps: { external: [/[\\/]dist[\\/]/] } },
  },
});
