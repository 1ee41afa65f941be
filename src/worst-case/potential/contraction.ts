import { maximize } from "../banded/maximize.js";
import { BandedProgram, CONSTANT } from "../banded/program.js";
import { Unprovable } from "../unprovable.js";
import { addTerms, constrain, rounded, UNIT_SIZES } from "./constrain.js";
import { contractionLink } from "./links.js";
import { verifyLink } from "./verify.js";
import type { Layout } from "./window.js";

/** For one step: the metric after it is at most `factor` times the metric before, from any point and any state. */
export interface Contraction {
  factor: number;
  multipliers: number[];
}

/** Each factor is found to about this, which leaves room inside the 1e-6 that a claim on one step is allowed. */
const FACTOR_ACCURACY = 1e-7;

/** The lowest factor at each step of the system, not yet verified. The steps share nothing, so each is solved alone. */
export function findContractions(layout: Layout): Contraction[] | undefined {
  const contractions: Contraction[] = [];
  const { mu, metric } = layout.question;
  // A gradient of length 1 may lie 1/μ from the minimiser.
  const sizes = mu > 0 && metric === "gradient-squared" ? { position: mu ** -2, value: 1 / mu, pool: 1 } : UNIT_SIZES;
  for (const t of layout.system.keys()) {
    const banded = new BandedProgram();
    const link = rounded(contractionLink(layout, t));
    const factor = banded.newVariable(-1);
    const { constraint, multipliers } = constrain(banded, link, sizes);
    addTerms(constraint, link.before, [factor], 1);
    addTerms(constraint, link.after, [CONSTANT], -1);
    banded.require(constraint);
    const y = maximize(banded, { accuracy: FACTOR_ACCURACY });
    if (!y) return undefined;
    contractions.push({ factor: y[factor], multipliers: multipliers.map((index) => y[index]) });
  }
  return contractions;
}

/** Throws `Unprovable` unless each step has its factor. */
export function verifyContractions(layout: Layout, contractions: readonly Contraction[]): void {
  if (contractions.length !== layout.system.length) throw new Unprovable("it needs one factor for each step");
  for (const [t, { factor, multipliers }] of contractions.entries()) {
    const where = `at step ${t + 1}`;
    if (verifyLink(contractionLink(layout, t), [factor], [1], multipliers, where) > 0) {
      throw new Unprovable(`${where}, the metric may rise by a constant`);
    }
  }
}
