import { boundCheck } from "./bound/index.js";
import type { Check } from "./check.js";
import { CONFORMANCE_CHECKS } from "./conformance/index.js";
import { CONTRACT_CHECKS } from "./contract/index.js";
import { lowerBoundCheck } from "./lower-bound.js";
import { alsoOnMatrices } from "./matrices.js";
import { PHENOMENON_CHECKS } from "./phenomena/index.js";
import { conditioningCheck, rateCheck } from "./rate/index.js";
import { SOLVER_CHECKS } from "./solvers/index.js";
import { orderCheck } from "./solvers/order.js";
import { expectationCheck } from "./stochastic/expectation.js";
import { expectedRateCheck } from "./stochastic/expected-rate.js";
import { sumBoundCheck } from "./sums/bound.js";
import { SUM_CONFORMANCE_CHECKS } from "./sums/conformance.js";
import { withExactExpectations } from "./sums/expectation.js";
import { sumRateCheck } from "./sums/rate.js";
import { orOnSums, withSums } from "./sums/with-sums.js";
import { trapCheck } from "./trap.js";

/** The checks that test a subject's claims, and nothing else. */
export const CLAIM_CHECKS: readonly Check[] = [
  withSums(alsoOnMatrices(boundCheck), sumBoundCheck),
  withSums(alsoOnMatrices(rateCheck), sumRateCheck),
  alsoOnMatrices(conditioningCheck),
  orderCheck,
  lowerBoundCheck,
  withExactExpectations(alsoOnMatrices(expectationCheck)),
  alsoOnMatrices(expectedRateCheck),
];

export const CHECKS: readonly Check[] = [
  ...CLAIM_CHECKS,
  ...[...CONFORMANCE_CHECKS, ...CONTRACT_CHECKS, ...SOLVER_CHECKS, ...PHENOMENON_CHECKS].map((plain) =>
    orOnSums(plain, SUM_CONFORMANCE_CHECKS),
  ),
  trapCheck(CLAIM_CHECKS),
];
