import { once } from "node:events";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { pickSubject } from "../subjects/target.js";
import type { Backend } from "./backends/backend.js";
import type { Dataset } from "./data/dataset.js";
import { type Lane, startWorker } from "./lanes.js";
import type { ModelName } from "./models.js";
import type { RuleOptions } from "./rules.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";
import { train } from "./train.js";
import { defaultWorkers } from "./worker-count.js";

export type SweepEvent =
  | { kind: "warning"; message: string }
  /** `secondsLeft` is for the whole experiment, if no run stops early. */
  | { kind: "batch"; run: number; epochs: number; secondsLeft: number }
  | { kind: "epoch"; run: number; history: readonly Epoch[] }
  | { kind: "run"; run: number; result: RunResult };

export interface Sweep {
  /** How a worker loads the `subjects` for itself. */
  rules: RuleOptions;
  subjects: readonly ResolvedSubject[];
  data: Dataset;
  backend: Backend;
  /** A file for each run. */
  checkpoints: readonly string[];
  workers?: number;
  onEvent(event: SweepEvent): void;
  signal?: AbortSignal;
}

/** Model B does 4.2 times the arithmetic of Model A. */
const COST: Record<ModelName, number> = { a: 1, b: 4.2 };

/** Trains the runs side by side, in this process and in workers. Which one trains a run does not change its result. */
export async function trainAll(specs: readonly RunSpec[], sweep: Sweep): Promise<RunResult[]> {
  const { rules, subjects, data, backend, checkpoints, onEvent } = sweep;
  sweep.signal?.throwIfAborted();
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(sweep.signal ? [sweep.signal] : [])]);
  // A subject that was given in code exists only in this process.
  const alone = typeof rules.optimizer === "object" || specs.length <= 1;
  const count = alone ? 1 : (sweep.workers ?? defaultWorkers(backend, specs[specs.length - 1].model, data));
  const workers = specs.slice(1, count).map(() => startWorker(rules, backend.device, data));
  const ended = once(signal, "abort").then(() => Promise.all(workers.map((worker) => worker.end())));
  await Promise.all(workers.map(({ fed }) => fed));
  const here: Lane = (spec, checkpoint, listeners) =>
    train(spec, { subject: pickSubject(subjects, spec.optimizer), data, backend, checkpoint, signal, ...listeners });

  const results: RunResult[] = [];
  const progress = estimator(specs);
  const waiting = specs.keys(); // Shared: each lane takes the next run.
  const work = async (lane: Lane): Promise<void> => {
    for (const run of waiting) {
      results[run] = await lane(specs[run], checkpoints[run], {
        onBatch: (epochs) => onEvent({ kind: "batch", run, epochs, secondsLeft: progress.secondsLeft(run, epochs) }),
        onEpoch: (history) => onEvent({ kind: "epoch", run, history }),
        warn: (message) => onEvent({ kind: "warning", message }),
      });
      progress.finish(run);
      onEvent({ kind: "run", run, result: results[run] });
      signal.throwIfAborted();
    }
  };
  // The first fault stops the other lanes, and is the one that is thrown.
  await Promise.all([here, ...workers.map(({ lane }) => lane)].map((lane) => work(lane).catch((e) => stop.abort(e))));
  const fault = signal.aborted && { reason: signal.reason };
  stop.abort();
  await ended;
  if (fault) throw fault.reason;
  return results;
}

/** Extrapolates from the work done since the start, which leaves out what was resumed or stopped early. */
function estimator(specs: readonly RunSpec[]) {
  const start = performance.now();
  const reached = new Map<number, number>();
  let [done, left] = [0, specs.reduce((total, { model, epochs }) => total + COST[model] * epochs, 0)];
  const advance = (run: number, epochs: number): void => {
    left -= COST[specs[run].model] * (epochs - (reached.get(run) ?? 0));
    reached.set(run, epochs);
  };
  return {
    secondsLeft(run: number, epochs: number): number {
      done += COST[specs[run].model] * (epochs - (reached.get(run) ?? Math.ceil(epochs) - 1));
      advance(run, epochs);
      return ((performance.now() - start) / 1e3 / done) * Math.max(0, left);
    },
    finish: (run: number): void => advance(run, specs[run].epochs),
  };
}
