import type { Known } from "../../contract/classes.js";
import type { Oracle, Point, Subject } from "../../contract/subject.js";
import { drive } from "../../execute/drive.js";
import { untimed } from "../../execute/heartbeat.js";
import { InputError } from "../../math/input-error.js";
import { createRandom, normalVector } from "../../math/random.js";
import { addScaled, copyOf, scale, type Vector } from "../../math/vector.js";
import type { Problem } from "../../problems/problem.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { NotFixedStep } from "../../worst-case/probe.js";
import { PROBE_DIMENSION, type RecordedCall, type Recording, realize } from "../../worst-case/system/realize.js";
import { type System, simulate } from "../../worst-case/system/system.js";
import type { Conditions } from "./trial.js";

interface Call extends RecordedCall {
  /** A prox's step, in the problem's own units. A projection has none. */
  step?: number;
  /** A gradient from `sample` has the size of its batch, and says whether this is the first call on that batch. */
  batch?: { size?: number; fresh: boolean };
}

/** L, or G/R: the curvature in units of which a method that rescales has the same coefficients on every problem. */
export function curvatureOf({ L, lipschitz = 1, radius = 1 }: Partial<Known>): number {
  return L ?? lipschitz / radius;
}

/**
 * Records one run under these conditions, on noise plus a quadratic that keeps the points about as small as their
 * steps.
 */
function record(subject: ResolvedSubject, problem: Problem, conditions: Conditions): Recording & { steps: Call[][] } {
  const { L, radius = 1 } = conditions.known;
  const unit = curvatureOf(conditions.known);
  const random = createRandom(1);
  const noise = (): Vector => scale(normalVector(random, PROBE_DIMENSION), radius);
  const iterates = [noise()];
  const steps: Call[][] = [[]];
  const answer = (x: Point, call: Omit<Call, "at">): Vector => {
    steps[steps.length - 1].push({ ...call, at: copyOf(x) });
    return copyOf(call.answer);
  };
  const refuse = (): never => {
    throw new NotFixedStep("asks for more than gradients");
  };
  const oracleOn = (batch?: Call["batch"]): Oracle => ({
    value: refuse,
    random: refuse,
    gradient(x) {
      const g = answer(x, { answer: addScaled(noise(), L ? 1 / 2 : 0, x), isProx: false, batch });
      batch &&= { ...batch, fresh: false };
      return scale(g, unit);
    },
  });
  const oracle = oracleOn();
  if (problem.project) oracle.project = (x) => answer(x, { answer: noise(), isProx: true });
  if (problem.prox) oracle.prox = (x, step) => answer(x, { answer: noise(), isProx: true, step: step * unit });
  if ("oracle" in problem) oracle.sample = (size) => oracleOn({ size, fresh: true });
  if (problem.constants.terms) oracle.term = refuse;
  drive(subject, { ...conditions, count: "iterations", x0: iterates[0], oracle }, (x) => {
    iterates.push(copyOf(x));
    steps.push([]);
    return false;
  });
  return { iterates, steps: steps.slice(0, -1) };
}

function methodOf(name: string, system: System, calls: Pick<Call, "isProx" | "step" | "batch">[]): Subject {
  return {
    name,
    *method(x0, oracle, known) {
      const f = oracle as Required<Oracle>;
      const unit = curvatureOf(known);
      let made = 0;
      let drawn = oracle;
      const answer = (x: Vector): Vector => {
        const { isProx, step, batch } = calls[made++];
        if (isProx) return step === undefined ? f.project(x) : f.prox(x, step / unit);
        if (batch?.fresh) drawn = f.sample(batch.size);
        return scale((batch ? drawn : f).gradient(x), 1 / unit);
      };
      for (const { x } of simulate(system, x0, answer)) yield x;
    },
  };
}

/** A recording takes a kilobyte or two a step. */
export const LONGEST_READING = 2 ** 16;
/** The steps in which to see that the coefficients have settled, where a run is too long to record. */
const SETTLING_STEPS = 2 ** 12;

/** Weights that agree to this many digits are the same but for the rounding of their fit. */
const SETTLED_DIGITS = 10;

/** Whether the coefficients are the same halfway and three quarters of the way through. */
function hasSettled(system: System): boolean {
  const [earlier, later] = [1 / 2, 3 / 4].map((share) =>
    JSON.stringify(system[share * system.length], (_, value) =>
      typeof value === "number" ? value.toPrecision(SETTLED_DIGITS) : value,
    ),
  );
  return earlier === later;
}

/** The first half of the steps, and then the middle one over and over. */
function continued<T>(steps: T[], length: number): T[] {
  return Array.from({ length }, (_, t) => steps[Math.min(t, steps.length / 2)]);
}

/** A method with the coefficients that the code shows in one run under these conditions, if it shows any. */
export function readCoefficients(
  subject: ResolvedSubject,
  problem: Problem,
  conditions: Conditions,
): Subject | undefined {
  const precision = precisionOf(subject);
  const whole = conditions.steps <= LONGEST_READING;
  try {
    const recording = record(subject, problem, whole ? conditions : { ...conditions, steps: SETTLING_STEPS });
    const calls = recording.steps.map((step: Call[]) =>
      step.map(({ isProx, step, batch }) => ({ isProx, step, batch })),
    );
    const { system } = untimed(() => realize(recording, precision));
    if (whole) return methodOf(subject.name, system, calls.flat());
    if (!hasSettled(system)) return undefined;
    return methodOf(subject.name, continued(system, conditions.steps), continued(calls, conditions.steps).flat());
  } catch (error) {
    // These gradients belong to no function, so code that refuses them is not at fault.
    if (error instanceof NotFixedStep || error instanceof InputError) return undefined;
    throw error;
  }
}
