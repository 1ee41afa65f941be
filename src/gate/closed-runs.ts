import { tryRunning } from "../execute/blame.js";
import type { Run } from "../execute/drive.js";
import { execute } from "../execute/execute.js";
import type { Trace } from "../execute/plan.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { asOptimizer, type BenchmarkSpec, benchmarkProblem } from "./benchmark-problem.js";
import { choicesOf, leftToDefaults, OWN_DEFAULTS, type RecordedRun, startingFrom } from "./recorded-run.js";

// Runs on real functions, for code that asks for its own gradients.

/** Closed loops magnify rounding, so most of these are short. */
const SHORT = 8;

const STEEP: BenchmarkSpec = { index: 13, steps: SHORT, scale: 40 };
const BENCHMARKS: Record<string, BenchmarkSpec> = {
  "a Huber function": { index: 1, steps: SHORT },
  "a logistic loss": { index: 3, steps: SHORT },
  "a log-sum-exp": { index: 4, steps: SHORT },
  "a steep function": STEEP,
  "a shallow function": { index: 14, steps: SHORT, scale: 0.003 },
  "a function with ripples": { index: 5, steps: 14, class: "smooth", family: "cosine", scale: 7 },
  "a function with wells": { index: 6, steps: 14, class: "smooth", family: "well", scale: 7 },
  "wells of very different depths": { index: 7, steps: 14, class: "smooth", family: "well", kappa: 1e5 },
  "a constraint": { index: 2, steps: SHORT, class: "constrained-smooth-strongly-convex" },
  "a non-smooth term": { index: 2, steps: SHORT, class: "composite-smooth-strongly-convex" },
  "an ill-conditioned function": { index: 0, steps: 300, kappa: 1e4 },
};
/** Code may size its first step, or its first simplex, by the start. */
const FAR_OUT: BenchmarkSpec = { index: 1, steps: SHORT, shift: 300 };
/** Here every direction is along the last, so denominators vanish and safeguards take over. */
const ON_A_LINE: BenchmarkSpec = { index: 6, steps: SHORT, class: "smooth", family: "well", scale: 7, dimension: 1 };
const TO_THE_END: BenchmarkSpec = { index: 4, steps: 2000, kappa: 10 };

function iterates(subject: ResolvedSubject, run: Run): Trace {
  return execute(asOptimizer(subject), run);
}

/** Where a `solve` stops, and whether it says that it has converged. */
function answer(subject: ResolvedSubject, run: Run): Trace {
  const { rows, converged } = execute(subject, run);
  const x = rows.at(-1) ?? [];
  return { start: Float64Array.of(...run.x0, 0), rows: [Float64Array.of(...x, Number(converged ?? -1))] };
}

function closedRun(subject: ResolvedSubject, label: string, spec: BenchmarkSpec, trace = iterates): RecordedRun {
  const plan = startingFrom(label, benchmarkProblem(subject, spec).run.x0, trace === answer ? 1 : spec.steps);
  // Each play builds its own oracle, whose random numbers start afresh.
  return {
    plan,
    traceOf: ({ x0 }) => tryRunning(() => trace(subject, { ...benchmarkProblem(subject, spec).run, x0 })),
  };
}

export function closedRuns(subject: ResolvedSubject): RecordedRun[] {
  const withDefaults: typeof iterates = (_, run) =>
    iterates(subject, { ...run, hyper: leftToDefaults(subject, run.hyper) });
  return [
    ...Object.entries(BENCHMARKS).map(([label, spec]) => closedRun(subject, label, spec)),
    { ...closedRun(subject, "a start far from the origin", FAR_OUT), condition: FAR_OUT.shift, added: true },
    ...[{ label: "usual settings", fixed: {} }, ...choicesOf(subject)].map(({ label, fixed }) => ({
      ...closedRun(subject, `one dimension and ${label}`, { ...ON_A_LINE, fixed }),
      added: true,
    })),
    ...choicesOf(subject).map(({ label, fixed }) => closedRun(subject, label, { ...STEEP, fixed })),
    ...(subject.solve ? [closedRun(subject, "a run to its end", TO_THE_END, answer)] : []),
    ...(subject.cannotRefuse
      ? []
      : [{ ...closedRun(subject, OWN_DEFAULTS, { ...STEEP, steps: 30 }, withDefaults), optional: true }]),
  ];
}
