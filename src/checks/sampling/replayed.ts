import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { execute } from "../../execute/execute.js";
import { vectorShapes } from "../../execute/shapes.js";
import { norm, squaredDistance, type Vector } from "../../math/vector.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Conditions } from "./trial.js";

// A program takes recorded gradients several times as fast as it takes one step for each message. So an update rule is
// first handed the gradients of its model's run. That shows as much as a run of its own, as long as every step stands
// well clear of rounding: it is only near a minimiser that a closed loop magnifies what an open one hides.

/** Each step must be the model's to within this share, and so must be this many roundings long, four times over. */
const STEP = { share: 0.01, roundings: 400 };

/** The start and the iterates of a model's run, with the gradient that each step took. */
export interface Recording {
  points: Vector[];
  gradients: Vector[];
}

/** The start and the code's iterates on the model's gradients, if it takes each of the model's steps. */
export function replayedPoints(
  subject: ResolvedSubject,
  { hyper, learningRateAt }: Conditions,
  { points, gradients }: Recording,
): Vector[] | undefined {
  const [x0] = points;
  const rounding = UNIT_ROUNDOFF[precisionOf(subject)] * points.reduce((most, x) => Math.max(most, norm(x)), 0);
  const lengths = points.slice(1).map((x, t) => Math.sqrt(squaredDistance(x, points[t])));
  if (lengths.length !== gradients.length || !lengths.every((length) => length > STEP.roundings * rounding)) return;
  const rates = gradients.map((_, t) => learningRateAt?.(t + 1) ?? hyper.learningRate);
  const given = { x0, hyper, gradients, rates, steps: rates.length, shapes: vectorShapes(subject, x0.length) };
  // Code that asks its batch for anything more gets NaN, and so is left to a run of its own.
  const plan = { label: "its model's gradients", seed: 0, tensors: [], losses: [], curvature: Number.NaN, ...given };
  const own = [x0, ...(tryRunning(() => execute(subject, plan).rows) ?? [])];
  const isSameStep = (length: number, t: number): boolean => {
    let squares = 0;
    for (let i = 0; i < x0.length; i++) squares += (own[t + 1][i] - own[t][i] - points[t + 1][i] + points[t][i]) ** 2;
    return Math.sqrt(squares) <= STEP.share * length;
  };
  return own[lengths.length]?.length === x0.length && lengths.every(isSameStep) ? own : undefined;
}
