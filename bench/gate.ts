// The whole `ratecheck gate` command on one optimizer, start-up included:  npx jiti bench/gate.ts
// PyTorch's optimizers are timed too if RATECHECK_PYTHON is set.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI, ROOT, timeProcess } from "./timing.js";

const cwd = mkdtempSync(join(tmpdir(), "ratecheck-"));
const CASES = [
  ["examples/gate/optimizers.ts", "lion"],
  ["examples/gate/optimizers.ts", "muon"],
  ["test/faults/rules-twins.ts", "F09-F13-twin", "Adam, with a reference"],
  ["test/faults/rules-twins.ts", "C2 outside", "momentum, with a reference and theorems"],
  ["test/faults/solvers-twins.ts", "armijo-bfgs"],
  ...(process.env.RATECHECK_PYTHON ? ["torch-adam", "torch-momentum", "torch-sgd"] : []).map((subject) => [
    "examples/python/pytorch_optimizers.py",
    subject,
  ]),
];
try {
  for (const [file, subject, label = subject] of CASES) {
    const command = [process.execPath, CLI, "gate", join(ROOT, file), "--subject", subject, "--baseline", "b.json"];
    timeProcess([...command, "--update"], { cwd, repeats: 1 });
    console.log(`${label}: ${timeProcess(command, { cwd }).seconds.toFixed(2)} s`);
  }
} finally {
  rmSync(cwd, { recursive: true });
}
