// Rules, schedules and transforms as they are commonly written, each right one beside a subtle mistake in it.
import { adamw, bfloat16 } from "./rounded-code.js";

/** `update` is given one coordinate's x and g, the settings, and its state, and gives the new x. */
export const rule = (update) => (hyper, sizes, shapes) => {
  const states = sizes.flatMap((size, k) => Array.from({ length: size }, () => ({ m: 0, v: 0, shape: shapes[k] })));
  let t = 0;
  return {
    step(x, g, rate) {
      t++;
      const h = { ...hyper, rate, t };
      for (let i = 0; i < x.length; i++) x[i] = update(x[i], g[i], h, states[i]);
    },
  };
};

function adamStep(g, { beta1, beta2, epsilon, t }, s, count = t) {
  s.m = beta1 * s.m + (1 - beta1) * g;
  s.v = beta2 * s.v + (1 - beta2) * g * g;
  return s.m / (1 - beta1 ** t) / (Math.sqrt(s.v / (1 - beta2 ** count)) + epsilon);
}

/** Updates one entry of the state, and gives it. */
const next = (state, key, keep, added) => Object.assign(state, { [key]: keep * state[key] + added })[key];

const cosine = (h, p) => h.minRate + ((h.learningRate - h.minRate) * (1 + Math.cos(Math.PI * p))) / 2;
const length = (g) => Math.sqrt(g.reduce((sum, value) => sum + value * value, 0));
const clip = (divisor) => (h) => (g) => {
  const factor = Math.min(1, h.maxNorm / divisor(length(g)));
  return g.map((value) => value * factor);
};

function half(value) {
  if (!(Math.abs(value) < 65520)) return value * Infinity;
  const unit = 2 ** Math.max(-24, Math.floor(Math.log2(Math.abs(value))) - 10);
  return Math.round(value / unit) * unit;
}

const clipHalves = (narrow) => (h) => (g) => {
  const factor = Math.min(1, h.maxNorm / Math.sqrt(narrow(length(g) ** 2)));
  return g.map((value) => half(value * factor));
};

const warmCosine = (ramp, first = 0) => ({
  like: "cosine-annealing",
  supports: ["warmup"],
  schedule: (h) => (t) => {
    const W = h.warmupSteps;
    return t < W ? h.learningRate * ramp(t, W) : cosine(h, Math.min(1, (t - W + first) / (h.steps - W)));
  },
});

const lion = (shrink) =>
  rule((x, g, h, s) => {
    const direction = Math.sign(h.beta1 * s.m + (1 - h.beta1) * g);
    s.m = h.beta2 * s.m + (1 - h.beta2) * g;
    return shrink(x, h) - h.rate * direction;
  });

export const RIGHT = {
  "Adam with float32 state": {
    like: "adam",
    create: rule((x, g, h, s) => {
      const step = adamStep(g, h, s);
      [s.m, s.v] = [s.m, s.v].map(Math.fround);
      return x - h.rate * step;
    }),
  },
  "Adam with a float32 bias correction": {
    like: "adam",
    create: rule((x, g, h, s) => x - h.rate * adamStep(g, { ...h, beta2: Math.fround(h.beta2) }, s)),
  },
  "AdamW that decays last, at a fine-tuning rate": {
    like: "adamw",
    hyper: { learningRate: 2e-5, weightDecay: 0.01 },
    create: rule((x, g, h, s) => (x - h.rate * adamStep(g, h, s)) * (1 - h.rate * h.weightDecay)),
  },
  "Adam with bfloat16 weights and wide state": {
    like: "adam",
    precision: "bfloat16",
    create: rule((x, g, h, s) => bfloat16(bfloat16(x) - h.rate * adamStep(bfloat16(g), h, s))),
  },
  "momentum that takes its rate from hyper": {
    like: "momentum",
    create: rule((x, g, h, s) => x + next(s, "m", h.momentum, -h.learningRate * g)),
  },
  "momentum in float16": {
    like: "momentum",
    precision: "float16",
    create: rule((x, g, h, s) => half(half(x) - h.rate * next(s, "m", h.momentum, g))),
  },
  "RMSprop with ε under the root": {
    like: "rmsprop",
    create: rule((x, g, h, s) => x - (h.rate * g) / Math.sqrt(next(s, "v", h.rho, (1 - h.rho) * g * g) + h.epsilon)),
  },
  Lion: { like: "lion", supports: ["weightDecay"], create: lion((x, h) => x * (1 - h.rate * h.weightDecay)) },
  "a cosine after a ramp counted from 1": warmCosine((t, W) => (t + 1) / W),
  "a cosine after a ramp that never reaches either end": warmCosine((t, W) => (t + 1) / (W + 1)),
  "an inverse square root counted from 1": {
    like: "inverse-sqrt",
    schedule: (h) => (t) => h.learningRate * Math.min((t + 1) / h.warmupSteps, Math.sqrt(h.warmupSteps / (t + 1))),
  },
  "clipping with 1e-7 in the divisor": { like: "clip-by-norm", transform: clip((norm) => norm + 1e-7) },
  "clipping of float16 gradients": { like: "clip-by-norm", precision: "float16", transform: clipHalves(Math.fround) },
};

export const WRONG = {
  "Adam whose count stops at 4,096": {
    like: "adam",
    create: rule((x, g, h, s) => x - h.rate * adamStep(g, h, s, Math.min(h.t, 4096))),
  },
  "AdamW with no decay, at a fine-tuning rate": {
    like: "adamw",
    hyper: { learningRate: 1e-5, weightDecay: 1e-3, beta1: 0.9, beta2: 0.999 },
    create: rule((x, g, h, s) => x - h.rate * adamStep(g, h, s)),
  },
  "AdamW whose bfloat16 state never decays": {
    like: "adamw",
    precision: "bfloat16",
    create: adamw(bfloat16, Math.fround),
  },
  "Lion that decays at the first rate": {
    like: "lion",
    supports: ["weightDecay"],
    create: lion((x, h) => x * (1 - h.learningRate * h.weightDecay)),
  },
  "SGD that halves its step on large tall matrices": {
    like: "sgd",
    create: rule((x, g, h, { shape: [a, b] }) => x - h.rate * g * (b >= 128 && a > b ? 0.5 : 1)),
  },
  "SGD that skips convolution kernels": {
    like: "sgd",
    create: rule((x, g, h, { shape }) => (shape.length === 4 && shape[2] > 1 ? x : x - h.rate * g)),
  },
  "SGD that is wrong on a shape of its own": {
    like: "sgd",
    shapes: [[[300, 2], [2]]],
    create: rule((x, g, h, { shape }) => (shape[0] === 300 ? x : x - h.rate * g)),
  },
  "Adagrad whose step is a millionth short": {
    like: "adagrad",
    create: rule((x, g, h, s) => x - (0.999999 * h.rate * g) / (Math.sqrt(next(s, "v", 1, g * g)) + h.epsilon)),
  },
  "a cosine that starts a step early": warmCosine((t, W) => t / W, 1),
  "a ramp that overshoots": warmCosine((t, W) => (t + 2) / W),
  "a ramp that is cut off at 100 steps": warmCosine((t, W) => Math.min(1, t / Math.min(W, 100))),
  "clipping with 1e-3 in the divisor": { like: "clip-by-norm", transform: clip((norm) => norm + 1e-3) },
  "clipping whose float16 norm overflows": { like: "clip-by-norm", precision: "float16", transform: clipHalves(half) },
};
