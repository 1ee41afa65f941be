import { expect, test } from "vitest";
import { project, ROOT } from "./project.js";

test("TensorFlow.js's optimizers meet their bounds, and a step that is too long has a counterexample", async () => {
  const { ratecheck } = project();
  const { status, json } = await ratecheck("check", `${ROOT}examples/tfjs/optimizers.ts`, "--only", "bound", "--json");
  expect([status, new Set(json().findings.map(({ subject, verdict }) => `${subject} ${verdict}`))]).toEqual([
    0,
    new Set(["tf.train.sgd certified", "tf.train.momentum holds", "tf.train.momentum certified"]),
  ]);
  const tooLong = await ratecheck("check", `${ROOT}examples/tfjs/too-long.ts`, "--only", "bound");
  expect([tooLong.status, tooLong.stdout]).toEqual([
    1,
    expect.stringContaining("1-dimensional quadratic, curvature 1"),
  ]);
});
