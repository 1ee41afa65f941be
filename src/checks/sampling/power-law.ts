import type { Series } from "../../contract/plot.js";
import { formatSlope } from "../../math/format.js";
import { regress } from "../../math/regression.js";

export interface PowerLaw {
  estimate: number;
  /** The standard error of the exponent, from the residuals. */
  error: number;
  line: Series;
}

/** Fits y = c·x^p by least squares on the logarithms. The line's label shows p to this many digits. */
export function fitPowerLaw(x: number[], y: number[], digits: number): PowerLaw {
  const { coefficients, standardErrors } = regress([x.map(() => 1), x.map(Math.log)], y.map(Math.log));
  const [intercept, estimate] = coefficients;
  const fitted = x.map((value) => Math.exp(intercept) * value ** estimate);
  const label = `fitted slope ${formatSlope(estimate, digits)}`;
  return { estimate, error: standardErrors[1], line: { label, role: "fit", x, y: fitted } };
}
