import * as z from "zod";
import { isRandomClass } from "../../contract/classes.js";
import { MAX_STEPS } from "../../contract/limits.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { certifyRate } from "../certify/rate.js";
import type { Check } from "../check.js";
import { stepBudget } from "../sampling/budget.js";
import { describeRate, rateCheckOf } from "../sampling/rate-check.js";
import { fitExponent } from "./exponent.js";
import { vouchByBound } from "./implied.js";
import { fitFactor, fitKappaExponent } from "./linear.js";
import { fitOnProblem } from "./single-problem.js";

const BUDGETED = {
  spending: (subject: ResolvedSubject) => ({ budget: stepBudget(subject) }),
  spendingSchema: z.object({ budget: z.number().min(1).max(MAX_STEPS) }),
};

export const rateCheck: Check = rateCheckOf({
  ...BUDGETED,
  name: "rate",
  applies: ({ class: name, rate }) => !isRandomClass(name) && (typeof rate === "number" || rate === "linear"),
  describe: describeRate,
  certify: certifyRate,
  vouch: vouchByBound,
  fitOn: fitOnProblem,
  fit: (input) => (input.claim.rate === "linear" ? fitFactor(input) : fitExponent(input, input.claim.rate as number)),
});

export const conditioningCheck: Check = rateCheckOf({
  ...BUDGETED,
  name: "conditioning",
  applies: ({ class: name, kappaExponent }) => !isRandomClass(name) && kappaExponent !== undefined,
  describe: (claim) => `steps needed = O(κ^${claim.kappaExponent}) on ${claim.class}${claim.tight ? ", tight" : ""}`,
  fit: (input) => fitKappaExponent(input, input.claim.kappaExponent as number),
});
