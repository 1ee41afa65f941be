import { speaksOfHorizonOnly } from "../../contract/claim.js";
import { splitClass } from "../../contract/classes.js";
import type { Series } from "../../contract/plot.js";
import { parseFormula } from "../../math/formula.js";
import { buildProblem } from "../../problems/build.js";
import { FAMILIES, plainSpec } from "../../problems/spec.js";
import { sizesFor } from "../sampling/ranges.js";
import type { RateInput } from "../sampling/rate-check.js";
import { measuredRun } from "../sampling/trial.js";

/** The claim's bound at these steps, for a plot, with `gap0` at its largest. One run covers them all if `oneRun`. */
export function boundCurve(
  { subject, claim, positions }: RateInput,
  steps: number[],
  kappa: number,
  oneRun: boolean,
): Series[] {
  const { base } = splitClass(claim.class);
  const formula = claim.bound === undefined ? undefined : parseFormula(claim.bound);
  if (!formula || formula.symbols.has("previous") || (oneRun && speaksOfHorizonOnly(formula.text))) return [];
  const problem = buildProblem(plainSpec(claim.class, FAMILIES[base][0], sizesFor(subject, kappa)));
  const y = steps.map((t) => {
    const { scope } = measuredRun(subject, claim, problem, { positions, steps: oneRun ? (steps.at(-1) ?? t) : t });
    return formula.evaluate({ ...scope, t, ...(base === "smooth" && { gap0: 1 }) });
  });
  return [{ label: "bound", role: "bound", x: steps, y }];
}
