import type { Plot } from "../../contract/plot.js";
import type { Vector } from "../../math/vector.js";
import type { Objective } from "../../problems/problem.js";
import { atMost, near } from "../facts.js";
import { contourPlot, seriesOf } from "../figures.js";
import { type FixedProblemRunner, sceneOf } from "./fixed-problem-runner.js";
import { PLAIN } from "./momentum.js";
import type { Phenomenon } from "./phenomenon.js";

const well = (v: number): number => v ** 4 / 4 - (v * v) / 2;

/** The function is u²/2 + Σ(v_i⁴/4 − v_i²/2), so each v_i is a run of its own beside the same u. */
const SADDLE: Objective = {
  value: (x) => x.reduce((sum, v, i) => sum + (i === 0 ? (v * v) / 2 : well(v)), 0),
  gradient: (x, out) => out.set(x.map((v, i) => (i === 0 ? v : v ** 3 - v))),
};
const KNOWN = { L: 2 };
const SETTINGS = { learningRate: 0.1 };
const STEPS = 350;

/** The first t with |v| ≥ 1/2, from v = ξ. It is close to ln(0.5/ξ)/ln(1 + η). */
const ESCAPES = [
  { start: 1e-3, step: 67 },
  { start: 1e-6, step: 139 },
  { start: 1e-9, step: 212 },
];

function plotPaths(paths: Record<string, ArrayLike<number>[]>): Plot {
  const levels = [-0.24, -0.2, -0.15, -0.1, -0.05, 0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6];
  const series = Object.entries(paths).map(([label, points]) =>
    seriesOf(
      label,
      "path",
      points.filter((_, t) => t % 2 === 0),
    ),
  );
  const title = "Gradient descent near the saddle of u²/2 + v⁴/4 − v²/2";
  return contourPlot(title, SADDLE.value, { x: [-0.6, 1.2], y: [-1.4, 1.4], levels }, series);
}

function observeDescent(runner: FixedProblemRunner): ReturnType<Phenomenon["observe"]> {
  const path = runner.path(SETTINGS, sceneOf(SADDLE, [1, 0, ...ESCAPES.map(({ start }) => start)], KNOWN), STEPS);
  const end = path[STEPS];
  const facts = [
    atMost("From (1, 0), the distance to the saddle at the end", Math.hypot(end[0], end[1]), runner.tolerance),
    ...ESCAPES.map(({ start, step }, k) => {
      const first = path.findIndex((x) => Math.abs(x[k + 2]) >= 0.5);
      return near(`From (1, ${start}), the first step with |v| ≥ 0.5`, first < 0 ? Infinity : first, step, 0);
    }),
    near("From (1, 1e-9), f at the end", well(end[4]), -0.25, runner.tolerance),
  ];
  if (!runner.builtIn) return { facts };
  const from = (v: number): Vector[] => runner.path(SETTINGS, sceneOf(SADDLE, [1, v], KNOWN), STEPS / 2);
  const paths = {
    "from (1, 0): stays on the saddle": from(0),
    "from (1, 0.05)": from(0.05),
    "from (1, −1e-6)": from(-1e-6),
  };
  return { facts, plots: [plotPaths(paths)] };
}

/** A perturbation of length 0.001 escapes in about a hundred steps, and then keeps x within 0.001 of a minimum. */
function observePerturbed(runner: FixedProblemRunner): ReturnType<Phenomenon["observe"]> {
  const settings = { ...SETTINGS, threshold: 1e-3, radius: 1e-3, patience: 10 };
  const end = runner.path(settings, sceneOf(SADDLE, [1, 0], KNOWN), 2 * STEPS)[2 * STEPS];
  return { facts: [atMost("From (1, 0), f at the end", SADDLE.value(end), -0.2)] };
}

export const saddleEscape: Phenomenon = {
  id: "saddle-escape",
  statement:
    "gradient descent stays on a saddle's stable line, and leaves it from a distance ξ in about ln(1/ξ)/η steps",
  subjects: [...PLAIN, "perturbation"],
  observe: (runner) => (runner.subject.transform ? observePerturbed(runner) : observeDescent(runner)),
};
