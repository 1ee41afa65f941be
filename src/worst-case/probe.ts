import { splitClass } from "../contract/classes.js";
import type { Oracle } from "../contract/subject.js";
import { InputError } from "../math/input-error.js";
import { isSameRow, trimmed } from "../math/rows.js";
import { addScaled, allFinite, freshVector, type Vector } from "../math/vector.js";
import type { Call, Model } from "./model.js";
import { hasProjection, isLipschitz, MAX_STEPS, type Question } from "./question.js";
import { type Code, iteratesOf } from "./run.js";

/** The code is not a fixed-step method. The message completes the sentence "The code …". */
export class NotFixedStep extends Error {
  /** The run could not be followed to its end, though nothing was seen to be non-linear. */
  readonly limit?: "calls" | "finiteness";

  constructor(reason: string, limit?: NotFixedStep["limit"]) {
    super(reason);
    this.limit = limit;
  }
}

/** Answers the calls that a fixed-step method may make. `step` is absent for a projection. */
export interface Script {
  gradient(x: Vector): Vector;
  prox(x: Vector, step?: number): Vector;
  /** The oracle offers no Hessian. Only some problems of a class have one, so code must do the same either way. */
  bare?: boolean;
}

/** Runs the code against a script. A `NotFixedStep` from the script comes out even if the code catches it. */
export function runScript<T>(script: Script, question: Question, run: (oracle: Oracle) => T): T {
  let objection: NotFixedStep | undefined;
  const guarded = <A>(answer: () => A): A => {
    try {
      return answer();
    } catch (error) {
      if (error instanceof NotFixedStep) objection ??= error;
      throw error;
    }
  };
  const refuse = (reason: string): never =>
    guarded(() => {
      throw new NotFixedStep(reason);
    });
  const oracle: Oracle = {
    value: () => refuse("reads function values"),
    random: () => refuse("draws random numbers"),
    gradient: (x) => guarded(() => script.gradient(x as Vector)),
  };
  if (!script.bare) oracle.hessian = () => refuse("uses the Hessian where there is one");
  const { setting } = splitClass(question.class);
  if (hasProjection(question)) oracle.project = (x) => guarded(() => script.prox(x as Vector));
  if (setting === "composite") oracle.prox = (x, step) => guarded(() => script.prox(x as Vector, step));
  try {
    const result = run(oracle);
    if (!objection) return result;
  } catch (error) {
    throw objection ?? error;
  }
  throw objection;
}

export interface Probed extends Model {
  /** For each call that the code made, which of `calls` it was. A repeated gradient is one call of the model. */
  sequence: number[];
  regular: boolean;
}

/** This allows four calls a step at the longest horizon that is probed, which is twice the longest that is solved. */
const MAX_CALLS = 8 * MAX_STEPS;

/**
 * Reads the coefficients off one run in which x₀ and every answer is a coordinate vector of its own. Gradients also
 * get μx, so that coefficients which decay keep their relative accuracy.
 */
export function probe(code: Code, question: Question): Probed {
  const { setting } = splitClass(question.class);
  for (let room = (setting ? 2 : 1) * question.steps + 2; ; room = Math.min(2 * room, MAX_CALLS)) {
    const probed = probeWithin(code, question, room);
    if (probed) return probed;
    if (room === MAX_CALLS) throw new NotFixedStep(`calls the oracle more than ${MAX_CALLS} times`, "calls");
  }
}

function probeWithin(code: Code, question: Question, room: number): Probed | undefined {
  const { setting } = splitClass(question.class);
  // The last coordinate is ∇f(x*), which every gradient contains where there is a constraint or a non-smooth term.
  const tilt = room + 1;
  const basisVector = (index: number): Vector => {
    const e = freshVector(room + 2);
    e[index] = 1;
    return e;
  };
  const calls: Call[] = [];
  const sequence: number[] = [];
  let full = false;
  const coefficients = (x: Vector): number[] => {
    if (!allFinite(x)) throw new NotFixedStep("gives numbers that are not finite", "finiteness");
    const row = trimmed(x.subarray(0, tilt));
    if (row.length > calls.length + 1) throw new NotFixedStep("moves in directions that no gradient has shown it");
    return row;
  };
  const record = (call: Call, repeats = -1): Vector => {
    full ||= repeats < 0 && calls.length === room;
    if (full) throw new InputError("The probe needs more room.");
    const index = repeats < 0 ? calls.push(call) - 1 : repeats;
    sequence.push(index);
    return basisVector(index + 1);
  };
  const script: Script = {
    gradient(x) {
      const at = coefficients(x);
      const same = (call: Call): boolean => call.step === undefined && isSameRow(call.at, at);
      const g = addScaled(record({ at }, isLipschitz(question) ? -1 : calls.findIndex(same)), question.mu, x);
      if (setting) g[tilt] = 1;
      return g;
    },
    prox(x, step = 0 - x[tilt]) {
      if (!(step >= 0 && step < Number.POSITIVE_INFINITY)) throw new NotFixedStep("takes a negative or infinite step");
      return record({ at: coefficients(x), step });
    },
  };
  let probed: Probed | undefined;
  try {
    runScript(script, question, (oracle) => {
      const { points, regular } = iteratesOf(code, question, basisVector(0), oracle);
      probed = { calls, sequence, regular, iterates: points.map(coefficients) };
    });
  } catch (error) {
    if (!full) throw error;
  }
  return full ? undefined : probed;
}
