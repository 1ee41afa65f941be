import { ADAM_RATES } from "./adam.js";
import { RATE_INSIDE } from "./momentum.js";
import { flag } from "./shared/definition.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

// Under a constant gradient, rounding can take the variance below 0.
const SQUARE = "(centered ? max(0, s - m^2) : s)";
const ROOT = `(epsilonInside ? sqrt(${SQUARE} + epsilon) : sqrt(${SQUARE}) + epsilon)`;

export const rmsprop = defineRule({
  name: "rmsprop",
  title: "RMSprop",
  description: "RMSprop: the gradient is divided by its recent root mean square",
  source: "Tieleman and Hinton",
  year: 2012,
  equations: `
    s = rho * s + (1 - rho) * g^2
    if centered
      m = rho * m + (1 - rho) * g
    end
    if momentum == 0
      x = x - learningRate * g / ${ROOT}
    else if rateInside
      v = momentum * v + learningRate * g / ${ROOT}
      x = x - v
    else
      v = momentum * v + g / ${ROOT}
      x = x - learningRate * v
    end`,
  hyper: {
    learningRate: { min: 1e-3, max: 0.1 },
    rho: { min: 0.6, max: 0.99 },
    epsilon: { min: 1e-10, max: 1e-3 },
    momentum: 0,
    centered: false,
    weightDecay: 0,
  },
  supports: ["centered", "momentum"],
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { rho: 0.9, epsilon: 1e-8, epsilonInside: true, centered: false, momentum: 0, rateInside: true },
  conventions: {
    paper: { learningRate: 0.001 },
    pytorch: { learningRate: 0.01, rho: 0.99, epsilonInside: false, rateInside: false },
    keras: { learningRate: 0.001, epsilon: 1e-7 },
    optax: {},
    tfjs: { epsilon: 1e-7 },
  },
  openChoices: [RATE_INSIDE],
  commonBugs: [flag("centered", { on: "in the centred form", off: "without centring" })],
  forms: [{ options: { centered: true } }, { keys: ["momentum"] }, { options: { centered: true }, keys: ["momentum"] }],
  training: { rates: ADAM_RATES, hyper: { rho: 0.9, epsilon: 1e-7 } },
  slots: ["s", "m", "v"],
});
