import { type GateOptions, gate } from "../run/gate.js";
import type { Target } from "../subjects/target.js";
import { awaited, type Context, type MatcherResult } from "./awaited.js";
import { verdictOf } from "./check-matchers.js";

export interface GateMatchers {
  /** Every check holds, and nothing has changed since the baseline. */
  toPassGate(options?: GateOptions): Promise<void>;
}

export const gateMatchers = {
  toPassGate(this: Context, target: Target, options?: GateOptions): Promise<MatcherResult> {
    return awaited("toPassGate", this, async () => verdictOf(this, target, await gate(target, options)));
  },
};
