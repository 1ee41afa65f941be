import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PbfWriter } from "pbf";
import { ROOT } from "../timing.js";
import type { Source } from "./subjects.js";

/** Copies of a subject, as a file in TypeScript and its twin in Python. */
export function subjectFiles({ typescript, python }: Source, copies = 1): Record<string, string> {
  return {
    "subjects.ts": `function mix(a: number, x: Float64Array, b: number, y: Float64Array) {
  const sum = new Float64Array(x.length);
  for (let i = 0; i < x.length; i++) sum[i] = a * x[i] + b * y[i];
  return sum;
}
export default Array.from({ length: ${copies} }, (_, k) => ({ name: "mine-" + k, ${typescript} }));`,
    "subjects.py": `from itertools import count
import numpy as np
${python}
subjects = [dict(name=f"mine-{k}", **fields) for k in range(${copies})]
`,
  };
}

/** PyTorch optimizers that are like no built-in, and keep the whole contract. */
export function auditedClasses(count: number): string {
  const one = (k: number): string => `
class Soft${k}(torch.optim.Optimizer):
    def __init__(self, params, lr=0.01, weight_decay=0.0):
        super().__init__(params, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure=None):
        for group in self.param_groups:
            for p in group["params"]:
                if p.grad is not None:
                    p.mul_(1 - group["lr"] * group["weight_decay"]).sub_((${1 + k / count} * p.grad).tanh(), alpha=group["lr"])
`;
  return `import torch\n${Array.from({ length: count }, (_, k) => one(k)).join("")}`;
}

const lossAt = (step: number): number => (0.2 + 3 / Math.sqrt(step)) * (1 + 0.01 * Math.sin(step * step));

export function lossLog(rows: number): string {
  return `step,loss\n${Array.from({ length: rows }, (_, k) => `${k + 1},${lossAt(k + 1)}`).join("\n")}\n`;
}

/** A TensorBoard file, with the fields of event.proto and summary.proto. The reader skips checksums, so they are left 0. */
export function eventLog(rows: number): Uint8Array {
  const pbf = new PbfWriter();
  const writeValue = (loss: number): void => {
    pbf.writeStringField(1, "Loss/train");
    pbf.writeFloatField(2, loss);
  };
  const writeEvent = (step: number): void => {
    pbf.writeDoubleField(1, step);
    pbf.writeVarintField(2, step);
    pbf.writeMessage(5, (loss) => pbf.writeMessage(1, writeValue, loss), lossAt(step));
  };
  for (let step = 0; step <= rows; step++) {
    const start = pbf.pos;
    for (let word = 0; word < 3; word++) pbf.writeFixed32(0);
    if (step === 0) {
      pbf.writeDoubleField(1, 0);
      pbf.writeStringField(3, "brain.Event:2");
    } else writeEvent(step);
    // Each event is shorter than 256 bytes, so its length is one byte.
    pbf.buf[start] = pbf.pos - start - 12;
    pbf.writeFixed32(0);
  }
  return pbf.finish();
}

/** A user's project that holds these files, with ratecheck installed. */
export function makeProject(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "ratecheck-bench-"));
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules", "ratecheck"), "junction");
  symlinkSync(join(ROOT, "node_modules", "vitest"), join(folder, "node_modules", "vitest"), "junction");
  const settings = {
    "package.json": '{ "type": "module" }',
    "vitest.config.js": "export default { test: { testTimeout: 600000, server: { deps: { external: [/dist/] } } } };",
  };
  for (const [name, contents] of Object.entries({ ...settings, ...files })) writeFileSync(join(folder, name), contents);
  return folder;
}
