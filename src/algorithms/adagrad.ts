import { SGD_RATES } from "./sgd.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

const TENSORFLOW = { initialAccumulator: 0.1, epsilon: 1e-7 };
const SUM = "(initialAccumulator > 0 ? s + initialAccumulator : s)";

export const adagrad = defineRule({
  name: "adagrad",
  title: "Adagrad",
  description: "Adagrad: each coordinate's rate falls with the sum of its squared gradients",
  source: "Duchi, Hazan and Singer",
  year: 2011,
  equations: `
    s = s + g^2
    x = x - learningRate * g / (epsilonInside ? sqrt(${SUM} + epsilon) : sqrt(${SUM}) + epsilon)`,
  hyper: { learningRate: { min: 1e-3, max: 0.5 }, epsilon: { min: 1e-10, max: 1e-3 }, weightDecay: 0 },
  supports: ["initialAccumulator"],
  invariances: [...ELEMENTWISE, "gradient-scale"],
  defaults: { epsilon: 1e-8, epsilonInside: true, initialAccumulator: 0 },
  conventions: {
    paper: { learningRate: 0.01 },
    pytorch: { learningRate: 0.01, epsilon: 1e-10, epsilonInside: false },
    keras: { ...TENSORFLOW, learningRate: 0.001 },
    optax: TENSORFLOW,
    tfjs: TENSORFLOW,
  },
  openChoices: [{ key: "epsilon", to: [[1e-7, "with the back end's ε of 1e-7"]], within: "any", only: ["tfjs"] }],
  forms: [{ keys: ["initialAccumulator"] }],
  training: { rates: SGD_RATES, hyper: { epsilon: 1e-7, initialAccumulator: 0.1 } },
  slots: ["s"],
});
