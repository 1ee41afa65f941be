import type { Hyper } from "../contract/hyper.js";
import type { Line, TensorOptions } from "../contract/subject.js";
import type { Vector } from "../math/vector.js";
import type { Run, RunEnd } from "./drive.js";

/** A run on recorded gradients, as plain data. Whatever runs it sees the same ones, wherever its own iterates go. */
export interface RecordedPlan {
  /** What is special about the run, in words that follow "with", such as "several tensors". */
  label: string;
  seed: number;
  steps: number;
  shapes: number[][];
  hyper: Hyper;
  x0: Vector;
  gradients: Vector[];
  rates: number[];
  tensors: (TensorOptions[] | undefined)[];
  /** What a schedule is told of the loss. */
  losses: number[];
  /** A rule that evaluates its batch at y gets g + curvature·(y − x). */
  curvature: number;
  /** The problem is present when the subject drives an oracle, and is not handed its gradients. */
  problem?: {
    known: Record<string, number>;
    /** The oracle gives the recorded gradients. Otherwise it is a quadratic, whose values a line search can use. */
    recorded: boolean;
    operator?: "project" | "prox";
    /** A rule's rate at each step, in place of `hyper.learningRate`. */
    rates?: number[];
  };
  /** The settings are at the edge of what is legal, so a clear error is as good as an answer. */
  mayRefuse?: boolean;
  events?: readonly RunEvent[];
  /** The steps at which a schedule is asked, in order. The default is each in turn. */
  order?: readonly number[];
  /** Every gradient comes in one array, and not in a fresh copy. */
  sharedGradient?: boolean;
  /** The trace says what the subject did to its arguments. */
  watchArguments?: boolean;
}

/**
 * What happens after a step, counted from 1. `save` asks a rule or a schedule for its state. `resume` also loads that
 * into a new instance, which takes over, and `rebuild` does so by a schedule's other route.
 * `interleave` runs a second instance on another plan.
 */
export type RunEvent = { after: number } & (
  | { type: "save" | "resume" | "rebuild" }
  | { type: "interleave"; plan: RecordedPlan }
);

/** What a subject gave at each step: x (followed by its `output`, if it has one), a gradient, or one rate. */
export interface Trace {
  rows: Vector[];
  /**
   * The start is present when the rows are iterates. Those are compared by their steps, in which errors do not pile up.
   */
  start?: Vector;
  /** With `watchArguments`: the gradients as the run left them, and whether it changed any other argument. */
  watched?: { gradients: Vector[]; changedSettings: boolean };
}

/** A closed loop on a function. */
export interface ProblemPlan extends Run {
  /** Ends the run at the first iterate of which it is true. */
  until?(x: Vector): boolean;
}

export type Path = Trace & RunEnd;

/** A closed loop in which every oracle call is noted, up to this many. */
export interface WatchedPlan extends ProblemPlan {
  calls: number;
  /** Cuts the run off at the first call of which this is true, as if the run had no calls left. */
  isEnough?(x: Vector): boolean;
}

export interface Visit {
  x: Vector;
  kind: "value" | "gradient" | "hessian" | "yield" | "return";
}

/** All that can be seen of one run from outside. */
export interface Visits {
  visits: Visit[];
  /** The point returned or last yielded. A `solve` that was cut off has none. */
  end?: Vector;
  converged?: boolean;
  /** The message of what the subject threw. */
  error?: string;
  /** The subject ran out of oracle calls. */
  isCutOff: boolean;
}

/** One search along a line. */
export interface LinePlan {
  hyper: Hyper;
  line: Line;
}

export interface LineTrace {
  /** The steps at which the search asked for a value or a slope, in order. */
  calls: { a: number; kind: keyof Line }[];
  ending: "returned" | "threw" | "cut-off";
  /** What the search returned or threw. */
  result: unknown;
}

export type Plan = RecordedPlan | ProblemPlan | WatchedPlan | LinePlan;
