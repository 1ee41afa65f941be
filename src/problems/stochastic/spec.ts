import * as z from "zod";
import { type BaseClass, isRandomClass, splitClass } from "../../contract/classes.js";
import { type ProblemSpec, problemSpecSchema } from "../spec.js";

export const NOISE_LAWS = ["gaussian", "signs", "skewed"] as const;
const LOSS_NAMES = ["least-squares", "logistic", "svm"] as const;
export type NoiseLaw = (typeof NOISE_LAWS)[number];
export type LossName = (typeof LOSS_NAMES)[number];

/** The losses whose sums lie in each class. */
export const LOSSES_OF: Record<BaseClass, readonly LossName[]> = {
  "lipschitz-convex": ["svm"],
  "lipschitz-strongly-convex": ["svm"],
  "smooth-convex": ["least-squares", "logistic"],
  "smooth-strongly-convex": ["least-squares", "logistic"],
  quadratic: ["least-squares"],
  smooth: ["least-squares", "logistic"],
};

export interface SamplingSpec {
  /** σ, in units of LR, or of the slope in a Lipschitz class. With a loss, the size of the residuals. */
  noise: number;
  law: NoiseLaw;
  /** n, in a finite sum. */
  terms: number;
  /** A finite sum with a loss fits a linear model with it, instead of adding noise to the spec's own function. */
  loss?: LossName;
}

/** A problem with random gradients, as data. Counterexample files hold these, so what one builds must never change. */
export type RandomSpec = ProblemSpec & { sampling: SamplingSpec };

/** The most numbers that a finite sum may hold: 800 MB. */
export const MAX_ENTRIES = 100_000_000;

const samplingSchema = z.object({
  noise: z.number().min(0),
  law: z.enum(NOISE_LAWS),
  terms: z.int().min(2),
  loss: z.enum(LOSS_NAMES).optional(),
});

export const randomSpecSchema: z.ZodType<RandomSpec> = z
  .intersection(problemSpecSchema, z.object({ sampling: samplingSchema }))
  .refine((spec) => isRandomClass(spec.class), "its class has no random gradients")
  .refine(({ dimension, sampling }) => dimension * sampling.terms <= MAX_ENTRIES, "it is too large")
  .refine(({ class: name, kind, sampling: { loss } }) => {
    const { base, setting } = splitClass(name);
    return !loss || (kind === "generated" && setting === "finite-sum" && LOSSES_OF[base].includes(loss));
  }, "its loss is outside the class");
