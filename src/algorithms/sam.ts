import { SGD_RATES } from "./sgd.js";
import { INNER } from "./shared/inner-rule.js";
import { NON_NEGATIVE } from "./shared/ranges.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

export const sam = defineRule({
  ...INNER,
  name: "sam",
  title: "SAM",
  description: "Sharpness-aware minimisation: an inner rule steps on the gradient from a distance rho uphill",
  source: "Foret, Kleiner, Mobahi and Neyshabur",
  year: 2021,
  equations: `
    g = gradient(x + rho * g / (normEpsilon > 0 ? normAll(g) + normEpsilon : normAll(g)))
    ${INNER.equations}`,
  hyper: { ...INNER.hyper, rho: { min: 0.01, max: 0.5 } },
  invariances: ELEMENTWISE,
  defaults: { ...INNER.defaults, rho: 0.05, normEpsilon: 0 },
  limits: { rho: NON_NEGATIVE },
  conventions: { paper: {}, optax: {} },
  openChoices: [...INNER.openChoices, { key: "normEpsilon", to: [[1e-12, "adding 1e-12 to the norm"]], within: "any" }],
  forms: [{ options: { inner: "adam" } }, { options: { inner: "sgd" } }],
  training: { rates: SGD_RATES, hyper: { momentum: 0.9, rho: 0.05 } },
});
