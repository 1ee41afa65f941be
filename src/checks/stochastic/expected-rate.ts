import * as z from "zod";
import { isRandomClass } from "../../contract/classes.js";
import type { Check } from "../check.js";
import { describeRate, rateCheckOf } from "../sampling/rate-check.js";
import { budgetFor } from "./effort.js";
import { fitExpectedExponent } from "./exponent.js";
import { fitExpectedFactor } from "./linear.js";

const amount = z.number().min(1).max(1e12);

export const expectedRateCheck: Check = rateCheckOf({
  name: "expected-rate",
  applies: ({ class: name, rate }) => isRandomClass(name) && (typeof rate === "number" || rate === "linear"),
  describe: (claim) => describeRate(claim, claim.tight === true && claim.rate !== "linear"),
  spending: (_, effort) => ({ seed: effort.seed, budget: budgetFor(effort) }),
  spendingSchema: z.object({ seed: z.int(), budget: z.object({ steps: amount, limit: amount }) }),
  fit(input) {
    const { rate, tight, kappaExponent } = input.claim;
    if (rate !== "linear") return fitExpectedExponent(input, rate as number);
    const result = fitExpectedFactor(input);
    if (tight || kappaExponent !== undefined)
      result.details.push("With random gradients, a linear rate's tight and kappaExponent are not tested.");
    return result;
  },
});
