import type { Precision } from "../../contract/subject.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { createRandom, logUniform, type Random } from "../../math/random.js";
import { freshVector, type Vector } from "../../math/vector.js";
import { oracleOf } from "../../problems/problem.js";
import { NotFixedStep } from "../probe.js";
import type { Question } from "../question.js";
import { type Code, iteratesOf } from "../run.js";
import { reachOf } from "../search.js";
import { readSystem } from "../system/read.js";
import { simulate } from "../system/system.js";
import { describeWitness, type Witness } from "../witness.js";
import { memberOf } from "../witness-function.js";

/**
 * A function has this many stretches of curvature μ on each side of the minimiser. Stretches of curvature 1 lie before,
 * between and after them.
 */
const FLATS = 2;
/** The least and greatest lengths of a stretch, when the run starts at distance 1. */
const LENGTHS = [1e-3, 1] as const;
/** One search takes about this many steps in all, a tenth of a second's worth. */
const SEARCH_STEPS = 4e6;
/** This many functions are run side by side, as the coordinates of one run. */
const BATCH = 256;
/** A run repeats itself if its last two quarters reach the same distance to within this share. */
const REPEATING = 1e-6;
/** A run that gets this far from a start at distance 1 has diverged. */
const DIVERGED = 1e6;

/** A tuned momentum method gains a digit every few √κ steps, so a run of this length has converged if it ever will. */
export function cycleHorizon(mu: number): number {
  return Math.min(10_000, Math.ceil(400 + 40 / Math.sqrt(mu)));
}

/** The lengths of the steep and flat stretches in turn, first to the right of the minimiser and then to its left. */
function drawLengths(random: Random): number[] {
  return Array.from({ length: 4 * FLATS }, (_, i) =>
    i % (2 * FLATS) === 2 * FLATS - 1 ? 4 : logUniform(random, ...LENGTHS),
  );
}

type Envelope = NonNullable<Witness["envelope"]>;

/** Runs a method that treats each coordinate alike, and gives its iterates. */
type Run = (x0: Vector, gradients: (x: Vector) => Vector) => Iterable<{ x: Vector }>;

function envelopeOf(mu: number, size: number, lengths: readonly number[]): Envelope {
  const [points, heights]: [number[][], number[]] = [[], []];
  for (const [side, sign] of [1, -1].entries()) {
    for (let k = 0, steep = 0, flat = 0, height = 0; k < FLATS; k++) {
      const [rise, run] = lengths.slice(2 * (side * FLATS + k)).map((length) => size * length);
      steep += rise;
      flat += run;
      height += (1 - mu) * steep * run;
      points.push([sign * flat]);
      heights.push(height);
    }
  }
  return { points, heights };
}

/** How a run on one function ends. */
interface Ending {
  lengths: readonly number[];
  /** The largest distance from the minimiser in the run's last quarter. */
  distance: number;
  /** The run repeats itself or diverges. One that only wanders may yet converge. */
  lasts: boolean;
}

function endingsOn(run: Run, steps: number, mu: number, functions: readonly number[][]): Ending[] {
  const lengths = Float64Array.from(functions.flat());
  const gradients = (x: Vector): Vector => {
    const g = freshVector(x.length);
    for (let i = 0; i < x.length; i++) {
      let [rest, flat] = [Math.abs(x[i]), 0];
      for (let k = 0, at = 2 * FLATS * (2 * i + Number(x[i] < 0)); k < FLATS && rest > 0; k++, at += 2) {
        rest -= lengths[at];
        flat += Math.max(0, Math.min(rest, lengths[at + 1]));
        rest -= lengths[at + 1];
      }
      g[i] = x[i] - (1 - mu) * Math.sign(x[i]) * flat;
    }
    return g;
  };
  const [third, fourth] = [0, 1].map(() => new Float64Array(functions.length));
  let t = 0;
  for (const { x } of run(new Float64Array(functions.length).fill(1), gradients)) {
    if (2 * ++t <= steps) continue;
    const most = 4 * t > 3 * steps ? fourth : third;
    for (let i = 0; i < x.length; i++) most[i] = Math.max(most[i], Math.abs(x[i]));
  }
  return functions.map((lengths, i) => {
    const repeats = fourth[i] >= LENGTHS[0] && Math.abs(fourth[i] / third[i] - 1) < REPEATING;
    return { lengths, distance: fourth[i], lasts: repeats || !(fourth[i] < DIVERGED) };
  });
}

/**
 * Among random one-dimensional piecewise quadratics with L = 1, the one on which a run from `size` ends furthest from the
 * minimiser. Such functions trap momentum methods in cycles that they reach from rest (Goujaud, Taylor and Dieuleveut 2023).
 */
export function searchCycles(
  mu: number,
  steps: number,
  size: number,
  run: Run,
): { envelope: Envelope; lasts: boolean } {
  const random = createRandom(steps);
  let worst: Ending = { lengths: [], distance: -1, lasts: false };
  for (let spent = 0; spent < SEARCH_STEPS && !worst.lasts; spent += BATCH * steps) {
    const functions = Array.from({ length: BATCH }, () => drawLengths(random));
    for (const ending of endingsOn(run, steps, mu, functions)) {
      if (ending.lasts === worst.lasts ? ending.distance > worst.distance : ending.lasts) worst = ending;
    }
  }
  return { envelope: envelopeOf(mu, size, worst.lengths), lasts: worst.lasts };
}

/** A run that swings this many times its distance in its last quarter is going round, and not creeping in. */
const LEAST_SWINGS = 20;
/** A swing is not dying down if it keeps this share of its size over half of a long run, and matches an earlier one. */
const UNDAMPED = 0.99;
/** Swings that differ by less than this share are the same cycle. Damping at κ = 1e12 still takes more. */
const SAME_SWING = 1e-10;
/** Rounding, even in float32, keeps no run this far from the minimiser, as a share of its start. */
const LEAST_SWING = 1e-4;

/** How far from the minimiser the real code still swings at the end of its run, as a share of its start, if it does. */
export function lastingSwing(code: Code, question: Question, witness: Witness): number | undefined {
  const member = memberOf(question, witness);
  const path = iteratesOf(code, question, member.x0, oracleOf(member, code.seed)).points.map(([x]) => x / member.x0[0]);
  if (!path.every(Number.isFinite)) return Number.POSITIVE_INFINITY;
  const quarter = (k: number): number[] =>
    path.slice(Math.floor((k * path.length) / 4), Math.floor(((k + 1) * path.length) / 4));
  const [earlier, middle, late] = [1, 2, 3].map((k) => quarter(k).reduce((most, x) => Math.max(most, Math.abs(x)), 0));
  const length = quarter(3).reduce((sum, x, i, xs) => sum + Math.abs(x - (xs[i - 1] ?? x)), 0);
  const lasts =
    late >= LEAST_SWING &&
    late >= Math.max(UNDAMPED * earlier, (1 - SAME_SWING) * Math.min(earlier, middle)) &&
    (length >= LEAST_SWINGS * late || late > 1e6 * earlier);
  return lasts ? late : undefined;
}

/**
 * The function on which the code's system converges worst. `precision` is what screening the code found. Code that
 * failed its screening has none, and gets the plain quadratic, as does code whose system cannot be read.
 */
export function cycleCandidate(code: Code, question: Question, precision: Precision | undefined): Witness {
  try {
    if (precision) {
      const [{ system }, size] = [readSystem(code, question, precision), reachOf(question)];
      const run: Run = (x0, gradients) => simulate(system, x0, gradients);
      return { x0: [size], envelope: searchCycles(question.mu, system.length, size, run).envelope };
    }
  } catch (error) {
    if (!(error instanceof NotFixedStep)) throw error;
  }
  return { x0: [1] };
}

/** A function on which the real code never settles, if a search of its system finds one. */
export function findCycle(
  code: Code,
  given: Question,
  precision: Precision | undefined,
): { question: Question; witness: Witness; swing: number } | undefined {
  if (given.class !== "smooth-strongly-convex") return undefined;
  const question = { ...given, steps: cycleHorizon(given.mu) };
  const witness = cycleCandidate(code, question, precision);
  const swing = lastingSwing(code, question, witness);
  return swing === undefined ? undefined : { question, witness, swing };
}

export function describeSwing(question: Question, witness: Witness, swing: number): string {
  const fate =
    swing > 1e6 ? "it diverges" : `it still swings ${formatNumber(swing, 3)} of its first distance from the minimiser`;
  return `After ${formatCount(question.steps, "step")} on a ${describeWitness(question, witness)}, ${fate}.`;
}
