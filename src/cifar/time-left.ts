import type { ModelName } from "./models.js";
import type { RunSpec } from "./run.js";

/** Model B does 4.2 times the arithmetic of Model A. */
const COST: Record<ModelName, number> = { a: 1, b: 4.2 };

export interface Estimator {
  /** Notes how far a run has come. */
  secondsLeft(run: number, epochs: number): number;
  finish(run: number): void;
}

/** Extrapolates from the work done since the start, which leaves out what was resumed or stopped early. */
export function estimator(specs: readonly Pick<RunSpec, "model" | "epochs">[], workers: number): Estimator {
  const start = performance.now();
  const reached = new Map<number, number>();
  let done = 0;
  return {
    secondsLeft(run, epochs) {
      done += COST[specs[run].model] * (epochs - (reached.get(run) ?? Math.ceil(epochs) - 1));
      reached.set(run, epochs);
      // Runs start in order, each on the worker that is free first.
      const loads = new Array<number>(workers).fill(0);
      for (const [other, spec] of specs.entries()) {
        loads[loads.indexOf(Math.min(...loads))] += COST[spec.model] * (spec.epochs - (reached.get(other) ?? 0));
      }
      return ((performance.now() - start) / 1e3 / done) * workers * Math.max(...loads);
    },
    finish: (run) => void reached.set(run, specs[run].epochs),
  };
}
