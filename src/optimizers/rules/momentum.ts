import { COMMON, COMMON_SUPPORTS, defineRule, ELEMENTWISE, KERAS, type RuleDefinition } from "./rule.js";

const defaults = {
  ...COMMON,
  momentum: 0.9,
  /** v ← βv + ηg and x ← x − v; otherwise v ← βv + g and x ← x − ηv. They agree while η is constant. */
  rateInside: true,
  /** v ← βv + (1 − β)g. */
  damped: false,
  /** PyTorch's: g is weighted by 1 − dampening, from the second update on. */
  dampening: 0,
  /** The shifted form, whose x is the look-ahead point: the step is βv + g in place of v. */
  nesterov: false,
  /** Nesterov's own form: x is the iterate, and g is taken afresh at x − βv. */
  lookAhead: false,
};

const definition: RuleDefinition<typeof defaults> = {
  name: "momentum",
  title: "momentum SGD",
  description: "Classical momentum: v ← βv + ηg; x ← x − v",
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, momentum: { min: 0.3, max: 0.99 }, weightDecay: 0 },
  supports: [...COMMON_SUPPORTS, "dampening", "nesterov"],
  invariances: [...ELEMENTWISE, "rotation"],
  defaults,
  conventions: {
    paper: { learningRate: 0.01 },
    pytorch: { learningRate: 0.001, rateInside: false },
    keras: { ...KERAS, learningRate: 0.01 },
    optax: { rateInside: false },
    tfjs: { rateInside: false },
  },
  slots: 1,
  update(x, g, state, { from, to, t, rate }, { momentum, rateInside, damped, dampening, nesterov, lookAhead }) {
    const v = state[0];
    const weight = damped ? 1 - momentum : t > 1 && momentum > 0 ? 1 - dampening : 1;
    const inner = rateInside ? rate * weight : weight;
    const outer = rateInside ? 1 : rate;
    const shifted = nesterov && !lookAhead;
    for (let i = from; i < to; i++) {
      v[i] = momentum * v[i] + inner * g[i];
      x[i] -= outer * (shifted ? momentum * v[i] + inner * g[i] : v[i]);
    }
  },
  moveAhead(y, state, { from, to, t, rate }, { momentum, rateInside }) {
    const reach = rateInside || t === 0 ? momentum : momentum * rate;
    for (let i = from; i < to; i++) y[i] -= reach * state[0][i];
  },
};

export const momentum = defineRule(definition);

export const nesterovMomentum = defineRule({
  ...definition,
  name: "nesterov-momentum",
  title: "Nesterov momentum",
  description: "Nesterov momentum, storing the look-ahead point: v ← βv + ηg; x ← x − (βv + ηg)",
  supports: COMMON_SUPPORTS,
  defaults: { ...defaults, nesterov: true },
});
