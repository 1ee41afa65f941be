import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { compiledSources } from "./scripts/compiled-sources.js";

// These tests reach no other host, and each of their many processes would first read the certificates that this names.
delete process.env.NODE_EXTRA_CA_CERTS;

/** These load TensorFlow.js, whose engine is global, or a library that sets globals. The rest share their imports. */
const WITH_GLOBALS = [
  "test/cifar/*.test.ts",
  "test/guards/*.test.ts",
  "examples/tfjs/*.test.ts",
  "test/{conformance/identify,solvers/faults,worst-case/probe}.test.ts",
];

/** These take half of the suite's time. `npm test` leaves them out, and `npm run test:all`, which CI runs, does not. */
const LONG = [
  "test/cifar/workers.test.ts",
  "test/cli/tfjs.test.ts",
  "test/conformance/{faults,identify,real-use}.test.ts",
  "test/core/{catalogue,equal-effort,inheritance}.test.ts",
  "test/equations/diagnosis.test.ts",
  "test/gate/known-faults.test.ts",
  "test/guards/entry-points.test.ts",
  "test/worst-case/certify.test.ts",
];

export default defineConfig(({ mode }) => ({
  plugins: [compiledSources()],
  test: {
    maxWorkers: availableParallelism(),
    testTimeout: 300_000,
    hookTimeout: 300_000,
    // The built code runs as users run it, untransformed.
    server: { deps: { external: [/[\\/](dist|\.compiled)[\\/]/] } },
    projects: [
      { extends: true, test: { name: "isolated", include: WITH_GLOBALS, exclude: mode === "quick" ? LONG : [] } },
      {
        extends: true,
        test: {
          name: "shared",
          include: ["{test,properties,rates,examples}/**/*.test.ts"],
          exclude: [...WITH_GLOBALS, ...(mode === "quick" ? LONG : [])],
          isolate: false,
        },
      },
    ],
  },
}));
