import { join } from "node:path";
import { expect } from "vitest";
import { project, ROOT } from "../cli/project.js";
import { pytest, pythonTest } from "./interpreter.js";

const TEN_MINUTES = { timeout: 600_000 };

async function passes(name, ...flags) {
  const file = join(ROOT, "examples", "python", `${name}.py`);
  const { status, stdout, stderr } = await project().ratecheck("check", file, "--workers", "1", ...flags);
  expect(status, stdout + stderr).toBe(0);
}

pythonTest("each library's optimizers and schedulers pass, and each is identified", TEN_MINUTES, () =>
  pytest("test/python/test_examples.py"),
);

pythonTest("PyTorch's SGD, which has the most theorems, passes every check", TEN_MINUTES, () =>
  passes("pytorch_optimizers", "--subject", "torch-sgd"),
);

pythonTest("SciPy's BFGS, L-BFGS-B, CG and Nelder–Mead pass", TEN_MINUTES, () => passes("scipy_solvers"));
