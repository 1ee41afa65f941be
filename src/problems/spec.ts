import * as z from "zod";
import { HARD_INSTANCES } from "../contract/claim.js";
import { type BaseClass, CLASS_NAMES, type ClassName, splitClass } from "../contract/classes.js";
import { MAX_DIMENSION } from "../contract/limits.js";

const SMOOTH_CONVEX = ["quadratic", "huber", "piecewise-quadratic", "logistic", "log-sum-exp"] as const;
const LIPSCHITZ = ["norm", "absolute", "max-affine"] as const;
const NON_CONVEX = ["cosine", "well"] as const;
const FAMILY_NAMES = [...SMOOTH_CONVEX, ...LIPSCHITZ, ...NON_CONVEX] as const;
export type TermFamily = (typeof FAMILY_NAMES)[number];

/** The families that each class draws on, simplest first. */
export const FAMILIES: Record<BaseClass, readonly TermFamily[]> = {
  "lipschitz-convex": LIPSCHITZ,
  "lipschitz-strongly-convex": LIPSCHITZ,
  "smooth-convex": SMOOTH_CONVEX,
  "smooth-strongly-convex": SMOOTH_CONVEX,
  quadratic: ["quadratic"],
  smooth: [...SMOOTH_CONVEX, ...NON_CONVEX],
};

export const SETS = ["box", "ball", "simplex"] as const;
export const REGULARIZERS = ["lasso", ...SETS] as const;

/** One summand of a problem. Each has its minimum, 0, at the problem's minimiser. */
export interface TermSpec {
  family: TermFamily;
  /** Its largest curvature or slope, as a share of what the class allows it. */
  strength: number;
  /** The ratio of the strongest coordinate's curvature or slope to the weakest's. */
  spread: number;
  /** The distance from the minimiser at which the term bends, in units of R. */
  width: number;
  /** For piecewise quadratics: the curvatures of the three pieces on either side, as shares of the largest. */
  levels?: number[];
}

interface Sized {
  class: ClassName;
  dimension: number;
  /** L, or G in a Lipschitz class. */
  scale: number;
  radius: number;
  /** L/μ, or G/(3μR) in a Lipschitz class. Only strongly convex classes use it. */
  kappa: number;
}

export interface GeneratedSpec extends Sized {
  kind: "generated";
  terms: TermSpec[];
  /** Above 0 the start lies along the weak coordinates, and below 0 along the strong ones. */
  tilt: number;
  rotated: boolean;
  /** ‖x*‖/R. */
  shift: number;
  /** f*, in units of LR² or GR. */
  offset: number;
  /** Only constrained and composite classes have a regularizer. `pressure` is ‖∇f(x*)‖, in units of LR or G. */
  regularizer?: { kind: (typeof REGULARIZERS)[number]; pressure: number };
  seed: number;
}

export interface HardSpec extends Sized {
  kind: (typeof HARD_INSTANCES)[number];
}

/** A problem as data. Counterexample files hold these, so what a spec builds must never change. */
export type ProblemSpec = GeneratedSpec | HardSpec;

/** What generators and the search may choose, each on a logarithmic scale. */
export const RANGES = {
  scale: [1e-4, 1e4],
  radius: [1e-4, 1e4],
  kappa: [1.05, 1e6],
  strength: [1e-12, 1],
  spread: [1, 1e6],
  width: [1e-12, 4],
  pressure: [1e-12, 1],
} as const;

const positive = z.number().positive();
const sized = {
  class: z.enum(CLASS_NAMES),
  dimension: z.int().min(1).max(MAX_DIMENSION),
  scale: positive,
  radius: positive,
  kappa: z.number().min(1),
};
const share = z.number().min(0).max(1);

export const problemSpecSchema: z.ZodType<ProblemSpec> = z.discriminatedUnion("kind", [
  z
    .object({ kind: z.enum(HARD_INSTANCES), ...sized })
    .refine(
      (spec) => spec.class.includes("lipschitz") === (spec.kind === "nemirovski"),
      "the instance is outside the class",
    ),
  z
    .object({
      kind: z.literal("generated"),
      ...sized,
      terms: z
        .array(
          z.object({
            family: z.enum(FAMILY_NAMES),
            strength: share,
            spread: z.number().min(1),
            width: positive,
            levels: z.array(share).length(6).optional(),
          }),
        )
        .min(1)
        .max(16),
      tilt: z.number().min(-1).max(1),
      rotated: z.boolean(),
      shift: z.number().min(0),
      offset: z.number(),
      regularizer: z.object({ kind: z.enum(REGULARIZERS), pressure: share }).optional(),
      seed: z.int(),
    })
    .refine(
      (spec) => spec.terms.every((term) => FAMILIES[splitClass(spec.class).base].includes(term.family)),
      "a term is outside the class",
    ),
]);

/** The plainest problem of a family: one-dimensional, with L = R = 1 and its minimiser at 0. */
export function plainSpec(name: ClassName, family: TermFamily, changes: Partial<GeneratedSpec> = {}): GeneratedSpec {
  const { setting } = splitClass(name);
  const regularized = setting === "constrained" || setting === "composite";
  return {
    kind: "generated",
    class: name,
    dimension: 1,
    scale: 1,
    radius: 1,
    kappa: 10,
    terms: [{ family, strength: 1, spread: 1, width: 0.25 }],
    tilt: 0,
    rotated: false,
    shift: 0,
    offset: 0,
    ...(regularized && { regularizer: { kind: "box", pressure: 0 } }),
    seed: 0,
    ...changes,
  };
}
