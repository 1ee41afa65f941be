import { DIRECTION_RULES, FULL_MEMORY, RESTART } from "../compare/solvers/directions.js";
import { follow, recordSteps, showsDirections } from "../compare/solvers/follow.js";
import { faultOfSearch } from "../compare/solvers/line-conditions.js";
import { judgeSimplex } from "../compare/solvers/simplex.js";
import { searches } from "../compare/solvers/traits.js";
import type { Hyper } from "../contract/hyper.js";
import { createRandom } from "../math/random.js";
import { drawLine } from "../scenarios/lines.js";
import { drawTowardsEnds } from "../scenarios/settings.js";
import { drawScenario, type Scenario } from "../scenarios/solver.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { settingsFor } from "../subjects/settings.js";

export interface Identity {
  like: string;
  details: string[];
}

/** Fewer steps than this, over all runs, could fit a formula by being its first step alone. */
const LEAST_EVIDENCE = 12;

/** The line search or solver that the code really is, whatever it says that it is like. */
export function identifySolver(subject: ResolvedSubject, seed: number): Identity | undefined {
  if (subject.lineSearch) return identifySearch(subject, seed);
  if (!subject.method && !subject.solve) return undefined;
  const random = createRandom(seed);
  const shape = { profile: "skewed", dimension: 7, kappa: 20 } as const;
  const drawn = [3, 8, 20, 50].map((curvature) => drawScenario(subject, random, { ...shape, curvature }));
  const hasSearch = searches(subject, drawn[0].hyper);
  const quadratics = drawn.map((scenario): Scenario => ({ ...scenario, profile: "quadratic" }));
  // On a quadratic, with exact searches, CG and BFGS are one method. The simplest that fits is named.
  for (const like of ["newton", "steepest-descent", "cg", "bfgs", "lbfgs"]) {
    const names = explain(subject, like, hasSearch || like === "newton" ? drawn : quadratics, hasSearch);
    if (!names || (like === "steepest-descent" && !hasSearch)) continue;
    const details = [
      `It is ${like}: each step is along ${DIRECTION_RULES[like].formula}.`,
      `It has ${hasSearch ? "a" : "no"} line search.`,
    ];
    if (like === "cg" && names.length === 1) details.push(`Its β is that of ${names[0]}.`);
    if (like === "lbfgs" && names.length === 1) details.push(`It has ${names[0]}.`);
    return { like, details };
  }
  if (recordSteps(subject, drawn[0]).visits.some(({ kind }) => kind === "gradient")) return undefined;
  const judgements = drawn.map((scenario) => judgeSimplex(subject, scenario));
  if (judgements.some(({ fault }) => fault) || judgements.every(({ evidence }) => evidence < LEAST_EVIDENCE))
    return undefined;
  return {
    like: "nelder-mead",
    details: ["It is nelder-mead: each step reflects, expands, contracts or shrinks its simplex."],
  };
}

/** The names of the options that fit every step, or nothing if some step fits none. */
function explain(subject: ResolvedSubject, like: string, scenarios: Scenario[], hasSearch: boolean) {
  const steps: string[][] = [];
  for (const scenario of scenarios) {
    const history = recordSteps(subject, scenario);
    if (!showsDirections(subject, like, history, hasSearch)) return undefined;
    const { moves, mismatch } = follow(DIRECTION_RULES[like], history, scenario);
    if (mismatch) return undefined;
    steps.push(...moves.map(({ names }) => names).filter((names) => names.some((name) => name !== RESTART)));
  }
  if (steps.length < (like === "newton" ? 2 * scenarios.length : LEAST_EVIDENCE)) return undefined;
  // Until a memory overflows, a step says nothing of its size.
  const [first = [], ...others] = steps.filter((names) => !names.includes(FULL_MEMORY));
  return [...new Set(first)].filter((name) => others.every((names) => names.includes(name)));
}

/** Code that ignores `hyper` most likely has these. */
const USUAL = { c1: 1e-4, c2: 0.9, factor: 0.5 };

const DECREASE = "φ(a) ≤ φ(0) + c₁aφ′(0)";
/** What was seen of the steps, which is less than the built-in of that name does. The most demanding come first. */
const KINDS = [
  { like: "exact", sentence: "Exact line search: a minimiser of φ." },
  // A weak search seldom overshoots far enough to show it.
  {
    like: "wolfe",
    supports: ["strongWolfe"],
    count: 630,
    sentence: `Strong Wolfe search: ${DECREASE}, and |φ′(a)| ≤ c₂|φ′(0)|.`,
  },
  { like: "wolfe", sentence: `Weak Wolfe search: ${DECREASE}, and φ′(a) ≥ c₂φ′(0).` },
  { like: "backtracking", sentence: `Backtracking: the first of 1, ρ, ρ², … with ${DECREASE}.` },
  { like: "armijo", sentence: `Armijo search: ${DECREASE}.` },
];

function identifySearch(subject: ResolvedSubject, seed: number): Identity | undefined {
  const random = createRandom(seed);
  const hyper = (): Hyper => drawTowardsEnds({ ...USUAL, ...settingsFor(subject, "smooth") }, {}, random);
  for (const { like, supports = [], count = 40, sentence } of KINDS) {
    const lines = Array.from({ length: count }, (_, index) => drawLine(random, index, hyper(), true, false));
    if (!lines.some((line) => faultOfSearch({ ...subject, supports }, like, line)))
      return { like, details: [sentence] };
  }
  return undefined;
}
