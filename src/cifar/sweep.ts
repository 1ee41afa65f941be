import { resolve } from "node:path";
import { InputError } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { createExecutor, type Executor, runsInWorkers, type Setup } from "../run/executor/executor.js";
import type { Target, TargetOptions } from "../subjects/target.js";
import type { Backend } from "./backends/backend.js";
import type { Dataset } from "./data/dataset.js";
import { cacheFolder } from "./data/download.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";
import { type TrainingEvent, type TrainingInit, type TrainingMethods, trainingService } from "./service.js";
import { estimator } from "./time-left.js";
import { defaultWorkers } from "./worker-count.js";

export interface RuleOptions extends TargetOptions {
  /** The default is the eight optimizers of the experiment. */
  optimizer?: Target;
  /** One of the target's subjects. The default is each that is an update rule. */
  subject?: string;
}

export type SweepEvent =
  | { kind: "warning"; message: string }
  /** How many runs will train at once. */
  | { kind: "workers"; count: number }
  /** `secondsLeft` is for the whole experiment, if no run stops early. */
  | { kind: "batch"; run: number; epochs: number; secondsLeft: number }
  | { kind: "epoch"; run: number; history: readonly Epoch[] }
  | { kind: "run"; run: number; result: RunResult };

export interface Sweep extends RuleOptions {
  /** Whether an optimizer runs as a program. */
  remote: boolean;
  data: Dataset;
  backend: Backend;
  /** A file for each run. */
  checkpoints: readonly string[];
  workers?: number;
  onEvent(event: SweepEvent): void;
  signal?: AbortSignal;
}

/** An executor for the optimizers that are to be trained. Without `resources` it can only plan. */
export function trainingExecutor(
  { optimizer, subject, python, timeout }: RuleOptions,
  setup: Setup,
  resources?: TrainingInit["resources"],
): Executor<TrainingMethods> {
  // The Python client signs what it saves. With a key that outlives it, a later run can load that.
  if (optimizer) process.env.RATECHECK_STATE_KEY_FILE = resolve(cacheFolder(), "state-key");
  const init = { standard: optimizer === undefined, subject, resources };
  return createExecutor(trainingService, optimizer ?? OPTIMIZERS, init, { python, timeout, ...setup });
}

interface Trained {
  /** The runs of the optimizers that had no fault. */
  runs: RunResult[];
  /** What went wrong with each of the others, by its name. */
  faults: Map<string, InputError>;
}

/** Trains the runs side by side. Which worker trains a run does not change its result. */
export async function trainAll(specs: readonly RunSpec[], sweep: Sweep): Promise<Trained> {
  const { optimizer = OPTIMIZERS, data, backend, remote, checkpoints, onEvent, signal } = sweep;
  const faults: Trained["faults"] = new Map();
  if (specs.length === 0) return { runs: [], faults };
  const alone = specs.length === 1 || !runsInWorkers(optimizer, {});
  const most = alone ? 1 : (sweep.workers ?? defaultWorkers(backend, specs[specs.length - 1].model, data, remote));
  const setup: Setup = {
    workers: Math.min(most, specs.length),
    // Training waits for the event loop after each batch, so it can be interrupted in this process too.
    brief: true,
    signal,
    input: [data.train.pixels, data.test.pixels],
    onLeftOut: (why) => onEvent({ kind: "warning", message: `Going on without a worker that could not start. ${why}` }),
  };
  const resources: TrainingInit["resources"] = runsInWorkers(optimizer, setup)
    ? { device: backend.device, label: data.label, labels: [data.train.labels, data.test.labels] }
    : { data, backend, signal };
  const executor = trainingExecutor(sweep, setup, resources);
  try {
    const count = await executor.size();
    onEvent({ kind: "workers", count });
    const progress = estimator(specs, count);
    const results: RunResult[] = [];
    await executor.forEach(specs, async (spec, worker, run) => {
      const relay = (event: TrainingEvent): void => {
        if (event.kind === "batch") onEvent({ ...event, run, secondsLeft: progress.secondsLeft(run, event.epochs) });
        else onEvent(event.kind === "epoch" ? { ...event, run } : event);
      };
      const job = { spec, checkpoint: checkpoints[run] };
      const subject = spec.optimizer;
      try {
        if (!faults.has(subject)) results[run] = await worker.call("train", job, { subject, onEvent: relay });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        faults.set(subject, error);
        if (specs.every((other) => faults.has(other.optimizer))) throw error;
        onEvent({ kind: "warning", message: `Going on without ${subject}. ${error.message}` });
      }
      progress.finish(run);
      if (results[run]) onEvent({ kind: "run", run, result: results[run] });
    });
    return { runs: results.filter((result) => !faults.has(result.optimizer)), faults };
  } finally {
    await executor.close();
  }
}
