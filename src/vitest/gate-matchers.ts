import { type GateOptions, gate } from "../run/gate.js";
import type { Target } from "../subjects/target.js";
import type { Context, MatcherResult } from "./awaited.js";
import { verdictMatcher } from "./check-matchers.js";

export interface GateMatchers {
  /** Every check holds, and nothing has changed since the baseline. */
  toPassGate(options?: GateOptions): Promise<void>;
}

export const gateMatchers = {
  toPassGate(this: Context, target: Target, options?: GateOptions): Promise<MatcherResult> {
    return verdictMatcher("toPassGate", this, target, () => gate(target, options));
  },
};
