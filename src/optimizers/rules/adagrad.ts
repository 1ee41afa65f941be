import { COMMON, COMMON_SUPPORTS, defineRule, ELEMENTWISE, KERAS } from "./rule.js";

const TENSORFLOW = { initialAccumulator: 0.1, epsilon: 1e-7 };

/** Duchi, Hazan and Singer. */
export const adagrad = defineRule({
  name: "adagrad",
  title: "Adagrad",
  description: "Adagrad: s ← s + g²; x ← x − ηg/√(s + ε)",
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, epsilon: { min: 1e-10, max: 1e-3 }, weightDecay: 0 },
  supports: [...COMMON_SUPPORTS, "initialAccumulator"],
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { ...COMMON, epsilon: 1e-8, epsilonInside: true, initialAccumulator: 0 },
  conventions: {
    paper: { learningRate: 0.01 },
    pytorch: { learningRate: 0.01, epsilon: 1e-10, epsilonInside: false },
    keras: { ...KERAS, ...TENSORFLOW, learningRate: 0.001 },
    optax: TENSORFLOW,
    tfjs: TENSORFLOW,
  },
  slots: 1,
  update(x, g, state, { from, to, rate }, { epsilon, epsilonInside, initialAccumulator }) {
    const s = state[0];
    const inside = initialAccumulator + (epsilonInside ? epsilon : 0);
    const outside = epsilonInside ? 0 : epsilon;
    for (let i = from; i < to; i++) {
      s[i] += g[i] * g[i];
      const root = Math.sqrt(s[i] + inside) + outside;
      if (root !== 0) x[i] -= (rate * g[i]) / root; // With ε = 0, 0/0 is no step.
    }
  },
});
