import { defineConfig } from "vitest/config";

const timeouts = { hookTimeout: 600_000, testTimeout: 600_000 };

/** The tests that install the package or need Slurm, which `npm test` leaves out. */
export default defineConfig({
  test: {
    maxConcurrency: 2,
    projects: [
      { test: { ...timeouts, name: "slurm", include: ["test/cluster/*.slow.ts"] } },
      {
        test: {
          ...timeouts,
          name: "installed",
          include: ["test/{install,docs}/*.slow.ts"],
          globalSetup: "test/install/setup.ts",
        },
      },
    ],
  },
});
