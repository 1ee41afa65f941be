import { createRandom, normalVector } from "../../math/random.js";
import { addScaled, copyOf, norm, scale, squaredDistance, type Vector } from "../../math/vector.js";
import { runScript } from "../probe.js";
import { isLipschitz, type Question } from "../question.js";
import { type Code, iteratesOf } from "../run.js";
import { PROBE_DIMENSION, type RecordedCall, type Recording } from "./realize.js";

/** The seed is fixed, so that the same code always gives the same certificate. */
const PROBE_SEED = 1;

const noise: Vector[] = [];
const random = createRandom(PROBE_SEED);
/** Noise for this many calls is kept between runs, and then used again. No method remembers so far back. */
const NOISE_PERIOD = 509;

function noiseAt(call: number): Vector {
  while (noise.length <= call % NOISE_PERIOD) noise.push(normalVector(random, PROBE_DIMENSION));
  return noise[call % NOISE_PERIOD];
}

/** One run on the gradients of a quadratic of the class plus noise, from a start of this size. */
function recordFrom(code: Code, question: Question, size: number): Recording {
  const curvature = isLipschitz(question) ? question.mu : (1 + question.mu) / 2;
  const calls: RecordedCall[] = [];
  const answer = (x: Vector, isProx: boolean): Vector => {
    const vector = scale(copyOf(noiseAt(calls.length + 1)), isProx ? size : 1);
    calls.push({ at: copyOf(x), answer: isProx ? vector : addScaled(vector, curvature, x), isProx });
    return copyOf(vector);
  };
  const made = [0];
  const { points } = runScript(
    { gradient: (x) => answer(x, false), prox: (x) => answer(x, true) },
    question,
    (oracle) =>
      iteratesOf(code, question, scale(copyOf(noiseAt(0)), size), oracle, undefined, (x, t) => {
        while (made.length < t) made.push(made[made.length - 1]);
        // A gradient at the iterate itself played no part in making it, and belongs to the next step.
        const last = calls.at(-1);
        const isAhead = calls.length > made[t - 1] + 1 && last && !last.isProx && squaredDistance(last.at, x) === 0;
        made[t] = calls.length - Number(Boolean(isAhead));
      }),
  );
  while (made.length < points.length) made.push(made[made.length - 1]);
  return { iterates: points, steps: made.slice(1).map((end, t) => calls.slice(made[t], end)) };
}

/** Steps shorter than this share of the start would lose digits to its rounding. */
const SHORT_STEP = 0.1;
/** A step shorter than this share of the start may be no more than that rounding. */
const NO_STEP = 1e-14;

/**
 * A run from which the code's weights can be read to nearly full precision, however long it is. The quadratic keeps the
 * points from wandering far, and a method with short steps is run again from a start that is as small as they are.
 */
export function record(code: Code, question: Question): Recording {
  const recording = recordFrom(code, question, 1);
  const { iterates, steps } = recording;
  const shares = steps
    .slice(0, 2)
    .flatMap((calls, t) =>
      [...calls.map(({ at }) => at), iterates[t + 1]].map(
        (point) => Math.sqrt(squaredDistance(point, iterates[t])) / norm(iterates[0]),
      ),
    );
  const share = shares.find((one) => one > NO_STEP) ?? 1;
  return share < SHORT_STEP ? recordFrom(code, question, share) : recording;
}
