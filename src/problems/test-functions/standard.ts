import { addScaled, dot, type Vector } from "../../math/vector.js";
import type { Objective } from "../problem.js";
import { ROSENBROCK_START, rosenbrock } from "./rosenbrock.js";

/** A residual's value and gradient, and the entries [i, k, value] of its Hessian that are not 0, with i ≤ k. */
type Residual = [value: number, gradient: number[], ...hessian: [number, number, number][]];

/** f = Σ r². */
function sumOfSquares(residuals: (x: Vector) => Residual[]): SmoothObjective {
  return {
    value: (x) => residuals(x).reduce((sum, [r]) => sum + r * r, 0),
    gradient(x, out) {
      out.fill(0);
      for (const [r, slope] of residuals(x)) addScaled(out, 2 * r, slope);
    },
    hessian(x) {
      const all = residuals(x);
      const columns = Array.from(x, (_, i) => all.map(([, slope]) => slope[i]));
      const H = columns.map((left) => Float64Array.from(columns, (right) => 2 * dot(left, right)));
      for (const [r, , ...entries] of all) {
        for (const [i, k, value] of entries) {
          H[i][k] += 2 * r * value;
          H[k][i] = H[i][k];
        }
      }
      return H;
    },
  };
}

type SmoothObjective = typeof rosenbrock & Objective;

export interface TestFunction {
  title: string;
  /** Its least value is 0. */
  objective: SmoothObjective;
  start: readonly number[];
}

const [ROOT_5, ROOT_10, ROOT_90] = [5, 10, 90].map(Math.sqrt);

/** Each function has its usual start. All have bounded level sets, so a method that descends cannot run off. */
export const TEST_FUNCTIONS = {
  rosenbrock: { title: "Rosenbrock's function", objective: rosenbrock, start: ROSENBROCK_START },
  himmelblau: {
    title: "Himmelblau's function",
    start: [1, 1],
    objective: sumOfSquares(([u, v]) => [
      [u * u + v - 11, [2 * u, 1], [0, 0, 2]],
      [u + v * v - 7, [1, 2 * v], [1, 1, 2]],
    ]),
  },
  "freudenstein-roth": {
    title: "Freudenstein and Roth's function",
    start: [0.5, -2],
    objective: sumOfSquares(([u, v]) => [
      [u - 13 + ((5 - v) * v - 2) * v, [1, (10 - 3 * v) * v - 2], [1, 1, 10 - 6 * v]],
      [u - 29 + ((1 + v) * v - 14) * v, [1, (2 + 3 * v) * v - 14], [1, 1, 2 + 6 * v]],
    ]),
  },
  cube: {
    title: "Leon's cubic valley",
    start: [-1.2, 1],
    objective: sumOfSquares(([u, v]) => [
      [10 * (v - u ** 3), [-30 * u * u, 10], [0, 0, -60 * u]],
      [1 - u, [-1, 0]],
    ]),
  },
  powell: {
    title: "Powell's singular function",
    start: [3, -1, 0, 1],
    objective: sumOfSquares(([a, b, c, d]) => {
      const [p, q, bend] = [b - 2 * c, a - d, 2 * ROOT_10];
      return [
        [a + 10 * b, [1, 10, 0, 0]],
        [ROOT_5 * (c - d), [0, 0, ROOT_5, -ROOT_5]],
        [p * p, [0, 2 * p, -4 * p, 0], [1, 1, 2], [1, 2, -4], [2, 2, 8]],
        [ROOT_10 * q * q, [bend * q, 0, 0, -bend * q], [0, 0, bend], [0, 3, -bend], [3, 3, bend]],
      ];
    }),
  },
  wood: {
    title: "Wood's function",
    start: [-3, -1, -3, -1],
    objective: sumOfSquares(([a, b, c, d]) => [
      [10 * (b - a * a), [-20 * a, 10, 0, 0], [0, 0, -20]],
      [1 - a, [-1, 0, 0, 0]],
      [ROOT_90 * (d - c * c), [0, 0, -2 * ROOT_90 * c, ROOT_90], [2, 2, -2 * ROOT_90]],
      [1 - c, [0, 0, -1, 0]],
      [ROOT_10 * (b + d - 2), [0, ROOT_10, 0, ROOT_10]],
      [(b - d) / ROOT_10, [0, 1 / ROOT_10, 0, -1 / ROOT_10]],
    ]),
  },
} satisfies Record<string, TestFunction>;
