import { createRandom, normalVector } from "../../math/random.js";
import { addScaled, copyOf, squaredDistance, type Vector } from "../../math/vector.js";
import { runScript } from "../probe.js";
import { isLipschitz, type Question } from "../question.js";
import { type Code, iteratesOf } from "../run.js";
import { PROBE_DIMENSION, type RecordedCall, type Recording } from "./realize.js";

/** The seed is fixed, so that runs to different horizons get the same answers and can be compared. */
const PROBE_SEED = 1;

const noise: Vector[] = [];
const random = createRandom(PROBE_SEED);
/** Noise for this many calls is kept between runs, and then used again. No method remembers so far back. */
const NOISE_PERIOD = 509;

function noiseAt(call: number): Vector {
  while (noise.length <= call % NOISE_PERIOD) noise.push(normalVector(random, PROBE_DIMENSION));
  return noise[call % NOISE_PERIOD];
}

/**
 * Runs the code once, on the gradients of a quadratic of its class plus noise. The quadratic keeps the points about as
 * small as their steps, so that the weights can be read to nearly full precision however long the run is.
 */
export function record(code: Code, question: Question): Recording & { regular: boolean } {
  const curvature = isLipschitz(question) ? question.mu : (1 + question.mu) / 2;
  const calls: RecordedCall[] = [];
  const answer = (x: Vector, isProx: boolean): Vector => {
    const vector = copyOf(noiseAt(calls.length + 1));
    calls.push({ at: copyOf(x), answer: isProx ? vector : addScaled(vector, curvature, x), isProx });
    return copyOf(vector);
  };
  const made = [0];
  const { points, regular } = runScript(
    { gradient: (x) => answer(x, false), prox: (x) => answer(x, true) },
    question,
    (oracle) =>
      iteratesOf(code, question, copyOf(noiseAt(0)), oracle, undefined, (x, t) => {
        while (made.length < t) made.push(made[made.length - 1]);
        // A gradient at the iterate itself played no part in making it, and belongs to the next step.
        const last = calls.at(-1);
        const isAhead = calls.length > made[t - 1] + 1 && last && !last.isProx && squaredDistance(last.at, x) === 0;
        made[t] = calls.length - Number(Boolean(isAhead));
      }),
  );
  while (made.length < points.length) made.push(made[made.length - 1]);
  return { iterates: points, steps: made.slice(1).map((end, t) => calls.slice(made[t], end)), regular };
}
