import type { HyperSpec } from "../../contract/hyper.js";
import type { Plot } from "../../contract/plot.js";
import { atLeast, atMost, type Fact, near } from "../facts.js";
import { curve } from "../figures.js";
import { type FixedProblemRunner, parabola, type Scene, sceneOf, separable } from "./fixed-problem-runner.js";
import type { Phenomenon } from "./phenomenon.js";

export const PLAIN = ["gd", "sgd", "mini-batch"];
export const CLASSICAL = ["momentum", "heavy-ball"];
const SHIFTED = ["nesterov-momentum"];

const [ETA, BETA] = [0.1, 0.9];

/** The settings at which a subject is classical momentum. The damped form gets there with the step η/(1 − β). */
export function classical(runner: FixedProblemRunner, eta: number, beta: number): HyperSpec {
  return { learningRate: runner.hyperFor({}).damped ? eta / (1 - beta) : eta, momentum: beta };
}

/** The subject as it is set; and for the built-in rule, its damped form too. */
function formsOf(runner: FixedProblemRunner): { settings: HyperSpec; damped: boolean; suffix: string }[] {
  const settings = { learningRate: ETA, ...(!PLAIN.includes(runner.subject.algorithm ?? "") && { momentum: BETA }) };
  const own = { settings, damped: runner.hyperFor({}).damped === true, suffix: "" };
  if (!runner.builtIn || runner.subject.name !== "momentum") return [own];
  return [own, { settings: { ...settings, damped: true }, damped: true, suffix: ", in the damped form" }];
}

/** After this many steps the start is forgotten, since β^200 is 7e-10. */
const STEPS = 200;

export const terminalVelocity: Phenomenon = {
  id: "terminal-velocity",
  statement: "under a constant gradient, momentum's steps grow to η‖g‖/(1 − β)",
  subjects: [...CLASSICAL, ...SHIFTED],
  observe(runner) {
    const ramp = separable(
      (u) => u,
      () => 1,
    );
    const facts = formsOf(runner).flatMap(({ settings, damped, suffix }) => {
      const x = runner.line(settings, sceneOf(ramp, [0]), STEPS);
      const lengthAt = (t: number): number => (x[t - 1] - x[t]) / ETA;
      const limit = damped ? 1 : 1 / (1 - BETA);
      // Nesterov momentum may store the look-ahead point, which is one step further on.
      const ahead = Number(SHIFTED.includes(runner.subject.algorithm ?? "") && lengthAt(1) > 1.5 * limit * (1 - BETA));
      return [1, 10, STEPS].map((t) =>
        near(`Update ${t}, over η‖g‖${suffix}`, lengthAt(t), limit * (1 - BETA ** (t + ahead)), 10 * runner.tolerance),
      );
    });
    return { facts };
  },
};

/** The ηL at which a root of the method's recurrence on Lx²/2 reaches −1. */
function threshold(algorithm: string, damped: boolean): number {
  if (PLAIN.includes(algorithm)) return 2;
  return (2 * (1 + BETA)) / (SHIFTED.includes(algorithm) ? 1 + 2 * BETA : 1) / (damped ? 1 - BETA : 1);
}

/** Gradient descent moves slowest: 1% from its threshold, 200 steps take it to 0.018 and to 52. */
const [CONVERGED, DIVERGED] = [0.1, 10];

export const stability: Phenomenon = {
  id: "stability",
  statement: "on a quadratic it converges just below its threshold of ηL, and diverges just above",
  subjects: [...PLAIN, ...CLASSICAL, ...SHIFTED],
  observe(runner) {
    const facts = formsOf(runner).flatMap(({ settings, damped, suffix }): Fact[] => {
      const limit = threshold(runner.subject.algorithm ?? "", damped);
      const [below, above] = [0.99, 1.01].map((share) => {
        const L = (share * limit) / ETA;
        let distance = 1;
        runner.run(settings, sceneOf(parabola(L), [1], { L, mu: L / 2 }), STEPS, (x) => {
          distance = Math.abs(x[0]);
          return distance > 1e6;
        });
        return distance;
      });
      const of = `of the threshold ηL = ${Number(limit.toPrecision(7))}${suffix}`;
      return [
        atMost(`The last |x| from 1, at 0.99 ${of}`, below, CONVERGED),
        atLeast(`The last |x| from 1, at 1.01 ${of}`, above, DIVERGED),
      ];
    });
    return { facts };
  },
};

/** Lessard, Recht and Packard's function, with μ = 1 and L = 25. */
function lessard(start: number): Scene {
  const objective = separable(
    (u) => (u < 1 ? 12.5 * u * u : u < 2 ? (u * u) / 2 + 24 * u - 12 : 12.5 * u * u - 24 * u + 36),
    (u) => (u < 1 ? 25 * u : u < 2 ? u + 24 : 25 * u - 24),
  );
  return sceneOf(objective, [start], { L: 25, mu: 1, radius: start });
}

const CYCLE = [792 / 1225, -2208 / 1225, 2592 / 1225];
const CYCLE_STEP = 300;
const PLOTTED_STEPS = 45;

export const heavyBallCycle: Phenomenon = {
  id: "heavy-ball-cycle",
  statement: "tuned for quadratics, heavy ball falls into a cycle of three on a strongly convex function",
  subjects: CLASSICAL,
  observe(runner) {
    const from = (start: number): number[] =>
      runner.line(classical(runner, 1 / 9, 4 / 9), lessard(start), CYCLE_STEP + 2);
    const x = from(3.3);
    const facts = CYCLE.map((point, k) =>
      near(`x_${CYCLE_STEP + k} from 3.3`, x[CYCLE_STEP + k], point, runner.tolerance),
    );
    if (!runner.builtIn) return { facts };
    const converging = from(3);
    facts.push(
      ...[3.07, 3.46].map((start) =>
        near(`x_${CYCLE_STEP} from ${start}`, from(start)[CYCLE_STEP], CYCLE[0], runner.tolerance),
      ),
      atMost(`|x_${CYCLE_STEP}| from 3`, Math.abs(converging[CYCLE_STEP]), runner.tolerance),
    );
    const plot: Plot = {
      title: "Heavy ball on a strongly convex function (κ = 25)",
      x: { label: "step t", scale: "linear" },
      y: { label: "x_t", scale: "linear" },
      series: [
        curve("from 3.3: a cycle of three", "path", x.slice(0, PLOTTED_STEPS + 1)),
        curve("from 3.0: converges", "path", converging.slice(0, PLOTTED_STEPS + 1)),
      ],
    };
    return { facts, plots: [plot] };
  },
};
