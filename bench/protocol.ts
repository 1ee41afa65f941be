// Steps a second through the pipe protocol, against PyTorch's own step in the same Python, and the time to gate one
// PyTorch optimizer. Needs RATECHECK_PYTHON and a build.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../src/contract/package.js";
import { openTarget, pickSubject, subjectOf } from "../src/subjects/target.js";

const python = process.env.RATECHECK_PYTHON;
if (!python) throw new Error("Set RATECHECK_PYTHON to a Python that has PyTorch.");

const HYPER = { learningRate: 1e-3, beta1: 0.9, beta2: 0.999, epsilon: 1e-8, weightDecay: 0, maximize: false };
const SIZES = [
  { length: 10, steps: 10_000 },
  { length: 70_000, steps: 200 },
];
const example = (name: string): string => packagePath("examples", "python", name);

function seconds(work: () => void): number {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

async function rateThroughPipe(file: string, name: string): Promise<number[]> {
  const { entries, close } = await openTarget(example(file));
  try {
    return SIZES.map(({ length, steps }) => {
      const rule = subjectOf(pickSubject(entries, name)).create(HYPER, [length], [[length]]);
      const [x, g] = [Math.sin, Math.cos].map((wave) => Float64Array.from({ length }, (_, i) => wave(i)));
      const run = (): void => {
        for (let t = 0; t < steps; t++) rule.step(x, g, HYPER.learningRate);
      };
      return steps / Math.min(seconds(run), seconds(run));
    });
  } finally {
    await close();
  }
}

const ALONE = `
import timeit, torch
for length, steps in ${JSON.stringify(SIZES.map(Object.values))}:
    x = torch.nn.Parameter(torch.rand(length, dtype=torch.float64))
    x.grad = torch.rand_like(x)
    print(steps / min(timeit.repeat(torch.optim.Adam([x]).step, number=steps, repeat=2)))
`;
const alone = execFileSync(python, ["-c", ALONE], { encoding: "utf8" }).trim().split("\n").map(Number);
const numpy = await rateThroughPipe("numpy_subjects.py", "numpy-adam");
const torch = await rateThroughPipe("pytorch_optimizers.py", "torch-adam");
for (const [k, { length }] of SIZES.entries()) {
  console.log(
    `${length} parameters, steps a second: NumPy Adam ${numpy[k].toFixed(0)}; PyTorch Adam ${torch[k].toFixed(0)}, ` +
      `which is ${(torch[k] / alone[k]).toFixed(2)}× its ${alone[k].toFixed(0)} with no pipe`,
  );
}

const folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
const SUBJECTS = {
  adam: "torch.optim.Adam(p, h.learningRate, (h.beta1, h.beta2), h.epsilon)",
  momentum: "torch.optim.SGD(p, h.learningRate, h.momentum)",
  sgd: "torch.optim.SGD(p, h.learningRate)",
};
for (const [like, make] of Object.entries(SUBJECTS)) {
  const source = `import ratecheck, torch\nsubject = ratecheck.pytorch(lambda p, h: ${make}, name="mine", like="${like}")`;
  writeFileSync(join(folder, `${like}.py`), source);
  const gate = (...flags: string[]): void => {
    const command = [packagePath("dist", "cli.js"), "gate", `${like}.py`, "--baseline", `${like}.json`, ...flags];
    execFileSync(process.execPath, command, { cwd: folder, stdio: "ignore" });
  };
  gate("--update");
  console.log(`Gating PyTorch's ${like}: ${seconds(gate).toFixed(1)} s`);
}
rmSync(folder, { recursive: true });
