import * as z from "zod";
import { isRandomClass } from "../../contract/classes.js";
import type { Check } from "../check.js";
import { boundImplying } from "../sampling/implied-rate.js";
import { describeRate, rateCheckOf } from "../sampling/rate-check.js";
import { budgetFor } from "./effort.js";
import { fitExpectedFactor } from "./linear.js";
import { fitAtAllSizes } from "./poses.js";

const amount = z.number().min(1).max(1e12);

export const expectedRateCheck: Check = rateCheckOf({
  name: "expected-rate",
  applies: ({ class: name, rate }) => isRandomClass(name) && (typeof rate === "number" || rate === "linear"),
  describe: (claim) => describeRate(claim, claim.tight === true && claim.rate !== "linear"),
  spending: (_, effort) => ({ seed: effort.seed, budget: budgetFor(effort) }),
  spendingSchema: z.object({ seed: z.int(), budget: z.object({ steps: amount, limit: amount }) }),
  vouch(subject, claim, outcome) {
    const bounded = outcome.verdict === "refuted" || claim.tight ? undefined : boundImplying(subject, claim);
    if (!bounded) return undefined;
    const reason = `The bound ${bounded.bound} falls at this rate, so this holds if that does.`;
    return {
      ...outcome,
      verdict: "skipped",
      details: [reason, `The fit alone did not decide. ${outcome.details[1] ?? outcome.details[0]}`],
    };
  },
  fit(input) {
    const { rate, tight, kappaExponent } = input.claim;
    if (rate !== "linear") return fitAtAllSizes(input, rate as number);
    const result = fitExpectedFactor(input);
    if (tight || kappaExponent !== undefined)
      result.details.push("With random gradients, a linear rate's tight and kappaExponent are not tested.");
    return result;
  },
});
