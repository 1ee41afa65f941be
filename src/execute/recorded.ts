import type { Hyper } from "../contract/hyper.js";
import type { Subject, UpdateRule } from "../contract/subject.js";
import { InputError } from "../math/input-error.js";
import { createRandom } from "../math/random.js";
import { copyOf, freshVector, type Vector } from "../math/vector.js";
import { type Inputs, sizesOf } from "../scenarios/recorded.js";
import { heartbeat } from "../subjects/heartbeat.js";
import { blameSubject, requirePoint } from "./blame.js";
import { drive } from "./drive.js";
import { batchOracle, problemOracle } from "./oracles.js";

/** What a subject gave at each step: x (followed by its `output`, if it has one), a gradient, or one rate. */
export interface Trace {
  rows: Vector[];
  /** Present when the rows are iterates. They are compared by their steps, in which errors do not pile up. */
  start?: Vector;
}

/** Ways to interfere with a run. */
export interface Interference {
  /** Called after each step, counted from 1. A rule that it returns takes over. */
  between?(t: number, rule?: UpdateRule): UpdateRule | undefined;
  /** Supplies the array in which the subject is handed step t's gradient. The default is a fresh copy. */
  hand?(g: Vector, t: number): Vector;
  /** The steps at which a schedule is asked, in order. */
  order?: readonly number[];
  learningRateAt?(t: number): number;
}

/** Runs a subject of any shape on recorded inputs. */
export function play(subject: Subject, inputs: Inputs, interference: Interference = {}): Trace {
  const rows: Vector[] = [];
  const record = (row: Vector): void => {
    rows.push(row);
    heartbeat();
  };
  try {
    if (inputs.problem) playMethod(subject, inputs, interference, record);
    else if (subject.create) playRule(subject, inputs, interference, record);
    else if (subject.transform) playTransform(subject, inputs, interference, record);
    else playSchedule(subject, inputs, interference, record);
  } catch (error) {
    // A schedule may refuse to go on past its end.
    const ended = subject.schedule && rows.length > 0 && (inputs.mayRefuse || rows.length >= inputs.hyper.steps);
    if (!ended) throw blameSubject(subject, error, `at step ${rows.length + 1} of a run with ${inputs.label}`);
  }
  return { rows, start: subject.schedule || subject.transform ? undefined : inputs.x0 };
}

/** As `play`, but a refusal that the scenario allows gives nothing. */
export function playUnlessRefused(subject: Subject, inputs: Inputs): Trace | undefined {
  return inputs.mayRefuse ? tryPlaying(() => play(subject, inputs)) : play(subject, inputs);
}

/** Gives nothing if the code throws. A child process that has died is reported by the next run that must succeed. */
export function tryPlaying<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

type Recorder = (row: Vector) => void;

function argumentsOf({ hyper, shapes }: Inputs): [Hyper, number[], number[][]] {
  return [{ ...hyper }, sizesOf(shapes), shapes.map((shape) => [...shape])];
}

export function createRule(subject: Subject, inputs: Inputs): UpdateRule {
  const rule = subject.create?.(...argumentsOf(inputs));
  if (typeof rule?.step !== "function") throw new InputError(`${subject.name}: create must return { step }.`);
  return rule;
}

function playRule(subject: Subject, inputs: Inputs, { between, hand = copyOf }: Interference, record: Recorder): void {
  const { x0, gradients, rates, tensors, curvature } = inputs;
  const random = createRandom(inputs.seed).uniform;
  let rule = createRule(subject, inputs);
  let x = x0.slice();
  let before = x0;
  for (const [t, g] of gradients.entries()) {
    rule.step(x, hand(g, t), rates[t], batchOracle(before, g, curvature, random), tensors[t]);
    before = freshVector(rule.output ? 2 * x.length : x.length);
    before.set(x);
    if (rule.output) before.set(requirePoint(subject, rule.output(x), x.length, "output"), x.length);
    record(before);
    const successor = between?.(t + 1, rule);
    if (successor) [rule, x] = [successor, x.slice()];
  }
}

function playTransform(subject: Subject, inputs: Inputs, interference: Interference, record: Recorder): void {
  const { between, hand = copyOf } = interference;
  const transform = subject.transform?.(...argumentsOf(inputs));
  if (typeof transform !== "function") throw new InputError(`${subject.name}: transform must return a function.`);
  for (const [t, g] of inputs.gradients.entries()) {
    record(copyOf(requirePoint(subject, transform(hand(g, t)), g.length, "returned")));
    between?.(t + 1);
  }
}

function playSchedule(subject: Subject, inputs: Inputs, { between, order }: Interference, record: Recorder): void {
  const schedule = subject.schedule?.({ ...inputs.hyper });
  if (typeof schedule !== "function") throw new InputError(`${subject.name}: schedule must return a function.`);
  for (const t of order ?? inputs.losses.keys()) {
    const rate = schedule(t, inputs.losses[t]);
    if (typeof rate !== "number") throw new InputError(`${subject.name} gave ${rate} at t = ${t}, not a number.`);
    record(Float64Array.of(rate));
    between?.(t + 1);
  }
}

/** A `solve` subject shows only where it takes gradients, and on a real function also what it returns. */
function playMethod(subject: Subject, inputs: Inputs, interference: Interference, record: Recorder): void {
  const { x0, hyper, steps, problem } = inputs;
  const { between, learningRateAt } = interference;
  const run = { x0, hyper, learningRateAt, steps, known: problem?.known ?? {}, oracle: problemOracle(inputs) };
  let previous = x0;
  drive(subject, { ...run, count: "iterations" }, (x, t, trial) => {
    const shown = trial ? x.some((value, i) => value !== previous[i]) && t > 0 : !subject.solve || !problem?.recorded;
    previous = copyOf(x);
    if (shown) record(previous);
    if (!subject.solve) between?.(t);
    return false;
  });
}
