import { SGD_RATES } from "./sgd.js";
import { INNER } from "./shared/inner-rule.js";
import { LENGTH, SHARE } from "./shared/ranges.js";
import { defineRule, ELEMENTWISE } from "./shared/rule.js";

export const lookahead = defineRule({
  ...INNER,
  name: "lookahead",
  title: "Lookahead",
  description: "Lookahead: every few steps of an inner rule, slow weights move part of the way to x, and x joins them",
  source: "Zhang, Lucas, Hinton and Ba",
  year: 2019,
  equations: `
    start slow = x
    ${INNER.equations}
    if mod(t, syncPeriod) == 0
      slow = lateStart and t == syncPeriod ? x : slow + slowStep * (x - slow)
      x = slow
    end`,
  invariances: ELEMENTWISE,
  /** With `lateStart`, the slow weights are first set when they are first needed, so that move changes nothing. */
  defaults: { ...INNER.defaults, syncPeriod: 5, slowStep: 0.5, lateStart: false },
  limits: { syncPeriod: LENGTH, slowStep: SHARE },
  conventions: { paper: {}, optax: {}, timm: { syncPeriod: 6, lateStart: true, sharedCount: true } },
  forms: [5, 6, 10, 2, 3, 4, 7, 8].flatMap((syncPeriod) =>
    ["sgd", "momentum", "adam"].map((inner) => ({ options: { inner, syncPeriod }, keys: ["slowStep"] })),
  ),
  training: { rates: SGD_RATES, hyper: { momentum: 0.9 } },
});
