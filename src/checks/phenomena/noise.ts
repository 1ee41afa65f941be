import type { ClassName } from "../../contract/classes.js";
import type { HyperSpec } from "../../contract/hyper.js";
import type { Plot } from "../../contract/plot.js";
import { createRandom } from "../../math/random.js";
import { mean } from "../../math/statistics.js";
import { dot } from "../../math/vector.js";
import { plainSpec } from "../../problems/spec.js";
import { buildRandomProblem } from "../../problems/stochastic/build.js";
import type { RandomProblem } from "../../problems/stochastic/oracles.js";
import { atLeast, atMost, type Fact, near } from "../facts.js";
import { curve, seriesOf } from "../figures.js";
import type { FixedProblemRunner, Scene } from "./fixed-problem-runner.js";
import { CLASSICAL, classical } from "./momentum.js";
import type { Phenomenon } from "./phenomenon.js";

const SEED = 1;
/** Each coordinate of one wide run is a repetition. */
const COORDINATES = 128;
const EXAMPLES = 10;

function sceneWith(problem: RandomProblem, reshuffle = false): Scene {
  return { x0: problem.x0, known: problem.constants, oracle: problem.oracle(createRandom(SEED), reshuffle) };
}

/** ‖x‖²/2, with noise of variance 1 in each coordinate, from a start where the mean of x_i² is 4. */
function noisyParabola(name: ClassName): RandomProblem {
  const spec = plainSpec(name, "quadratic", { dimension: COORDINATES, radius: 2 * Math.sqrt(COORDINATES) });
  return buildRandomProblem({ ...spec, sampling: { noise: 1 / 2, law: "signs", terms: EXAMPLES } });
}

/** The mean over the coordinates of x_i²/2, at each step. */
function gapsOf(runner: FixedProblemRunner, settings: HyperSpec, scene: Scene, steps: number): number[] {
  const gaps = [2];
  runner.run(settings, scene, steps, (x) => void gaps.push(dot(x, x) / (2 * COORDINATES)));
  return gaps;
}

const [ETA, BETA] = [0.1, 0.9];
/** By now the start's share of the gap is under 1e-4, with or without momentum. */
const BURN_IN = 100;
/** The tolerance is six standard errors of a mean over these steps: the gap forgets its past in about ten. */
const AVERAGING = { steps: 3000, tolerance: 0.04 };
const PLOTTED_STEPS = 300;

function reshufflingFacts(runner: FixedProblemRunner, settings: HyperSpec): Fact[] {
  const scene = sceneWith(noisyParabola("finite-sum-smooth-convex"), true);
  const gaps = gapsOf(runner, settings, scene, AVERAGING.steps).slice(BURN_IN);
  const reshuffled = `The same with ${EXAMPLES} examples, reshuffled`;
  return [
    near(reshuffled, mean(gaps), 0.008, 0.001),
    near(`${reshuffled}, at the end of an epoch`, mean(gaps.filter((_, t) => t % EXAMPLES === 0)), 0.002, 0.0005),
  ];
}

export const noiseBall: Phenomenon = {
  id: "noise-ball",
  statement: "with a constant step and noisy gradients, the expected gap stalls at a known floor",
  subjects: ["sgd", "mini-batch", ...CLASSICAL],
  observe(runner) {
    const algorithm = runner.subject.algorithm ?? "";
    const beta = CLASSICAL.includes(algorithm) ? BETA : 0;
    const batchSize = algorithm === "mini-batch" ? 4 : 1;
    const settings = { ...(beta ? classical(runner, ETA, beta) : { learningRate: ETA }), batchSize };
    // ησ²(1 + β)/(2b(1 − β)(2(1 + β) − ηλ)), with λ = σ = 1.
    const floor = (ETA * (1 + beta)) / (2 * batchSize * (1 - beta) * (2 * (1 + beta) - ETA));
    const { steps, tolerance } = AVERAGING;
    const gaps = gapsOf(runner, settings, sceneWith(noisyParabola("stochastic-smooth-convex")), steps);
    const what = `The mean gap on x²/2 after step ${BURN_IN}, with η = ${ETA}, β = ${beta}, σ = 1 and batches of ${batchSize}`;
    const facts = [near(what, mean(gaps.slice(BURN_IN)), floor, tolerance * floor)];
    if (!runner.builtIn) return { facts };
    if (algorithm === "sgd") facts.push(...reshufflingFacts(runner, settings));
    const plot: Plot = {
      title: `The noise ball (η = ${ETA}, β = ${beta}, σ = 1, batches of ${batchSize})`,
      x: { label: "step t", scale: "linear" },
      y: { label: "f(x_t) − f*", scale: "log" },
      series: [
        curve(`mean of ${COORDINATES} runs`, "measured", gaps.slice(0, PLOTTED_STEPS + 1)),
        { label: "predicted floor", role: "reference", x: [0, PLOTTED_STEPS], y: [floor, floor] },
      ],
    };
    return { facts, plots: [plot] };
  },
};

const BATCH = 5;
/**
 * The tolerance is five standard errors of the mean of ‖g − ∇f‖² over these batches. It varies by half from one batch
 * to the next.
 */
const BATCHES = { steps: 2500, tolerance: 0.05 };

/** With η = 1 on ‖x‖²/2, a step lands on minus its batch's noise, whatever came before. */
function batchVariance(runner: FixedProblemRunner, steps: number, reshuffle: boolean): number {
  const scene = sceneWith(noisyParabola("finite-sum-smooth-convex"), reshuffle);
  return 2 * mean(gapsOf(runner, { learningRate: 1, batchSize: BATCH }, scene, steps).slice(1));
}

const FIT = { examples: 256, epochs: 30, learningRate: 1 };

function plotBatchSizes(runner: FixedProblemRunner): Plot {
  const spec = plainSpec("finite-sum-smooth-convex", "quadratic", { dimension: 8 });
  const problem = buildRandomProblem({
    ...spec,
    sampling: { noise: 0.05, law: "gaussian", terms: FIT.examples, loss: "least-squares" },
  });
  const sizes = { "batch (all 256)": FIT.examples, "mini-batch (16)": 16, "SGD (1)": 1 };
  const series = Object.entries(sizes).map(([label, batchSize]) => {
    const points = [[0, problem.gap(problem.x0)]];
    const steps = (FIT.epochs * FIT.examples) / batchSize;
    runner.run({ learningRate: FIT.learningRate, batchSize }, sceneWith(problem, true), steps, (x, t) => {
      const epochs = (t * batchSize) / FIT.examples;
      if (Number.isInteger(4 * epochs)) points.push([epochs, problem.gap(x)]);
    });
    return seriesOf(label, "measured", points);
  });
  return {
    title: "Batch sizes on least squares, at one step size",
    caption: "Smaller batches make faster progress in each pass at first, and stall at a higher floor.",
    x: { label: "passes over the data", scale: "linear" },
    y: { label: "f(x) − f*", scale: "log" },
    series,
  };
}

export const minibatchVariance: Phenomenon = {
  id: "minibatch-variance",
  statement: "a batch of b has variance σ²/b with replacement, and (σ²/b)(n − b)/(n − 1) without",
  subjects: ["mini-batch"],
  observe(runner) {
    const { steps, tolerance } = BATCHES;
    const [replaced, distinct] = [1 / BATCH, (EXAMPLES - BATCH) / (BATCH * (EXAMPLES - 1))];
    const what = `The variance of ${BATCH} of ${EXAMPLES} examples, over σ²`;
    const variance = batchVariance(runner, steps, false);
    // A method may draw its own batches, in either way.
    if (runner.subject.method) {
      return {
        facts: [
          atMost(what, variance, (1 + tolerance) * replaced),
          atLeast(what, variance, (1 - tolerance) * distinct),
        ],
      };
    }
    const facts = [
      near(`${what}, with replacement`, variance, replaced, tolerance * replaced),
      near(`${what}, without`, batchVariance(runner, steps, true), distinct, tolerance * distinct),
    ];
    return { facts, ...(runner.builtIn && { plots: [plotBatchSizes(runner)] }) };
  },
};
