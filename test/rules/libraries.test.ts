import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { RULES } from "../../src/algorithms/index.js";
import { SCHEDULES } from "../../src/optimizers/schedules/index.js";

const recorded = JSON.parse(readFileSync(new URL("../fixtures/library-trajectories.json", import.meta.url), "utf8"));

const KEYS = {
  lr: "learningRate",
  learning_rate: "learningRate",
  momentum: "momentum",
  dampening: "dampening",
  weight_decay: "weightDecay",
  eps: "epsilon",
  epsilon: "epsilon",
  initial_accumulator_value: "initialAccumulator",
  rho: "rho",
  alpha: "rho",
  decay: "rho",
  centered: "centered",
  beta_1: "beta1",
  b1: "beta1",
  beta_2: "beta2",
  b2: "beta2",
  momentum_decay: "momentumDecay",
};

/** A default run is given only what the library was given, so that our defaults are tested too. */
function hyperOf({ library, setting, hyperparameters, explicitlySet }) {
  const hyper = { convention: library };
  for (const [key, value] of Object.entries(hyperparameters)) {
    if (value === null || (setting === "default" && !explicitlySet.includes(key))) continue;
    if (key === "betas") [hyper.beta1, hyper.beta2] = value;
    else if (key in KEYS) hyper[KEYS[key]] = value;
  }
  return hyper;
}

describe("library-conventions: float64 runs of PyTorch, Keras and optax", () => {
  test("all 73 runs and 20 schedules are here", () => {
    expect([recorded.runs.length, recorded.schedules.length]).toEqual([73, 20]);
  });

  test.each(recorded.runs)("$id", (run) => {
    const name = run.optimizer === "nesterov" ? "nesterov-momentum" : run.optimizer.split("-")[0];
    const hyper = hyperOf(run);
    const rule = RULES.find((subject) => subject.name === name).create(hyper, [4], [[4]]);
    const x = Float64Array.from(recorded.x0);
    for (const [t, g] of recorded.gradients.entries()) {
      rule.step(x, Float64Array.from(g), hyper.learningRate);
      const errors = run.iterates[t].map((value, i) => Math.abs(x[i] - value) / Math.max(1, Math.abs(value)));
      expect(Math.max(...errors)).toBeLessThanOrEqual(run.tolerance);
    }
  });
});

const TRANSLATIONS = {
  StepLR: (h) => ["step-decay", { steps: h.step_size, factor: h.gamma }],
  ExponentialLR: (h) => ["exponential-decay", { factor: h.gamma }],
  PolynomialLR: (h) => ["polynomial-decay", { steps: h.total_iters, power: h.power }],
  CosineAnnealingLR: (h) => ["cosine-annealing", { steps: h.T_max, minRate: h.eta_min }],
  CosineAnnealingWarmRestarts: (h) => ["cosine-restarts", { steps: h.T_0, periodFactor: h.T_mult, minRate: h.eta_min }],
  LinearLR: (h, rate) => ["warmup", { warmupSteps: h.total_iters, minRate: h.start_factor * rate }],
  CyclicLR: (h) => [
    "cyclical",
    {
      learningRate: h.max_lr,
      minRate: h.base_lr,
      steps: h.step_size_up,
      downSteps: h.step_size_down ?? 0,
      cycleDecay: h.mode === "triangular2" ? 0.5 : 1,
      stepDecay: h.gamma,
    },
  ],
  OneCycleLR: (h) => [
    "one-cycle",
    {
      learningRate: h.max_lr,
      steps: h.total_steps,
      warmupShare: h.pct_start,
      startDivisor: h.div_factor,
      endDivisor: h.final_div_factor,
      linear: h.anneal_strategy === "linear",
    },
  ],
  ReduceLROnPlateau: (h) => [
    "reduce-on-plateau",
    {
      factor: h.factor,
      patience: h.patience,
      cooldown: h.cooldown,
      minRate: h.min_lr,
      relative: h.threshold_mode === "abs" ? false : undefined,
    },
  ],
};

test.each(recorded.schedules)("schedules: $id", ({ library, api, optimizerLr, hyperparameters, metric, values }) => {
  const [name, hyper] = TRANSLATIONS[api.split(".").at(-1)](hyperparameters, optimizerLr);
  const subject = SCHEDULES.find((schedule) => schedule.name === name);
  const schedule = subject.schedule({ convention: library, learningRate: optimizerLr, ...hyper });
  const errors = values.map((value, t) => Math.abs(schedule(t, metric?.[t - 1]) - value));
  expect(Math.max(...errors)).toBeLessThan(1e-15);
});
