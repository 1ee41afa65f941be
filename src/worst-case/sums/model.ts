import * as z from "zod";
import { PRECISIONS, type Precision } from "../../contract/subject.js";
import { isNearRow, type Row } from "../../math/rows.js";
import type { Call } from "../../problems/parts/oracles.js";
import { allowance } from "../confirm.js";
import { MAX_PATHS, type Path } from "./paths.js";

/** A fixed-step method on a sum of parts: each point that it visits, as a combination of the answers before it. */
export interface SumModel {
  /** Each distinct call, on any path. */
  calls: Call<Row>[];
  paths: Path<Row>[];
  precision: Precision;
}

/** This limits the answers in one model, since the time of a solve grows at least as their cube. */
export const MAX_ANSWERS = 320;
/**
 * A chain of potentials allows more answers, since it solves no such program, and its model grows only as their square.
 */
export const MAX_CHAIN_ANSWERS = 1100;

const row = z.array(z.number()).max(2 * MAX_CHAIN_ANSWERS);

export const sumModelSchema: z.ZodType<SumModel> = z.object({
  calls: z
    .array(
      z.object({
        oracle: z.enum(["start", "image", "resolvent", "linearMinimizer", "minimizeAlong", "minimize"]),
        term: z.int().min(0),
        at: z.array(row),
        step: z.number().positive().optional(),
        name: z.string().optional(),
        batch: z.int().min(1).optional(),
        block: z.int().min(0).optional(),
        weights: z.array(z.number().min(0)).optional(),
      }),
    )
    .max(MAX_CHAIN_ANSWERS),
  paths: z
    .array(
      z.object({
        probability: z.number().positive(),
        runs: z
          .array(z.array(z.record(z.string(), z.union([z.number(), row]))).min(2))
          .min(1)
          .max(2),
      }),
    )
    .min(1)
    .max(MAX_PATHS),
  precision: z.enum(PRECISIONS),
});

/** Coefficients that differ by less than this differ only by the code's rounding. */
export function toleranceOf({ calls, precision }: Pick<SumModel, "calls" | "precision">): number {
  return precision === "float64" ? allowance(precision, calls.length) : allowance(precision, calls.length) / 8;
}

/** Every number of a model, beside the words that say what each row is. */
function flatten({ calls, paths, precision }: SumModel): [words: string, rows: Row[]] {
  const named = paths.flatMap(({ runs }) => runs.flat().flatMap(Object.entries));
  const words = JSON.stringify([
    precision,
    calls.map(({ oracle, term, name, batch, block, at }) => [oracle, term, name, batch, block, at.length]),
    named.map(([name]) => name),
  ]);
  const steps = calls.map(({ step = 1, weights = [] }) => [Math.log(step), ...weights]);
  return [
    words,
    [
      ...calls.flatMap(({ at }) => at),
      ...steps,
      ...named.map(([, value]) => [value].flat()),
      paths.map(({ probability }) => probability),
    ],
  ];
}

export function isSameModel(a: SumModel, b: SumModel): boolean {
  const [[words, rows], [otherWords, otherRows]] = [flatten(a), flatten(b)];
  // The same code rounds the same way on the same probe, so float32 earns no wider tolerance.
  const tolerance = toleranceOf({ ...b, precision: "float64" });
  return words === otherWords && rows.every((row, i) => isNearRow(otherRows[i], row, tolerance));
}
