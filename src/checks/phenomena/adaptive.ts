import type { HyperSpec } from "../../contract/hyper.js";
import type { Plot } from "../../contract/plot.js";
import { formatCount } from "../../math/format.js";
import { builtIn } from "../../subjects/resolve.js";
import { atLeast, atMost, type Fact, near } from "../facts.js";
import { curve } from "../figures.js";
import { FixedProblemRunner, parabola, sceneOf } from "./fixed-problem-runner.js";
import { play, rareSlope } from "./online.js";
import type { Phenomenon } from "./phenomenon.js";

/** This ε acts as 0 does, and some code refuses 0 itself. */
const EPSILON = 1e-12;
/** AMSGrad has crossed the box after about 320 rounds. */
const ROUNDS = 30_000;

interface Course {
  x: number[];
  meanRegret: number[];
}

function courseOf(
  runner: FixedProblemRunner,
  settings: HyperSpec,
  slopes: Parameters<typeof rareSlope>,
  start: number,
  rounds: number,
): Course {
  const course = { x: [start], meanRegret: [0] };
  const game = { adversaries: [rareSlope(...slopes)], start, rounds, decay: true };
  play(runner, { ...game, settings: { ...settings, learningRate: 0.5, epsilon: EPSILON } }, (t, x, _, regrets) => {
    course.x.push(x[0]);
    course.meanRegret.push(regrets[0] / t);
  });
  return course;
}

/** On [−1, 1] the slopes are 3, −1, −1, so the best point is −1. A short memory forgets the 3 in time for the −1s. */
function shortMemory(runner: FixedProblemRunner, rounds: number): Course {
  const settings: HyperSpec = runner.subject.algorithm === "rmsprop" ? { rho: 0.1 } : { beta1: 0, beta2: 0.1 };
  return courseOf(runner, settings, [3, 3, -1], 1, rounds);
}

/** The same with ordinary β₁ and β₂, for which the large slope must be rarer. */
function longMemory(runner: FixedProblemRunner, expected: number): Fact {
  const { x } = courseOf(runner, { beta1: 0.9, beta2: 0.99 }, [101, 1010, -10], 0, 202_000);
  return near(
    "With β₁ = 0.9, β₂ = 0.99 and one slope of 1010 to a hundred of −10, x_202000",
    x[202_000],
    expected,
    1e-3,
  );
}

function plotAgainstAmsgrad(adam: Course): Plot[] {
  const amsgrad = shortMemory(new FixedProblemRunner(builtIn("amsgrad")), ROUNDS);
  // Every third round, so that the saw-tooth within each three does not show.
  const plot = (key: keyof Course, title: string, label: string): Plot => ({
    title,
    x: { label: "periods of three rounds", scale: "log" },
    y: { label, scale: "linear" },
    series: Object.entries({ Adam: adam, AMSGrad: amsgrad }).map(([name, course]) =>
      curve(
        name,
        "measured",
        course[key].filter((_, t) => t % 3 === 0),
        true,
      ),
    ),
  });
  return [
    plot("x", "Adam against AMSGrad on convex losses whose best point is −1", "x_t"),
    {
      ...plot("meanRegret", "Mean regret on the same losses", "Reg_t / t"),
      caption: "AMSGrad's mean regret falls towards 0, and Adam's does not.",
    },
  ];
}

export const adamCounterexample: Phenomenon = {
  id: "adam-counterexample",
  statement:
    "on Reddi, Kale and Kumar's convex losses, Adam and RMSprop end at the worst point and AMSGrad at the best",
  subjects: ["adam", "rmsprop", "amsgrad"],
  observe(runner) {
    const course = shortMemory(runner, ROUNDS);
    const [x, regret] = [course.x[ROUNDS], course.meanRegret[ROUNDS]];
    const [after, root] = [`after ${formatCount(ROUNDS, "round")}`, Math.sqrt(ROUNDS)];
    // What is left of the steps 0.5/√t shows in both figures.
    if (runner.subject.algorithm === "amsgrad") {
      const facts = [near(`x ${after}`, x, -1, 0.5 / root), atMost(`Reg_t/t ${after}`, regret, 4 / root)];
      return { facts: [...facts, ...(runner.builtIn ? [longMemory(runner, -0.994)] : [])] };
    }
    const lowest = course.x.reduce((least, u, t) => (t % 3 === 0 ? Math.min(least, u) : least), 1);
    const facts = [
      atLeast("The lowest x after any third round", lowest, 1 - runner.tolerance),
      near(`Reg_t/t ${after}`, regret, 2 / 3 + 0.4 / root, 0.1 / root),
    ];
    if (!runner.builtIn || runner.subject.name !== "adam") return { facts };
    return { facts: [...facts, longMemory(runner, 1)], plots: plotAgainstAmsgrad(course) };
  },
};

const CYCLE = { learningRate: 0.01, rho: 0.9, epsilon: 1e-8 };
const CYCLE_STEPS = 1000;
/** At this curvature ε does not matter, wherever a convention puts it. */
const STEEP = 1000;

export const rmspropCycle: Phenomenon = {
  id: "rmsprop-cycle",
  statement: "with a constant step, RMSprop ends on a quadratic alternating between ±η/2",
  subjects: ["rmsprop"],
  observe(runner) {
    const { learningRate: eta, epsilon } = CYCLE;
    const L = runner.builtIn ? 1 : STEEP;
    const x = runner.line(CYCLE, sceneOf(parabola(L), [1], { L, mu: L }), CYCLE_STEPS);
    const [before, last] = x.slice(-2);
    if (before === 0 && last === 0) return { skipped: ["Rounding put x exactly on the minimiser, where it stays."] };
    const size = Math.sqrt((eta * eta) / 4 - epsilon / (L * L));
    const tolerance = runner.builtIn ? runner.tolerance : 1e-3 * size;
    return {
      facts: [
        near(`|x_${CYCLE_STEPS}|, from 1 with η = ${eta}`, Math.abs(last), size, tolerance),
        near("The sum of the last two iterates", before + last, 0, tolerance),
      ],
    };
  },
};
