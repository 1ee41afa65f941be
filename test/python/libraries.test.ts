import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { project, ROOT } from "../cli/project.js";
import { pythonTest } from "./interpreter.js";

const example = (name) => join(ROOT, "examples", "python", `${name}.py`);
const TEN_MINUTES = { timeout: 600_000 };
const RULES = [
  "sgd",
  "momentum",
  "nesterov-momentum",
  "adagrad",
  "adadelta",
  "rmsprop",
  "adam",
  "amsgrad",
  "adamw",
  "adamax",
  "nadam",
];
const SCHEDULES = [
  "step-decay",
  "exponential-decay",
  "polynomial-decay",
  "cosine-annealing",
  "cosine-restarts",
  "warmup",
  "cyclical",
  "one-cycle",
  "reduce-on-plateau",
];

async function passes(name, ...flags) {
  const { status, stdout, stderr } = await project().ratecheck("check", example(name), ...flags);
  expect(status, stdout + stderr).toBe(0);
}

pythonTest.for([
  ["pytorch_optimizers", "pytorch", RULES],
  ["keras_optimizers", "keras", RULES],
  ["optax_optimizers", "optax", RULES],
  ["pytorch_schedulers", "pytorch", SCHEDULES],
])("%s pass, and each is identified", TEN_MINUTES, async ([name, convention, algorithms]) => {
  // JAX then compiles each step once, and not in each worker of each command.
  vi.stubEnv("JAX_COMPILATION_CACHE_DIR", project().folder).stubEnv("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0");
  onTestFinished(() => void vi.unstubAllEnvs());
  // Identifying makes the long run, so checking need not.
  await passes(name, "--only", "trajectory,invariance,state,numerical-edge", "--steps", "20");
  const { subjects } = (await project().ratecheck("identify", example(name), "--json")).json();
  expect(subjects).toMatchObject(
    algorithms.map((like) => ({ like, conventions: expect.arrayContaining([convention]) })),
  );
});

pythonTest("PyTorch's SGD, which has the most theorems, passes every check", TEN_MINUTES, () =>
  passes("pytorch_optimizers", "--subject", "torch-sgd"),
);

pythonTest("SciPy's BFGS, L-BFGS-B, CG and Nelder–Mead pass", TEN_MINUTES, () => passes("scipy_solvers"));
