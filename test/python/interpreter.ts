import { expect, test } from "vitest";
import { ROOT, run } from "../cli/project.js";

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

/** The tests' tensors are tiny. So JAX's time goes on compiling, which these flags cut to a third, and threads only spin. */
export const QUICK_ENV = {
  ...process.env,
  OMP_NUM_THREADS: "1",
  XLA_FLAGS: "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false",
};

export async function pytest(path) {
  const words = [
    "-m",
    "pytest",
    "-q",
    "-p",
    "no:cacheprovider",
    "-p",
    "no:warnings",
    "-c",
    "python/pyproject.toml",
    path,
  ];
  const { status, stdout, stderr } = await run(PYTHON, words, { cwd: ROOT, env: QUICK_ENV });
  expect(status, stdout + stderr).toBe(0);
}
