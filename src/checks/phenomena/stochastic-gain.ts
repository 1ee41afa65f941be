import { dot } from "../../math/vector.js";
import { type Fact, near } from "../facts.js";
import { type FixedProblemRunner, sceneOf } from "./fixed-problem-runner.js";
import { CLASSICAL, classical } from "./momentum.js";
import type { Phenomenon } from "./phenomenon.js";

/** 2^40 steps, after which the norm of a power gives the spectral radius to ten digits. */
const SQUARINGS = 40;

function spectralRadius(matrix: number[][]): number {
  let [power, logarithm] = [matrix, 0];
  for (let k = 0; k < SQUARINGS; k++) {
    const size = Math.hypot(...power.flat());
    logarithm += Math.log(size) / 2 ** k;
    const columns = power.map((_, j) => power.map((row) => row[j] / size ** 2));
    power = power.map((row) => columns.map((column) => dot(row, column)));
  }
  return Math.exp(logarithm);
}

/**
 * κ(1 − r), where r is the factor by which the mean square error falls when each example's loss is u² or v²/κ. A
 * coordinate moves by x′ = ax − βy with a = 1 + β − ηh and h = 0 or 2λ, so E[x², xy, y²] moves by this matrix.
 */
export function stochasticSpeed(eta: number, beta: number, kappa: number): number {
  const radii = [1, 1 / kappa].map((lambda) => {
    const mean = 1 + beta - eta * lambda;
    return spectralRadius([
      [mean ** 2 + (eta * lambda) ** 2, -2 * beta * mean, beta ** 2],
      [mean, -beta, 0],
      [1, 0, 0],
    ]);
  });
  return kappa * (1 - Math.max(...radii));
}

/** The η and β that make that speed greatest, and the speeds with and without momentum. */
export const BEST_TUNINGS = [
  { kappa: 10, eta: 0.570245, beta: 0.453, withMomentum: 2.03, without: 1.65 },
  { kappa: 100, eta: 0.301856, beta: 0.804, withMomentum: 3.25, without: 1.96 },
  { kappa: 1000, eta: 0.115081, beta: 0.937, withMomentum: 3.75, without: 2 },
];
/** The figures are given to two decimals. */
const PRINTED = 0.006;

/** The η and β with which the code really moves: one unit of gradient takes it −η, and it then coasts −ηβ. */
function speedOf(runner: FixedProblemRunner, eta: number, beta: number, kappa: number): number {
  let calls = 0;
  const kick = sceneOf({ value: () => 0, gradient: (_, out) => out.fill(Number(calls++ === 0)) }, [0]);
  const [, first, second] = runner.line(classical(runner, eta, beta), kick, 2);
  return stochasticSpeed(-first, second / first - 1, kappa);
}

export const noStochasticGain: Phenomenon = {
  id: "momentum-no-stochastic-gain",
  statement: "with sampled gradients the best momentum is under twice as fast as SGD, not √κ times",
  subjects: CLASSICAL,
  observe(runner) {
    const facts = BEST_TUNINGS.flatMap(({ kappa, eta, beta, withMomentum, without }): Fact[] => [
      near(`κ(1 − r) at κ = ${kappa}, at the best β`, speedOf(runner, eta, beta, kappa), withMomentum, PRINTED),
      // The best step is κ/(κ + 1), on a knife edge that rounding must not cross.
      near(
        `κ(1 − r) at κ = ${kappa}, at β = 0`,
        speedOf(runner, (0.9999 * kappa) / (kappa + 1), 0, kappa),
        without,
        PRINTED,
      ),
    ]);
    return { facts };
  },
};
