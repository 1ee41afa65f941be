import { formatNumber } from "../math/format.js";
import { InputError } from "../math/input-error.js";
import { formatFinding } from "../report/terminal.js";
import { type WorstCaseOptions, worstCase } from "../run/worst-case.js";
import type { Target } from "../subjects/target.js";
import { CLOSED } from "../worst-case/bounds.js";
import { findingOf } from "../worst-case/finding.js";
import { awaited, type Context, type MatcherResult } from "./awaited.js";

export interface WorstCaseMatchers {
  /**
   * A verified proof puts the worst case at or under `limit`, to within 1e-6 of it. With `.not`, a real run passes
   * the limit. If neither is shown, as for code that can only be searched against, it fails either way.
   */
  toHaveWorstCaseAtMost(limit: number, options: WorstCaseOptions): Promise<void>;
}

export const worstCaseMatchers = {
  toHaveWorstCaseAtMost(
    this: Context,
    target: Target,
    limit: number,
    options: WorstCaseOptions,
  ): Promise<MatcherResult> {
    const { isNot } = this;
    return awaited("toHaveWorstCaseAtMost", this, async () => {
      if (!target || !Number.isFinite(limit)) {
        throw new InputError("Write: await expect(subject).toHaveWorstCaseAtMost(limit, { class, steps }).");
      }
      if (!Number.isFinite(options?.steps)) throw new InputError("toHaveWorstCaseAtMost needs a number of steps.");
      const worst = await worstCase(target, options);
      const allowed = limit * (1 + CLOSED);
      const exceeds = worst.status === "unbounded" || worst.lower > allowed;
      const expected = isNot ? "a run that passes" : "a proof that the worst case is at most";
      return {
        pass: isNot ? !exceeds : worst.upper <= allowed,
        message: () =>
          `Expected ${expected} ${formatNumber(limit, 10)}.\n\n${formatFinding(findingOf(worst), { verbose: true })}`,
      };
    });
  },
};
