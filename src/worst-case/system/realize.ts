import { type Precision, UNIT_ROUNDOFF } from "../../contract/subject.js";
import { type Row, trimmed } from "../../math/rows.js";
import { addScaled, allFinite, copyOf, difference, norm, type Vector } from "../../math/vector.js";
import { NotFixedStep } from "../probe.js";
import { Span } from "./span.js";
import { MAX_CALLS_PER_STEP, MAX_STATE, type Step, type System, WEIGHT_SIZES } from "./system.js";

export interface RecordedCall {
  at: Vector;
  answer: Vector;
  isProx: boolean;
}

/** One run in `PROBE_DIMENSION` coordinates, each of them an experiment of its own, on answers that are partly noise. */
export interface Recording {
  /** x_0 … x_N. */
  iterates: Vector[];
  /** The calls that led from each iterate to the next. */
  steps: RecordedCall[][];
}

export const PROBE_DIMENSION = 24;
/** A fit always has this many more coordinates than unknowns, so that its success is no accident. */
const SPARE_EQUATIONS = 5;

/**
 * A step may miss a linear rule by this many roundoffs of its largest point. Allowing float32 more would lose short
 * steps, and float64 has room for code whose hidden state cancels.
 */
const ROUNDOFFS: Record<Precision, number> = { float64: 1000, float32: 16, bfloat16: 0, float16: 0 };
/** A vector is a direction of its own only if it stands this many times further out than rounding could put it. */
const DISTINCT = 8;

/** A part this much smaller than the largest is known less accurately, so it joins a basis only if it must. */
const SMALL_PART = 1e-3;

const UNMATCHED = "could not be matched, to within rounding, by a linear rule with a short memory";

/** What a vector of the state is, for a person. `other` has no name in the code's own points. */
export type StateName = "momentum" | "look-ahead" | "travelled" | "gradient" | "other";

export interface Realization {
  system: System;
  /** The names of the state beside each x_t. */
  names: StateName[][];
}

interface Named {
  vector: Vector;
  name: StateName;
}

/** What the method has seen by x_t, with the likeliest to matter first. */
function* pastOf({ iterates, steps }: Recording, t: number): Generator<Named> {
  const x = iterates[t];
  for (let s = t - 1; s >= 0 && s >= t - PROBE_DIMENSION; s--) {
    const isLast = s === t - 1;
    yield { vector: difference(x, iterates[s]), name: isLast ? "momentum" : "other" };
    for (const { at, answer, isProx } of steps[s]) {
      yield { vector: isProx ? difference(answer, x) : answer, name: isLast && !isProx ? "gradient" : "other" };
      yield { vector: difference(at, x), name: "other" };
    }
    if (isLast) yield { vector: difference(x, iterates[0]), name: "travelled" };
  }
}

/** The part of each target that is settled before the step's own answers arrive, and the past that explains those parts. */
function settledParts(
  targets: Vector[],
  inputs: Vector[],
  past: Iterator<Named>,
  tolerance: number,
): { parts: Vector[]; seen: Named[] } {
  const span = new Span();
  for (const input of inputs) span.add(input, 0);
  const seen: Named[] = [];
  const parts = targets.map((target) => {
    let fit = span.fit(target);
    while (!(fit.distance <= tolerance)) {
      const next = past.next();
      if (next.done || span.members.length >= PROBE_DIMENSION - SPARE_EQUATIONS) {
        throw new NotFixedStep(UNMATCHED);
      }
      seen.push(next.value);
      if (span.add(next.value.vector, DISTINCT * tolerance)) fit = span.fit(target);
    }
    return inputs.reduce((part, input, k) => addScaled(part, -fit.weights[k], input), copyOf(target));
  });
  return { parts, seen };
}

/** A basis of the parts, made of vectors that have names wherever those will do. */
function stateFor(parts: Vector[], candidates: Named[], tolerance: number): Named[] {
  const needed = new Span();
  // The parts keep their order, so that a method that does not vary gets the same basis at every step.
  const small = SMALL_PART * Math.max(...parts.map(norm));
  for (const least of [small, 0]) for (const part of parts) needed.add(part, Math.max(least, DISTINCT * tolerance));
  const named = candidates.filter(({ name, vector }) => name !== "other" && needed.fit(vector).distance <= tolerance);
  const chosen = new Span();
  return [...named, ...needed.members.map((vector): Named => ({ vector, name: "other" }))].filter(
    ({ vector }) => chosen.members.length < needed.members.length && chosen.add(vector, DISTINCT * tolerance),
  );
}

/**
 * The target in terms of the first `count` members. Weights that rounding cannot tell from whole numbers become them,
 * so that a gradient taken at the iterate, or an iterate that a prox gave, is exactly that.
 */
function rowOf(target: Vector, span: Span, count: number, rounding: number): Row {
  const weights = span.fit(target).weights.slice(0, count);
  if (!weights.every((weight) => Math.abs(weight) <= WEIGHT_SIZES.most)) {
    throw new NotFixedStep("has weights that are too large to prove anything about");
  }
  return trimmed(
    weights.map((weight, i) => {
      const whole = Math.round(weight) + 0;
      const isWhole = Math.abs(weight - whole) * norm(span.members[i]) <= rounding;
      return isWhole || Math.abs(weight) < WEIGHT_SIZES.least ? whole : weight;
    }),
  );
}

/** The rounding of a well-conditioned fit, in roundoffs of the step's largest point. */
const FIT_ROUNDOFFS = 4;

/**
 * The smallest linear system that reproduces a recording, at a cost linear in its steps. It works back from the last
 * step: the state beside x_t spans whatever part of the later points is settled by then. Each prox has the step 0, which
 * `withProxSteps` fills in. `leniency` multiplies the rounding that is allowed. Throws `NotFixedStep` if there is no such system.
 */
export function realize(recording: Recording, precision: Precision, leniency = 1): Realization {
  const { iterates, steps } = recording;
  const system = new Array<Step>(steps.length);
  const names = new Array<StateName[]>(steps.length + 1).fill([]);
  let later: Named[] = [];
  for (let t = steps.length - 1; t >= 0; t--) {
    const [x, calls] = [iterates[t], steps[t]];
    if (calls.length > MAX_CALLS_PER_STEP) {
      throw new NotFixedStep(`calls the oracle more than ${MAX_CALLS_PER_STEP} times in a step`, "calls");
    }
    const points = [...calls.map(({ at }) => at), iterates[t + 1]];
    if (!points.every(allFinite)) throw new NotFixedStep("gives numbers that are not finite", "finiteness");
    const inputs = calls.map(({ answer, isProx }) => (isProx ? difference(answer, x) : answer));
    const targets = [...points.map((point) => difference(point, x)), ...later.map(({ vector }) => vector)];
    const roundoff = leniency * UNIT_ROUNDOFF[precision] * Math.max(norm(x), ...targets.map(norm));
    const tolerance = ROUNDOFFS[precision] * roundoff;

    const { parts, seen } = settledParts(targets, inputs, pastOf(recording, t), tolerance);
    const lookAhead: Named[] = calls.length > 0 ? [{ vector: targets[0], name: "look-ahead" }] : [];
    const state = stateFor(parts, [...seen.slice(0, 1), ...lookAhead, ...seen.slice(1)], tolerance);
    if (state.length > MAX_STATE) throw new NotFixedStep(`remembers more than ${MAX_STATE} vectors`);

    const terms = new Span();
    if (![...state.map(({ vector }) => vector), ...inputs].every((term) => terms.add(term, 0))) {
      throw new NotFixedStep(UNMATCHED);
    }
    const rows = targets.map((target, k) =>
      rowOf(target, terms, state.length + Math.min(k, calls.length), FIT_ROUNDOFFS * roundoff),
    );
    system[t] = {
      calls: calls.map(({ isProx }, k) => (isProx ? { at: rows[k], step: 0 } : { at: rows[k] })),
      move: rows[calls.length],
      state: rows.slice(calls.length + 1),
    };
    names[t] = state.map(({ name }) => name);
    later = state;
  }
  return { system, names };
}
