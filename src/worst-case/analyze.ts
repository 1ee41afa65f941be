import { better } from "../math/evolution.js";
import { InputError } from "../math/input-error.js";
import { attainedBound, CLOSED, type Proved, provedBound, SOLVER_TOLERANCE } from "./bounds.js";
import type { ProvedCase } from "./certificate.js";
import { allowance } from "./confirm.js";
import { formulate, measuredPoints } from "./formulate.js";
import { type Coverage, identify } from "./identify.js";
import { MAX_MODEL_CALLS, type Model } from "./model.js";
import { isPolynomial, maximumOfModel } from "./polynomial/bounds.js";
import { isLipschitz, type Question } from "./question.js";
import type { Code } from "./run.js";
import { type Attained, attempt, reachOf, search, searchTextbook } from "./search.js";
import { solve } from "./solver/solve.js";
import type { Witness } from "./witness.js";

export interface Analysis {
  /**
   * `exact`: the bounds agree to 1e-6, or to float32's rounding. `open`: the solve did not bring them together.
   * `lower-bound`: the code is no fixed-step method, so it was searched against. `unbounded`: no bound exists.
   */
  status: "exact" | "open" | "lower-bound" | "unbounded";
  /** An upper bound on the worst case, verified in exact arithmetic. It is infinite if nothing was proved. */
  upper: number;
  /** What the real code reached on `witness`. */
  lower: number;
  witness: Witness;
  /** Why there is no upper bound. It completes the sentence "The code …". */
  reason?: string;
  proved?: ProvedCase;
}

// These reasons complete the sentence "The code …".
export const ENDS_AT_INFINITY = "ends on a point at which the measure is infinite or not a number";
export const NO_PROOF = "has fixed steps, but the solver found no proof that verifies";

/** The relative error that the code's own rounding may put into a measure. */
function roundingOf({ precision }: Coverage, model: Model): number {
  return 10 * allowance(precision, model.calls.length);
}

function withoutBound(status: Analysis["status"], { value, witness }: Attained, reason: string): Analysis {
  return { status, upper: Number.POSITIVE_INFINITY, lower: value, witness, reason };
}

function searched(code: Code, question: Question, reason: string): Analysis {
  const found = search(code, question);
  if (Number.isFinite(found.value)) return withoutBound("lower-bound", found, reason);
  return withoutBound("unbounded", found, ENDS_AT_INFINITY);
}

/** A run whose measure grows at least a hundredfold with each thousandfold `shift` or `tilt`. */
function escaping(code: Code, question: Question, by: "shift" | "tilt"): Attained | undefined {
  const { witness } = searchTextbook(code, question);
  const runs = [1e3, 1e6, 1e9].map((size) => {
    const [up, down] = [size, -size].map((signed) => attempt(code, question, { ...witness, [by]: signed }));
    return up.value >= down.value ? up : down;
  });
  return runs.every(({ value }, i) => i === 0 || (value >= 100 * runs[i - 1].value && value > 1)) ? runs[2] : undefined;
}

/** This tolerance is wide enough that float32's rounding never makes a feasible point look infeasible. */
const SURELY_OUTSIDE = 1e-4;

interface Bounds {
  proof?: Proved;
  attained: Attained;
}

function byProgram(code: Code, question: Question, model: Model, textbook: Attained): Bounds {
  const formulation = formulate(question, model);
  const solution = solve(formulation.program, {
    tolerance: SOLVER_TOLERANCE,
    attained: textbook.value,
    isContinuous: !isLipschitz(question),
  });
  const proof = provedBound(formulation, solution);
  const upper = proof?.bound ?? Number.POSITIVE_INFINITY;
  return { proof, attained: attainedBound(code, question, formulation, solution, textbook, upper) };
}

function byPolynomial(code: Code, question: Question, model: Model, textbook: Attained): Bounds {
  const { logBound, curvature } = maximumOfModel(question, model, SOLVER_TOLERANCE);
  const attained = better(textbook, attempt(code, question, { x0: [reachOf(question)], curvatures: [curvature] }));
  // Replay works the maximum out again, with sines and logarithms whose last digits may differ.
  const bound = 2 ** logBound * (1 + 1e-12);
  return { proof: bound > 0 && Number.isFinite(bound) ? { bound, multipliers: {} } : undefined, attained };
}

/** The worst case of code whose coefficients are known. */
export function analyzeModel(code: Code, question: Question, model: Model, coverage: Coverage): Analysis {
  if (model.calls.length > MAX_MODEL_CALLS) {
    throw new InputError(
      `${code.subject.name} makes ${model.calls.length} oracle calls, and the limit is ${MAX_MODEL_CALLS}.`,
    );
  }
  const textbook = searchTextbook(code, question);
  if (question.metric === "distance-squared" && question.start.distance === 0 && question.mu === 0) {
    return withoutBound("unbounded", textbook, "may start arbitrarily far from x* on a function that is nearly flat");
  }
  if (measuredPoints(question, model, SURELY_OUTSIDE).length === 0) {
    const reason = "is measured at a point that no prox or projection gave, where the objective may be infinite";
    return withoutBound("unbounded", textbook, reason);
  }
  if (measuredPoints(question, model).length === 0) {
    return searched(code, question, "is measured at a point that rounding may put outside the domain");
  }
  const { proof, attained } = (isPolynomial(question) ? byPolynomial : byProgram)(code, question, model, textbook);
  if (!proof) return withoutBound("open", attained, NO_PROOF);
  const upper = proof.bound;
  const tolerance = CLOSED + roundingOf(coverage, model);
  if (attained.value > upper * (1 + tolerance)) {
    return withoutBound("lower-bound", attained, "leaves its coefficients on the function that is worst for them");
  }
  const { witness } = attained;
  const { hyper, position } = code;
  const { calls, iterates } = model;
  return {
    status: attained.value >= upper * (1 - tolerance) ? "exact" : "open",
    upper,
    // Rounding may carry the run a hair past the bound.
    lower: Math.min(attained.value, upper),
    witness,
    proved: {
      question,
      hyper,
      position,
      upper,
      coverage,
      model: { calls, iterates },
      multipliers: proof.multipliers,
      witness,
    },
  };
}

/** The exact worst case, or none if the code has no fixed steps or makes too many calls. Nothing is searched instead. */
export function analyzeIfFixed(code: Code, question: Question): Analysis | undefined {
  const found = identify(code, question, false);
  if (!found.model || found.model.calls.length > MAX_MODEL_CALLS) return undefined;
  return analyzeModel(code, question, found.model, found.coverage);
}

export function analyze(code: Code, question: Question): Analysis {
  const found = identify(code, question);
  if (found.model) return analyzeModel(code, question, found.model, found.coverage);
  const escaped = found.escape && escaping(code, question, found.escape);
  return escaped ? withoutBound("unbounded", escaped, found.reason) : searched(code, question, found.reason);
}
