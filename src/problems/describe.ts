import { formulaScope } from "../contract/classes.js";
import { formatNumber, formatVector } from "../math/format.js";
import { DEFAULT_LEVELS } from "./families/smooth.js";
import type { Problem } from "./problem.js";
import type { GeneratedSpec, TermFamily, TermSpec } from "./spec.js";

const NAMES: Record<TermFamily, string> = {
  quadratic: "quadratic",
  huber: "Huber function",
  "piecewise-quadratic": "piecewise quadratic",
  logistic: "logistic loss",
  "log-sum-exp": "log-sum-exp",
  norm: "Euclidean norm",
  absolute: "sum of absolute values",
  "max-affine": "maximum of affine functions",
  cosine: "cosine",
  well: "non-convex well",
};

export function describeConstants({ constants }: Pick<Problem, "constants">): string {
  const { kappa: _, ...scope } = formulaScope(constants);
  return Object.entries(scope)
    .map(([symbol, value]) => `${symbol} = ${formatNumber(value)}`)
    .join(", ");
}

function describeTerm(term: TermSpec, spec: GeneratedSpec, { constants }: Problem): string {
  const { family, strength, spread, width, levels = DEFAULT_LEVELS } = term;
  const { L, mu = 0 } = constants;
  const share = strength / spec.terms.length;
  const top = L === undefined ? spec.scale * share : mu + (L - mu) * share;
  const bottom = mu > 0 && L !== undefined ? mu : top / spread;
  const range = spec.dimension > 1 && bottom < top ? `s from ${formatNumber(bottom)} to` : "";
  const parts = [NAMES[family], `${L === undefined ? "slope" : "curvature"}${range} ${formatNumber(top)}`];
  if (!["quadratic", "norm", "absolute"].includes(family)) parts.push(`width ${formatNumber(width * spec.radius)}`);
  if (family === "piecewise-quadratic") parts.push(`pieces ${formatVector(levels, 2)}`);
  return parts.join(", ");
}

export function describeGenerated(spec: GeneratedSpec, problem: Problem): string {
  const terms = spec.terms.map((term) => describeTerm(term, spec, problem)).join(", plus ");
  const parts = [`${spec.dimension}-dimensional ${spec.rotated && spec.dimension > 1 ? "rotated " : ""}${terms}`];
  if (spec.regularizer) {
    const { kind } = spec.regularizer;
    const slope = `‖∇f(x*)‖ ≤ ${formatNumber((problem.slope ?? 0) / 2)}`;
    parts.push(kind === "lasso" ? `with a lasso penalty and ${slope}` : `on a ${kind} with ${slope}`);
  }
  parts.push(describeConstants(problem), `x₀ = ${formatVector(problem.x0)}`);
  if (spec.shift > 0) parts.push(`x* = ${formatVector(problem.minimizer)}`);
  if (spec.offset !== 0) parts.push(`f* = ${formatNumber(problem.value(problem.minimizer))}`);
  return parts.join(", ");
}
