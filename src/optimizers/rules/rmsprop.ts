import { COMMON, COMMON_SUPPORTS, defineRule, ELEMENTWISE, KERAS } from "./rule.js";

/** Tieleman and Hinton. The centred form divides by the root of the variance, s − m², with m the running mean of g. */
export const rmsprop = defineRule({
  name: "rmsprop",
  title: "RMSprop",
  description: "RMSprop: s ← ρs + (1 − ρ)g²; x ← x − ηg/√(s + ε)",
  hyper: {
    learningRate: { min: 1e-3, max: 0.1 },
    rho: { min: 0.6, max: 0.99 },
    epsilon: { min: 1e-10, max: 1e-3 },
    momentum: 0,
    centered: false,
    weightDecay: 0,
  },
  supports: [...COMMON_SUPPORTS, "centered", "momentum"],
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { ...COMMON, rho: 0.9, epsilon: 1e-8, epsilonInside: true, centered: false, momentum: 0, rateInside: true },
  conventions: {
    paper: { learningRate: 0.001 },
    pytorch: { learningRate: 0.01, rho: 0.99, epsilonInside: false, rateInside: false },
    keras: { ...KERAS, learningRate: 0.001, epsilon: 1e-7 },
    optax: {},
    tfjs: { epsilon: 1e-7 },
  },
  slots: 3,
  update(x, g, state, { from, to, rate }, { rho, epsilon, epsilonInside, centered, momentum, rateInside }) {
    const s = state[0];
    const m = state[1];
    const v = state[2];
    const inside = epsilonInside ? epsilon : 0;
    const outside = epsilonInside ? 0 : epsilon;
    const inner = rateInside ? rate : 1;
    const outer = rateInside ? 1 : rate;
    for (let i = from; i < to; i++) {
      s[i] = rho * s[i] + (1 - rho) * g[i] * g[i];
      if (centered) m[i] = rho * m[i] + (1 - rho) * g[i];
      // Under a constant gradient, rounding can take the variance below 0.
      const root = Math.sqrt((centered ? Math.max(0, s[i] - m[i] * m[i]) : s[i]) + inside) + outside;
      v[i] = momentum * v[i] + (root === 0 ? 0 : (inner * g[i]) / root);
      x[i] -= outer * v[i];
    }
  },
});
