import "ratecheck/vitest";
import { expect, test } from "vitest";
import svrg from "./svrg.mjs";

const [linear] = svrg.claims;

test("SVRG converges linearly on finite sums", async () => {
  await expect(svrg).toPassChecks();
});

test("plain SGD does not", async () => {
  await expect("sgd").not.toConvergeAtRate(linear, { workers: 1 });
});

test("SVRG is not as fast as gradient descent, gradient for gradient", async () => {
  await expect(svrg).not.toConvergeAtRate({ ...linear, factor: "1 - 1 / kappa" });
});

test("nor is it linear if its two gradients come from different terms", async () => {
  const mismatched = {
    name: "svrg-mismatched",
    method: (x0, f, known) =>
      svrg.method(x0, { ...f, term: () => ({ gradient: (x) => f.sample().gradient(x) }) }, known),
  };
  await expect(mismatched).not.toConvergeAtRate(linear);
});
