import { ADAM_DEFAULTS, ADAM_HYPER } from "./adam.js";
import { COMMON_SUPPORTS, defineRule, ELEMENTWISE, KERAS } from "./rule.js";

/**
 * Dozat. Adam's M becomes u₊m/(1 − P₊) + (1 − u)g/(1 − P), where u is this step's momentum coefficient, u₊ the next
 * one's, and P and P₊ their running products. With `momentumDecay` ψ > 0, u = β₁(1 − 0.96^(ψt)/2); otherwise u = β₁.
 */
export const nadam = defineRule({
  name: "nadam",
  title: "Nadam",
  description: "Nadam: Adam with M replaced by β₁M + (1 − β₁)g/(1 − β₁ᵗ)",
  hyper: ADAM_HYPER,
  supports: COMMON_SUPPORTS,
  invariances: [...ELEMENTWISE, "gradient-scale"],
  /** Without `correctAhead`, m is corrected by P and not P₊. */
  defaults: { ...ADAM_DEFAULTS, momentumDecay: 0, correctAhead: true, epsilonInside: false },
  conventions: {
    paper: { correctAhead: false },
    pytorch: { learningRate: 0.002, momentumDecay: 0.004 },
    keras: { ...KERAS, epsilon: 1e-7, momentumDecay: 1 },
    optax: { learningRate: Number.NaN },
  },
  slots: 2,
  update(x, g, state, span, { beta1, beta2, epsilon, epsilonInside, momentumDecay, correctAhead }) {
    const { from, to, t, rate } = span;
    const m = state[0];
    const s = state[1];
    const now = momentumDecay > 0 ? beta1 * (1 - 0.96 ** (momentumDecay * t) / 2) : beta1;
    const next = momentumDecay > 0 ? beta1 * (1 - 0.96 ** (momentumDecay * (t + 1)) / 2) : beta1;
    span.product *= now;
    const meanWeight = next / (1 - (correctAhead ? span.product * next : span.product));
    const gradientWeight = (1 - now) / (1 - span.product);
    const correction = 1 / (1 - beta2 ** t);
    const inside = epsilonInside ? epsilon : 0;
    const outside = epsilonInside ? 0 : epsilon;
    for (let i = from; i < to; i++) {
      m[i] = beta1 * m[i] + (1 - beta1) * g[i];
      s[i] = beta2 * s[i] + (1 - beta2) * g[i] * g[i];
      const root = Math.sqrt(s[i] * correction + inside) + outside;
      if (root !== 0) x[i] -= (rate * (meanWeight * m[i] + gradientWeight * g[i])) / root;
    }
  },
});
