import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../timing.js";

const DESCENT = `{
  name: "descent",
  claims: [{ class: "smooth-convex", bound: "L R^2 / (4 t + 2)" }],
  create: () => ({ step(x, g, rate) { for (let i = 0; i < x.length; i++) x[i] -= rate * g[i]; } }),
}`;

const adam = (name: string): string => `{
  name: ${name},
  like: "adam",
  create({ beta1, beta2, epsilon }, sizes) {
    const [m, v] = [0, 0].map(() => new Float64Array(sizes.reduce((a, b) => a + b)));
    let t = 0;
    return { step(x, g, rate) {
      const [first, second] = [1 - beta1 ** ++t, 1 - beta2 ** t];
      for (let i = 0; i < x.length; i++) {
        m[i] = beta1 * m[i] + (1 - beta1) * g[i];
        v[i] = beta2 * v[i] + (1 - beta2) * g[i] * g[i];
        x[i] -= (rate * m[i]) / first / (Math.sqrt(v[i] / second) + epsilon);
      }
    } };
  },
}`;

const DESCENT_PY = `
class Descent:
    def __init__(self, hyper, sizes): pass
    def step(self, x, g, rate): x -= rate * g

subject = dict(name="descent", claims=[{"class": "smooth-convex", "bound": "L R^2 / (4 t + 2)"}], create=Descent)
`;

const adamPy = (count: number): string => `
import numpy as np

class Adam:
    def __init__(self, hyper, sizes):
        self.h, self.t, self.m, self.v = hyper, 0, np.zeros(sum(sizes)), np.zeros(sum(sizes))
    def step(self, x, g, rate):
        h = self.h
        self.t += 1
        self.m = h.beta1 * self.m + (1 - h.beta1) * g
        self.v = h.beta2 * self.v + (1 - h.beta2) * g * g
        x -= rate * self.m / (1 - h.beta1**self.t) / (np.sqrt(self.v / (1 - h.beta2**self.t)) + h.epsilon)

subjects = [dict(name=f"adam-{k}", like="adam", create=Adam) for k in range(${count})]
`;

const log = (rows: number): string =>
  `step,loss\n${Array.from({ length: rows }, (_, k) => `${k + 1},${(0.2 + 3 / Math.sqrt(k + 1)) * (1 + 0.01 * Math.sin(k * k))}`).join("\n")}\n`;

/** A user's project, with ratecheck installed and each subject written both in TypeScript and in Python. */
export function makeProject(): string {
  const folder = mkdtempSync(join(tmpdir(), "ratecheck-bench-"));
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules", "ratecheck"), "junction");
  symlinkSync(join(ROOT, "node_modules", "vitest"), join(folder, "node_modules", "vitest"), "junction");
  const files = {
    "package.json": '{ "type": "module" }',
    "vitest.config.js": "export default { test: { testTimeout: 600000, server: { deps: { external: [/dist/] } } } };",
    "descent.ts": `export default ${DESCENT};`,
    "adam.ts": `export default ${adam('"adam-0"')};`,
    "hundred.ts": `export default Array.from({ length: 100 }, (_, k) => (${adam('"adam-" + k')}));`,
    "descent.py": DESCENT_PY,
    "adam.py": adamPy(1),
    "hundred.py": adamPy(100),
    "short.csv": log(300),
    "long.csv": log(1e6),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}
