// Steps a second through the pipe, one at a time and on recorded gradients, against the same code with no pipe; the time
// to check 100 NumPy Adams; and the time to gate one PyTorch optimizer. Needs RATECHECK_PYTHON and a build.
// `npx jiti bench/protocol.ts steps` gives the first alone.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../src/contract/package.js";
import { execute } from "../src/execute/execute.js";
import { planOf } from "../src/scenarios/recorded.js";
import { openTarget, pickSubject, subjectOf } from "../src/subjects/target.js";
import { makeProject } from "./interfaces/fixtures.js";
import { CLI, timeProcess } from "./timing.js";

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

/** For each size, steps a second one at a time, and then on recorded gradients. */
async function ratesThroughPipe(file: string, name: string): Promise<number[][]> {
  const { entries, close } = await openTarget(example(file));
  try {
    const subject = subjectOf(pickSubject(entries, name));
    return SIZES.map(({ length, steps }) => {
      const rule = subject.create(HYPER, [length], [[length]]);
      const [x, g] = [Math.sin, Math.cos].map((wave) => Float64Array.from({ length }, (_, i) => wave(i)));
      const singly = (): void => {
        for (let t = 0; t < steps; t++) rule.step(x, g, HYPER.learningRate);
      };
      const plan = planOf({ label: "noise", seed: 0, steps, shapes: [[length]], hyper: HYPER, gradients: "noisy" });
      const recorded = (): void => void execute(subject, plan);
      return [singly, recorded].map((run) => steps / Math.min(seconds(run), seconds(run), seconds(run)));
    });
  } finally {
    await close();
  }
}

/** `setUp` defines `step`, which takes no arguments, for a `length`. */
function ratesAlone(setUp: string): number[] {
  const source = `
import timeit, types, numpy as np
for length, steps in ${JSON.stringify(SIZES.map(Object.values))}:
    ${setUp}
    print(steps / min(timeit.repeat(step, number=steps, repeat=3)))`;
  return execFileSync(python, ["-B", "-c", source], { cwd: example(""), encoding: "utf8" })
    .trim()
    .split("\n")
    .map(Number);
}

const ADAMS = [
  [
    "numpy_subjects.py",
    "numpy-adam",
    "from numpy_subjects import Adam; x, g = np.random.rand(2, length); " +
      "adam = Adam(types.SimpleNamespace(beta1=0.9, beta2=0.999, epsilon=1e-8), [length]); step = lambda: adam.step(x, g, 1e-3)",
  ],
  [
    "pytorch_optimizers.py",
    "torch-adam",
    "import torch; x = torch.nn.Parameter(torch.rand(length, dtype=torch.float64)); x.grad = torch.rand_like(x); " +
      "step = torch.optim.Adam([x]).step",
  ],
];
console.log("| Steps a second | Parameters | No pipe | One at a time | Recorded |\n|---|---|---|---|---|");
for (const [file, name, setUp] of ADAMS) {
  const [alone, piped] = [ratesAlone(setUp), await ratesThroughPipe(file, name)];
  for (const [k, { length }] of SIZES.entries()) {
    const cells = piped[k].map((rate) => `${rate.toFixed(0)} (${(rate / alone[k]).toFixed(2)})`);
    console.log(`| ${name} | ${length} | ${alone[k].toFixed(0)} | ${cells.join(" | ")} |`);
  }
}
if (process.argv.includes("steps")) process.exit();

const folder = makeProject();
const hundred = timeProcess([process.execPath, CLI, "check", "hundred.py"], { cwd: folder, repeats: 1 });
console.log(`\nChecking 100 NumPy Adams: ${hundred.seconds.toFixed(1)} s`);

const SUBJECTS = {
  adam: "torch.optim.Adam(p, h.learningRate, (h.beta1, h.beta2), h.epsilon)",
  momentum: "torch.optim.SGD(p, h.learningRate, h.momentum)",
  sgd: "torch.optim.SGD(p, h.learningRate)",
};
for (const [like, make] of Object.entries(SUBJECTS)) {
  const source = `import ratecheck, torch\nsubject = ratecheck.pytorch(lambda p, h: ${make}, name="mine", like="${like}")`;
  writeFileSync(join(folder, `${like}.py`), source);
  const gate = (...flags: string[]): void => {
    const command = [CLI, "gate", `${like}.py`, "--baseline", `${like}.json`, ...flags];
    execFileSync(process.execPath, command, { cwd: folder, stdio: "ignore" });
  };
  gate("--update");
  console.log(`Gating PyTorch's ${like}: ${seconds(gate).toFixed(1)} s`);
}
rmSync(folder, { recursive: true });
