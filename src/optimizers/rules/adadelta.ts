import { COMMON, COMMON_SUPPORTS, defineRule, ELEMENTWISE, KERAS } from "./rule.js";

const TENSORFLOW = { learningRate: 0.001, rho: 0.95, epsilon: 1e-7 };

/** Zeiler. The paper has no learning rate; the libraries multiply its step by one. */
export const adadelta = defineRule({
  name: "adadelta",
  title: "Adadelta",
  description: "Adadelta: s ← ρs + (1 − ρ)g²; d = g√(u + ε)/√(s + ε); u ← ρu + (1 − ρ)d²; x ← x − ηd",
  hyper: {
    learningRate: { min: 0.1, max: 2 },
    rho: { min: 0.6, max: 0.99 },
    epsilon: { min: 1e-7, max: 1e-3 },
    weightDecay: 0,
  },
  supports: COMMON_SUPPORTS,
  invariances: ELEMENTWISE,
  defaults: { ...COMMON, learningRate: 1, rho: 0.9, epsilon: 1e-6, rateFree: false },
  conventions: {
    pytorch: {},
    paper: { rateFree: true },
    keras: { ...KERAS, ...TENSORFLOW },
    optax: { learningRate: Number.NaN },
    tfjs: TENSORFLOW,
  },
  slots: 2,
  update(x, g, state, { from, to, rate }, { rho, epsilon, rateFree }) {
    const s = state[0];
    const u = state[1];
    const stepSize = rateFree ? 1 : rate;
    for (let i = from; i < to; i++) {
      s[i] = rho * s[i] + (1 - rho) * g[i] * g[i];
      const d = s[i] + epsilon === 0 ? 0 : g[i] * Math.sqrt((u[i] + epsilon) / (s[i] + epsilon));
      u[i] = rho * u[i] + (1 - rho) * d * d;
      x[i] -= stepSize * d;
    }
  },
});
