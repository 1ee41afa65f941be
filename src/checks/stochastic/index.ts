import type { Check } from "../check.js";
import { expectationCheck } from "./expectation.js";
import { expectedRateCheck } from "./expected-rate.js";

/** The checks of claims on the `stochastic-` and `finite-sum-` classes. */
export const STOCHASTIC_CHECKS: readonly Check[] = [expectationCheck, expectedRateCheck];
