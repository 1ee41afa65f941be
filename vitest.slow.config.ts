import { defineConfig } from "vitest/config";

const limits = { hookTimeout: 600_000, testTimeout: 600_000, maxConcurrency: 2 };

/** The tests that install the package, need Slurm or audit whole libraries, which `npm test` leaves out. */
export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { ...limits, name: "libraries", include: ["test/audit/*.slow.ts"] } },
      { test: { ...limits, name: "slurm", include: ["test/cluster/*.slow.ts"] } },
      {
        test: {
          ...limits,
          name: "installed",
          include: ["test/{install,docs}/*.slow.ts"],
          globalSetup: "test/install/setup.ts",
        },
      },
    ],
  },
});
