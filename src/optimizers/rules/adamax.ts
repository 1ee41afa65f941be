import { ADAM_DEFAULTS, ADAM_HYPER } from "./adam.js";
import { COMMON_SUPPORTS, defineRule, ELEMENTWISE, KERAS } from "./rule.js";

/** Kingma and Ba. With `epsilonInside`, u ← max(β₂u, |g| + ε) and the step is ηM/u. */
export const adamax = defineRule({
  name: "adamax",
  title: "Adamax",
  description: "Adamax: m as in Adam; u ← max(β₂u, |g|); x ← x − ηM/(u + ε)",
  hyper: ADAM_HYPER,
  supports: COMMON_SUPPORTS,
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { ...ADAM_DEFAULTS, learningRate: 0.002, biasCorrection: true, epsilonInside: false },
  conventions: {
    paper: {},
    pytorch: { epsilonInside: true },
    keras: { ...KERAS, learningRate: 0.001, epsilon: 1e-7 },
    optax: { learningRate: Number.NaN, epsilonInside: true },
    tfjs: { epsilon: 1e-7, sharedCount: true },
  },
  slots: 2,
  update(x, g, state, { from, to, t, rate }, { beta1, beta2, epsilon, epsilonInside, biasCorrection }) {
    const m = state[0];
    const u = state[1];
    const stepSize = biasCorrection ? rate / (1 - beta1 ** t) : rate;
    const inside = epsilonInside ? epsilon : 0;
    const outside = epsilonInside ? 0 : epsilon;
    for (let i = from; i < to; i++) {
      m[i] = beta1 * m[i] + (1 - beta1) * g[i];
      u[i] = Math.max(beta2 * u[i], Math.abs(g[i]) + inside);
      if (u[i] + outside !== 0) x[i] -= (stepSize * m[i]) / (u[i] + outside);
    }
  },
});
