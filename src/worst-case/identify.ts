import * as z from "zod";
import { isHalf, PRECISIONS, type Precision, UNIT_ROUNDOFF } from "../contract/subject.js";
import { InputError } from "../math/input-error.js";
import { allFinite, type Vector } from "../math/vector.js";
import { confirm } from "./confirm.js";
import { NotFixedStep, type Probed, probe, runScript } from "./probe.js";
import { isSplit, type Question } from "./question.js";
import { broughtToRest, restsAtMinimizers, startsAtRest } from "./rest.js";
import { type Code, iteratesOf } from "./run.js";
import {
  LARGEST_SIZE,
  LINEARITY_TRIALS,
  SHIFT_TRIAL,
  SMALLEST_SIZE,
  STOPPING_TRIALS,
  TILT_TRIAL,
  type Trial,
  UNIT_TRIALS,
  WIDE_TRIAL,
} from "./trials.js";

/** Where the code was seen to follow fixed coefficients. That it does so elsewhere is not proved. */
export interface Coverage {
  horizons: number[];
  dimensions: number[];
  /** The least and greatest sizes of starts and gradients. */
  sizes: [number, number];
  precision: Precision;
  /** The coefficients are the same, in the problem's own units, whatever L, G and R are. */
  rescales: boolean;
}

export const coverageSchema: z.ZodType<Coverage> = z.object({
  horizons: z.array(z.int()),
  dimensions: z.array(z.int()),
  sizes: z.tuple([z.number(), z.number()]),
  precision: z.enum(PRECISIONS),
  rescales: z.boolean(),
});

export type Identified =
  | { model: Probed; coverage: Coverage }
  /** `reason` completes the sentence "The code …". `escape` names the change to a problem that makes it do worse. */
  | { model?: undefined; reason: string; escape?: "shift" | "tilt" };

/** Restarts and stopping tests tend to wait, so the code is also run for twice the horizon, and at least this long. */
const LONG_HORIZON = 128;

/** This reason completes the sentence "The code …". */
export const TOO_COARSE =
  "computes in bfloat16 or float16, whose rounding is too coarse to tell one method from another";

function follows(code: Code, question: Question, model: Probed, trials: readonly Trial[]): boolean {
  try {
    for (const trial of trials) confirm(code, question, model, trial);
    return true;
  } catch (error) {
    if (error instanceof NotFixedStep) return false;
    throw error;
  }
}

/** Whether a run on gradients with no zero in them stays finite. If so, the probe's zeros were divided by. */
function survives(code: Code, question: Question): boolean {
  const dense = (x: Vector): Vector => x.map(Math.cos);
  let finite = true;
  runScript({ gradient: dense, prox: dense }, question, (oracle) => {
    finite = iteratesOf(code, question, Float64Array.of(0.3, -0.7), oracle).points.every(allFinite);
  });
  return finite;
}

function longHorizonOf(code: Code, question: Question, roundoff: number): number[] {
  const long = { ...question, steps: Math.max(LONG_HORIZON, 2 * question.steps) };
  let model: Probed;
  try {
    model = probe(code, long);
  } catch (error) {
    // Code made for one horizon, such as a table of step sizes, may throw or run off its table beyond it.
    if (error instanceof InputError) return [];
    const { limit } = error as NotFixedStep;
    if (limit === "calls" || (limit === "finiteness" && !survives(code, long))) return [];
    throw error;
  }
  for (const trial of [...LINEARITY_TRIALS, ...STOPPING_TRIALS, SHIFT_TRIAL])
    confirm(code, long, model, trial, roundoff);
  return [long.steps];
}

/** Reads the coefficients off the code, and tests them on fresh runs. `further` adds a much longer horizon. */
export function identify(code: Code, question: Question, further = true): Identified {
  if (isHalf(code.subject.precision)) return { reason: TOO_COARSE };
  let probed: Probed | undefined;
  try {
    const model = probe(code, question);
    probed = model;
    const trials = [...LINEARITY_TRIALS, WIDE_TRIAL];
    const [precision] = trials.map((trial) => confirm(code, question, model, trial));
    const roundoff = UNIT_ROUNDOFF[precision];
    if (!follows(code, question, model, [SHIFT_TRIAL])) {
      return { reason: "depends on where the origin is, as weight decay does", escape: "shift" };
    }
    if (isSplit(question) && !follows(code, question, model, [TILT_TRIAL])) {
      return { reason: "does not stand still at a minimiser where the gradient is not zero", escape: "tilt" };
    }
    const resting = broughtToRest(question, model);
    if (!startsAtRest(question, model, precision) || !restsAtMinimizers(question, resting)) {
      return { reason: "drifts away from a minimiser, as under a slight weight decay", escape: "shift" };
    }
    for (const trial of STOPPING_TRIALS) confirm(code, question, model, trial, roundoff);
    const coverage: Coverage = {
      horizons: [question.steps, ...(further ? longHorizonOf(code, question, roundoff) : [])],
      dimensions: [...new Set(trials.map(({ dimension }) => dimension))].sort((a, b) => a - b),
      sizes: [SMALLEST_SIZE, LARGEST_SIZE],
      precision,
      rescales: follows(code, question, model, UNIT_TRIALS),
    };
    return { model: resting, coverage };
  } catch (error) {
    if (!(error instanceof NotFixedStep)) throw error;
    // A second gradient is a step of its own unless it happens to be taken at the point that is yielded.
    if (
      probed?.regular === false &&
      question.count !== "iterations" &&
      !code.subject.solve &&
      identify(code, { ...question, count: "iterations" }, false).model
    ) {
      return {
        reason:
          "takes a number of counted gradients in each iteration that depends on the function; count iterations instead",
      };
    }
    return { reason: error.message };
  }
}
