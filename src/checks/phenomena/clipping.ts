import { Tally } from "../../math/mean-test.js";
import { createRandom } from "../../math/random.js";
import { noisyOracle } from "../../problems/stochastic/oracles.js";
import { builtIn } from "../../subjects/resolve.js";
import { atMost, near } from "../facts.js";
import { FixedProblemRunner, parabola, sceneOf, separable } from "./fixed-problem-runner.js";
import type { Phenomenon } from "./phenomenon.js";

const QUARTIC = sceneOf(
  separable(
    (u) => u ** 4 / 4,
    (u) => u ** 3,
  ),
  [10],
);
const ETA = 0.1;
/** The tolerance covers float32, and the 1e-6 that PyTorch adds to the norm. */
const TOLERANCE = 2e-5;

/**
 * The tolerance is four standard errors of a mean over these steps: x strays by 0.05, and forgets its past in 130
 * steps.
 */
const AVERAGING = { steps: 20_000, tolerance: 0.025 };
const BURN_IN = 500;

/** The noise is +3 one time in four and −1 otherwise, so the clipped mean is 1/4 + 3(x − 1)/4, which is 0 at 2/3. */
function settlingPoint(runner: FixedProblemRunner, steps: number): number {
  const x0 = new Float64Array(1);
  const oracle = noisyOracle({ ...parabola(1), x0 }, "skewed", Math.sqrt(3), createRandom(1));
  const late = new Tally();
  runner.run({ learningRate: 0.01, maxNorm: 1 }, { x0, oracle }, steps, (x, t) => {
    if (t > BURN_IN) late.add(x[0]);
  });
  return late.mean;
}

export const clipping: Phenomenon = {
  id: "clipping",
  statement: "clipping tames gradient descent on x⁴/4, and biases SGD under skewed noise",
  subjects: ["clip-by-norm", "clip-by-value"],
  observe(runner) {
    const descend = (maxNorm: number, steps: number): number[] =>
      runner.line({ learningRate: ETA, maxNorm }, QUARTIC, steps);
    const x = descend(1, 1000);
    const [, fromLeft] = runner.line({ learningRate: ETA, maxNorm: 1 }, { ...QUARTIC, x0: [-10] }, 1);
    const longest = Math.max(Math.abs(fromLeft + 10), ...x.slice(1).map((u, t) => Math.abs(u - x[t])));
    if (Math.abs(longest / ETA - 1) > TOLERANCE && descend(2, 1)[1] === x[1]) {
      return { skipped: ["The figures are for hyper.maxNorm = 1, which this code does not follow."] };
    }
    const { steps, tolerance } = AVERAGING;
    const facts = [
      atMost("On x⁴/4 from ±10, the longest step over ηc", longest / ETA, 1 + TOLERANCE),
      near("On x⁴/4 from 10, x_1000", x[1000], 0.07376, TOLERANCE),
      near("On x²/2 with skewed noise of mean 0, where x settles", settlingPoint(runner, steps), 2 / 3, tolerance),
    ];
    if (!runner.builtIn) return { facts };
    const [, , second] = new FixedProblemRunner(builtIn("gd")).line({ learningRate: ETA }, QUARTIC, 2);
    return { facts: [...facts, near("On x⁴/4 without clipping, x_2", second, 72_810, TOLERANCE)] };
  },
};
