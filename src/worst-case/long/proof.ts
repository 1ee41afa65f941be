import * as z from "zod";
import { type Coverage, coverageSchema } from "../identify.js";
import type { Chain } from "../potential/chain.js";
import type { Contraction } from "../potential/contraction.js";
import type { Stationary } from "../potential/stationary.js";
import type { Scheme } from "../potential/window.js";
import { type Question, questionSchemaUpTo } from "../question.js";
import { type Settings, settingsShape } from "../run.js";
import { type System, systemSchema } from "../system/system.js";

/** `check` proves a bound this far unless it is told otherwise, and `certified` needs at least this. */
export const CERTIFIED_STEPS = 256;
export const MAX_PROVED_STEPS = 10_000;

export type Argument =
  | ({ kind: "chain"; potentials: Chain } & Scheme)
  /** The system is the whole proof: its polynomials are worked out again. */
  | { kind: "polynomial" }
  /** With `repeats`, the system's last step repeats for ever. */
  | { kind: "contraction"; steps: Contraction[]; repeats: boolean }
  | ({ kind: "stationary"; memory: number } & Stationary);

/** A proof for every step of a run, at one κ and one setting. */
export interface LongProof extends Settings {
  /** The question's `steps` is the horizon that the code was told. */
  question: Question;
  system: System;
  /** The code took the same steps at shorter horizons, so the proof covers those runs too. */
  anyHorizon: boolean;
  coverage: Coverage;
  argument: Argument;
}

/** Whether the system's last step repeats for ever, so that the proof covers every step. */
export function isEndless({ argument }: Pick<LongProof, "argument">): boolean {
  return argument.kind === "stationary" || (argument.kind === "contraction" && argument.repeats);
}

const numbers = z.array(z.number());
const memory = z.int().min(1).max(3);

export const chainSchema: z.ZodType<Chain> = z.array(
  z.object({
    weights: numbers,
    exponent: z.int().min(-1e6).max(1e6),
    multipliers: numbers,
    measure: z.object({ weight: z.number(), multipliers: numbers }).optional(),
  }),
);

const argumentSchema: z.ZodType<Argument> = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("chain"),
    memory,
    lead: z.literal([0, 1]),
    potentials: chainSchema,
  }),
  z.object({ kind: z.literal("polynomial") }),
  z.object({
    kind: z.literal("contraction"),
    steps: z.array(z.object({ factor: z.number(), multipliers: numbers })),
    repeats: z.boolean(),
  }),
  z.object({
    kind: z.literal("stationary"),
    memory,
    factor: z.number().min(1e-30).lt(1),
    weights: numbers,
    decrease: numbers,
    measure: numbers,
    starts: z.array(numbers),
  }),
]);

export const longProofSchema: z.ZodType<LongProof> = z
  .object({
    ...settingsShape,
    question: questionSchemaUpTo(MAX_PROVED_STEPS),
    system: systemSchema,
    anyHorizon: z.boolean(),
    coverage: coverageSchema,
    argument: argumentSchema,
  })
  .refine(
    (proof) =>
      isEndless(proof) ? proof.system.length <= proof.question.steps : proof.system.length === proof.question.steps,
    "it needs one rule for each step",
  );
