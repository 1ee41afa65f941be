import type { Precision } from "../../contract/subject.js";
import { agreesWithRow } from "../../math/rows.js";
import { MAX_STATE, rowsOfStep, type Step, type System } from "./system.js";

/** A system whose last step is repeated until it has this many. */
export function repeated(system: System, steps: number): System {
  return Array.from({ length: steps }, (_, t) => system[Math.min(t, system.length - 1)]);
}

/** Weights that differ by less than this share of their row are the same weight, read twice. */
const SAME_WEIGHT: Record<Precision, number> = { float64: 1e-11, float32: 1e-4, bfloat16: 0, float16: 0 };
/** A method may take this many steps to fill its state before it repeats itself. */
const LONGEST_START = 3;

function sameStep(a: Step, b: Step, tolerance: number): boolean {
  const [ours, theirs] = [a, b].map(rowsOfStep);
  return (
    a.calls.length === b.calls.length &&
    ours.length === theirs.length &&
    ours.every((row, i) => agreesWithRow(theirs[i], row, tolerance))
  );
}

/** The first steps of a system that does not vary with t, up to and including the step that it then repeats. */
export function settled(system: System, precision: Precision): System | undefined {
  // Near the end of a run, some of the state no longer shows in any point.
  const shown = system.slice(0, -MAX_STATE - 1);
  const steady = shown.at(-1);
  if (!steady || shown.length <= 2 * LONGEST_START) return undefined;
  const start = shown.findLastIndex((step) => !sameStep(steady, step, SAME_WEIGHT[precision])) + 1;
  return start <= LONGEST_START ? [...system.slice(0, start), steady] : undefined;
}
