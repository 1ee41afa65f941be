import type { Theorem, Trap } from "./theorem.js";

const subjects = ["sgd"];
const source = "Liapis 2024, §3.1 and Table II";
const SHORT_STEPS = { min: "0.01 / L", max: "0.5 / L" };
const BATCH_SIZES = { min: 2, max: 16, integer: true };
const smooth = {
  class: "stochastic-smooth-convex",
  hyper: { learningRate: "1 / (L + sigma sqrt(T) / R)" },
  iterate: "average",
  window: "after",
  source,
} as const;
const inverseTime = {
  class: "stochastic-smooth-strongly-convex",
  metric: "distance-squared",
  rate: -1,
  source: "Liapis 2024, footnote 9",
} as const;
const fixedStep = { class: "finite-sum-smooth-strongly-convex", metric: "distance-squared", source } as const;

export const theorems: Theorem[] = [
  { ...smooth, id: "sgd-smooth", subjects, bound: "L R^2 / (2 T) + sigma R / sqrt(T)", rate: -0.5, tight: true },
  {
    ...smooth,
    id: "sgd-smooth/mini-batch",
    subjects: ["mini-batch"],
    hyper: {
      batchSize: BATCH_SIZES,
      learningRate: "1 / (L + sigma sqrt(T / batchSize) / R)",
    },
    count: "iterations",
    bound: "L R^2 / (2 T) + sigma R / sqrt(batchSize T)",
  },
  {
    id: "sgd-lipschitz",
    subjects,
    class: "stochastic-lipschitz-convex",
    hyper: { learningRate: "R / (G sqrt(T))" },
    iterate: "average",
    bound: "G R / sqrt(T)",
    rate: -0.5,
    source: "Liapis 2024, Table I",
  },
  {
    id: "sgd-strongly-convex",
    subjects,
    class: "stochastic-lipschitz-strongly-convex",
    hyper: { learningRate: "2 / (mu * (t + 1))" },
    iterate: "weighted-average",
    bound: "2 G^2 / (mu * (t + 1))",
    rate: -1,
    source,
  },
  { ...inverseTime, id: "sgd-inverse-time", subjects, hyper: { learningRate: "1 / (mu t)" }, tight: true },
  {
    ...fixedStep,
    id: "minibatch-linear",
    subjects: ["mini-batch"],
    hyper: { learningRate: SHORT_STEPS, batchSize: BATCH_SIZES },
    count: "iterations",
    bound: "(1 - learningRate mu)^t * R^2 + 2 learningRate sigma^2 / (mu batchSize)",
  },
  {
    ...fixedStep,
    id: "minibatch-linear/sgd",
    subjects,
    hyper: { learningRate: SHORT_STEPS },
    count: "iterations",
    bound: "(1 - learningRate mu)^t * R^2 + 2 learningRate sigma^2 / mu",
  },
];

export const traps: Trap[] = [
  {
    ...smooth,
    id: "sgd-smooth",
    subject: "sgd",
    rate: -1,
    flaw: "Smoothness does not remove the noise: on a quadratic of curvature σ/(R√T) the expected gap falls as 1/√T.",
  },
  {
    ...inverseTime,
    id: "sgd-inverse-time",
    subject: "sgd",
    hyper: { learningRate: "0.1 / (mu t)" },
    flaw: "Steps η₀/t give the rate 1/t only if c = μη₀ is above 1/2; below that the rate is t^(−2c).",
  },
  {
    ...fixedStep,
    id: "minibatch-linear",
    subject: "mini-batch",
    hyper: { learningRate: "0.5 / L", batchSize: 4 },
    rate: "linear",
    flaw: "With a fixed step and batch size the error stalls at a floor, unless every term has the same minimiser.",
  },
];
