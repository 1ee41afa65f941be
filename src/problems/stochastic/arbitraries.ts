import fc from "fast-check";
import { type ClassName, splitClass } from "../../contract/classes.js";
import type { GeneratedSpec } from "../spec.js";
import { LOSSES_OF, NOISE_LAWS, type RandomSpec } from "./spec.js";

const MAX_TERMS = 32;

/** Adds random gradients to problems of a `stochastic-` or `finite-sum-` class. σ/(LR) runs from 0.001 to 100. */
export function withSampling(name: ClassName, specs: fc.Arbitrary<GeneratedSpec>): fc.Arbitrary<RandomSpec> {
  const { base, setting } = splitClass(name);
  const losses = setting === "finite-sum" ? LOSSES_OF[base] : [];
  return fc
    .tuple(
      specs,
      fc.integer({ min: -30, max: 20 }),
      fc.constantFrom(...NOISE_LAWS),
      fc.integer({ min: 2, max: MAX_TERMS }),
      fc.constantFrom(undefined, ...losses, ...losses),
    )
    .map(([spec, tenths, law, terms, loss]) => ({
      ...spec,
      sampling: { noise: 10 ** (tenths / 10), law, terms, ...(loss && { loss }) },
    }));
}
