const CONFIG = `import type { Subject } from "ratecheck";

// Replace this Adam with calls to your own code. "npx ratecheck list" shows the values of \`like\`.
const subjects: Subject[] = [
  {
    name: "my-adam",
    like: "adam",
    supports: ["schedule"],
    create({ beta1, beta2, epsilon }, sizes) {
      const length = sizes.reduce((sum, size) => sum + size, 0);
      const m = new Float64Array(length);
      const v = new Float64Array(length);
      let t = 0;
      return {
        step(x, g, learningRate) {
          t++;
          const first = 1 - beta1 ** t;
          const second = 1 - beta2 ** t;
          for (let i = 0; i < length; i++) {
            m[i] = beta1 * m[i] + (1 - beta1) * g[i];
            v[i] = beta2 * v[i] + (1 - beta2) * g[i] * g[i];
            x[i] -= (learningRate * m[i]) / first / (Math.sqrt(v[i] / second) + epsilon);
          }
        },
      };
    },
  },
];

export default subjects;
`;

const VITEST = `import { fileURLToPath } from "node:url";
import "ratecheck/vitest";
import { expect, test } from "vitest";

const config = fileURLToPath(new URL("ratecheck.config.ts", import.meta.url));

test("the optimizers do what theory says", { timeout: 120_000 }, async () => {
  await expect(config).toPassChecks();
});
`;

const PYTEST = `import numpy as np

import ratecheck


class Adam:
    def __init__(self, hyper, sizes):
        self.hyper, self.t = hyper, 0
        self.m, self.v = np.zeros(sum(sizes)), np.zeros(sum(sizes))

    def step(self, x, g, learning_rate):
        h = self.hyper
        self.t += 1
        self.m = h.beta1 * self.m + (1 - h.beta1) * g
        self.v = h.beta2 * self.v + (1 - h.beta2) * g * g
        x -= learning_rate * self.m / (1 - h.beta1**self.t) / (np.sqrt(self.v / (1 - h.beta2**self.t)) + h.epsilon)


# Replace this Adam with your own code. For a PyTorch optimizer:
#   subject = ratecheck.pytorch(
#       lambda params, h: MyAdam(params, lr=h.learningRate, betas=(h.beta1, h.beta2), eps=h.epsilon),
#       name="my-adam",
#       like="adam",
#   )
subject = ratecheck.Subject(name="my-adam", like="adam", supports=["schedule"], create=Adam)


def test_the_optimizer_does_what_theory_says():
    ratecheck.check(subject)
`;

export const TYPESCRIPT_FILES = { "ratecheck.config.ts": CONFIG, "ratecheck.test.ts": VITEST };
export const PYTHON_FILES = { "test_ratecheck.py": PYTEST };
