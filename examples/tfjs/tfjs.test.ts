import "ratecheck/vitest";
import { expect, test } from "vitest";
import { momentum, sgd } from "./optimizers.js";

const descent = { class: "smooth-convex", bound: "L R^2 / (4 t + 2)" } as const;

test("tf.train.sgd meets the tight O(1/T) bound", async () => {
  await expect(sgd).toMeetBound(descent);
  await expect(sgd).toConvergeAtRate({ class: "smooth-convex", rate: -1 });
});

test("tf.train.momentum has the heavy ball's guarantees", async () => {
  await expect(momentum).toPassChecks();
});

test("a step that is too long is refuted", async () => {
  await expect(sgd).not.toMeetBound({ ...descent, hyper: { learningRate: "2.1 / L" } });
});
