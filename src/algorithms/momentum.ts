import { flag } from "./shared/definition.js";
import { type Algorithm, defineRule, ELEMENTWISE } from "./shared/rule.js";

/** The rate may be inside or outside the momentum. The two forms agree while the rate is constant. */
export const RATE_INSIDE = flag("rateInside", {
  on: "with the rate inside the momentum",
  off: "with the rate outside the momentum",
});

const DAMPED = flag("damped", { on: "in the damped form (the gradient is weighted by 1 − momentum)" });

const WEIGHTED = "(damped ? (1 - momentum) * g : dampening > 0 and momentum > 0 and t > 1 ? (1 - dampening) * g : g)";

const algorithm: Algorithm = {
  name: "momentum",
  title: "momentum SGD",
  description: "Classical momentum",
  source: "Polyak",
  year: 1964,
  equations: `
    if lookAhead
      if rateInside
        g = gradient(x - momentum * v)
      else
        g = gradient(x - momentum * lastRate * v)
        lastRate = learningRate
      end
    end
    if rateInside
      v = momentum * v + learningRate * ${WEIGHTED}
      x = x - (nesterov and not lookAhead ? momentum * v + learningRate * ${WEIGHTED} : v)
    else
      v = momentum * v + ${WEIGHTED}
      x = x - learningRate * (nesterov and not lookAhead ? momentum * v + ${WEIGHTED} : v)
    end`,
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, momentum: { min: 0.3, max: 0.99 }, weightDecay: 0 },
  supports: ["dampening", "nesterov"],
  invariances: [...ELEMENTWISE, "rotation"],
  defaults: {
    momentum: 0.9,
    rateInside: true,
    damped: false,
    /** This is PyTorch's dampening, which applies from the second update on. */
    dampening: 0,
    /** The shifted form, whose x is the look-ahead point. */
    nesterov: false,
    /** Nesterov's own form, whose x is the iterate. */
    lookAhead: false,
  },
  conventions: {
    paper: { learningRate: 0.01 },
    pytorch: { learningRate: 0.001, rateInside: false },
    keras: { learningRate: 0.01 },
    optax: { rateInside: false },
    tfjs: { rateInside: false },
  },
  openChoices: [RATE_INSIDE],
  commonBugs: [DAMPED],
  forms: [{ keys: ["dampening"] }],
  training: { rates: { a: [0.01, 0.001], b: [0.01, 0.001] }, hyper: { momentum: 0.9 } },
  slots: ["v"],
};

export const momentum = defineRule(algorithm);

export const nesterovMomentum = defineRule({
  ...algorithm,
  name: "nesterov-momentum",
  title: "Nesterov momentum",
  description: "Nesterov momentum, storing the look-ahead point",
  source: "Sutskever, Martens, Dahl and Hinton",
  year: 2013,
  supports: [],
  defaults: { ...algorithm.defaults, nesterov: true },
  openChoices: [RATE_INSIDE, flag("lookAhead", { on: "storing the iterate" }, { within: ["paper"] })],
  forms: [{ options: { lookAhead: true } }],
});
