import { once } from "node:events";
import { messageOf } from "../math/input-error.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { pickSubject } from "../subjects/target.js";
import type { Backend } from "./backends/backend.js";
import type { Dataset } from "./data/dataset.js";
import { type Lane, startWorker } from "./lanes.js";
import type { RuleOptions } from "./rules.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";
import { estimator } from "./time-left.js";
import { train } from "./train.js";
import { defaultWorkers } from "./worker-count.js";

export type SweepEvent =
  | { kind: "warning"; message: string }
  /** How many runs will train at once. */
  | { kind: "workers"; count: number }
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

const LEFT_OUT = "Going on without a worker that could not start.";

/** Trains the runs side by side, in this process and in workers. Which one trains a run does not change its result. */
export async function trainAll(specs: readonly RunSpec[], sweep: Sweep): Promise<RunResult[]> {
  const { rules, subjects, data, backend, onEvent } = sweep;
  sweep.signal?.throwIfAborted();
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(sweep.signal ? [sweep.signal] : [])]);
  // A subject that was given in code exists only in this process.
  const alone = typeof rules.optimizer === "object" || specs.length <= 1;
  const remote = subjects.some((subject) => subject.remote);
  const count = alone ? 1 : (sweep.workers ?? defaultWorkers(backend, specs[specs.length - 1].model, data, remote));
  const workers = specs.slice(1, count).map(() => startWorker(rules, backend.device, data));
  const ended = once(signal, "abort").then(() => Promise.all(workers.map((worker) => worker.end())));
  const here: Lane = (spec, checkpoint, listeners) =>
    train(spec, { subject: pickSubject(subjects, spec.optimizer), data, backend, checkpoint, signal, ...listeners });

  try {
    const lanes = [here];
    for (const started of await Promise.allSettled(workers.map(({ ready }) => ready))) {
      signal.throwIfAborted();
      if (started.status === "fulfilled") lanes.push(started.value);
      else onEvent({ kind: "warning", message: `${LEFT_OUT} ${messageOf(started.reason)}` });
    }
    onEvent({ kind: "workers", count: lanes.length });
    const results = await share(specs, lanes, sweep, (fault) => stop.abort(fault), signal);
    signal.throwIfAborted();
    return results;
  } finally {
    stop.abort();
    await ended;
  }
}

/** Each lane takes the next run. A fault goes to `fail`, which must abort the `signal` that stops the other lanes. */
async function share(
  specs: readonly RunSpec[],
  lanes: Lane[],
  { checkpoints, onEvent }: Sweep,
  fail: (fault: unknown) => void,
  signal: AbortSignal,
): Promise<RunResult[]> {
  const results: RunResult[] = [];
  const progress = estimator(specs, lanes.length);
  const waiting = specs.keys();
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
  await Promise.all(lanes.map((lane) => work(lane).catch(fail)));
  return results;
}
