import type { HyperSpec } from "../../contract/hyper.js";
import { formatCount } from "../../math/format.js";
import { createRandom } from "../../math/random.js";
import { atMost, type Fact } from "../facts.js";
import type { FixedProblemRunner } from "./fixed-problem-runner.js";
import { type Adversary, D, play, rareSlope } from "./online.js";
import type { Observation, Phenomenon } from "./phenomenon.js";

const ROUNDS = 4000;
/** The slopes are this large so that ε, wherever a convention puts it, does not matter. */
const SIZE = 100;

function adversariesFor(rounds: number): Record<string, Adversary> {
  const random = createRandom(1);
  const sign = (x: number): number => (x < 0 ? -SIZE : SIZE);
  return {
    "slopes that oppose x": (_, x) => sign(x),
    "slopes that hold x at one end, then send it to the other": (t, x) =>
      t > rounds - Math.sqrt(2 * rounds) ? SIZE : sign(x - 1 + 2 / Math.sqrt(t)),
    "slopes of 3, −1, −1": rareSlope(3, 3 * SIZE, -SIZE),
    "slopes that oppose x and grow": (t, x) => t * sign(x),
    "slopes that oppose x and shrink": (t, x) => (rounds / t) * sign(x),
    "Gaussian slopes": () => SIZE * (0.1 + random.normal()),
  };
}

/** Takes one coordinate's slopes in turn, and gives the bound on its regret so far. */
type RegretBound = (g: number, t: number) => number;

/** Both bounds hold for each coordinate alone, so each adversary gets a coordinate of one run. */
function worstRatios(
  runner: FixedProblemRunner,
  settings: HyperSpec,
  decay: boolean,
  createBound: () => RegretBound,
): Fact[] {
  const named = Object.entries(adversariesFor(ROUNDS));
  const bounds = named.map(createBound);
  const ratios = named.map(() => 0);
  let largest = 0;
  const game = { settings, adversaries: named.map(([, adversary]) => adversary), start: 1, rounds: ROUNDS, decay };
  play(runner, game, (t, _, g, regrets) => {
    for (let i = 0; i < g.length; i++) ratios[i] = regrets[i] / bounds[i](g[i], t);
    largest = Math.max(largest, ...ratios);
  });
  const after = `The regret over its bound after ${formatCount(ROUNDS, "round")}`;
  return [
    atMost("The largest regret over its bound, in any round", largest, 1),
    ...named.map(([name], i) => atMost(`${after}, against ${name}`, ratios[i], 1)),
  ];
}

function withRatio(facts: Fact[]): Observation {
  return { facts, ratio: facts[0].measured };
}

/** The libraries start the sum of squares at up to 0.1, and the bound only grows with s₀ + ε. */
const LARGEST_START = 1;

export const adagradRegret: Phenomenon = {
  id: "adagrad-regret",
  statement: "on a box of side D, Reg_t ≤ (D²/(2η) + η)·Σ_i √(s₀ + ε + Σ_k g_ki²)",
  subjects: ["adagrad"],
  observe(runner) {
    const eta = D / Math.SQRT2;
    const createBound = (): RegretBound => {
      let squares = LARGEST_START;
      return (g) => {
        squares += g * g;
        return ((D * D) / (2 * eta) + eta) * Math.sqrt(squares);
      };
    };
    return withRatio(worstRatios(runner, { learningRate: eta, epsilon: 1e-10 }, false, createBound));
  },
};

/** Reddi, Kale and Kumar, Theorem 4, with steps η/√t, first-moment decay β₁/t and W_t the largest second moment. */
function amsgradBound(eta: number, beta1: number, beta2: number): RegretBound {
  let [moment, peak, squares, decayed] = [0, 0, 0, 0];
  const gamma = beta1 / Math.sqrt(beta2);
  return (g, t) => {
    moment = beta2 * moment + (1 - beta2) * g * g;
    peak = Math.max(peak, moment);
    squares += g * g;
    const inverseStep = Math.sqrt(t * peak) / eta;
    decayed += (beta1 / t) * inverseStep;
    const drift =
      (eta * Math.sqrt((1 + Math.log(t)) * squares)) / ((1 - beta1) ** 2 * (1 - gamma) * Math.sqrt(1 - beta2));
    return (D * D * (inverseStep + decayed / 2)) / (1 - beta1) + drift;
  };
}

/**
 * With β₁ = 0 the bound's first term has a factor 2 to spare. For β₂ ≤ 3/4 that covers the libraries' correction of
 * bias, which the paper lacks. Adam, at these settings, breaks the bound within a thousand rounds.
 */
export const amsgradRegret: Phenomenon = {
  id: "amsgrad-regret",
  statement: "on a box, with steps η/√t, the regret is under the O(√(t ln t)) bound of Reddi, Kale and Kumar",
  subjects: ["amsgrad"],
  observe(runner) {
    const eta = D / Math.SQRT2;
    const ratios = (beta1: number, beta2: number, options: HyperSpec): Fact[] =>
      worstRatios(runner, { learningRate: eta, beta1, beta2, epsilon: 1e-10, ...options }, true, () =>
        amsgradBound(eta, beta1, beta2),
      );
    if (!runner.builtIn) return withRatio(ratios(0, 0.1, {}));
    const paper = { biasCorrection: false, beta1Decay: true };
    const [{ measured: withMomentum }] = ratios(0.9, 0.99, paper);
    return withRatio([...ratios(0, 0.1, paper), atMost("The largest with β₁ = 0.9 and β₂ = 0.99", withMomentum, 1)]);
  },
};
