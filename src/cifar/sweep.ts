import { resolve } from "node:path";
import { InputError } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { createExecutor, type Executor, runsInWorkers, type Setup } from "../run/executor/executor.js";
import type { Target, TargetOptions } from "../subjects/target.js";
import type { Backend } from "./backends/backend.js";
import type { Dataset } from "./data/dataset.js";
import { cacheFolder } from "./data/download.js";
import type { RunResult, RunSpec } from "./run.js";
import {
  type RuleKinds,
  type TrainingEvent,
  type TrainingInit,
  type TrainingJob,
  type TrainingMethods,
  trainingService,
} from "./service.js";
import { estimator } from "./time-left.js";
import { defaultWorkers } from "./worker-count.js";

export interface RuleOptions extends TargetOptions {
  /** The default is the eight optimizers of the experiment. */
  optimizer?: Target;
  /** The name of one of the target's subjects. By default, each subject that is an update rule is trained. */
  subject?: string;
}

export type SweepEvent =
  | Exclude<TrainingEvent, { kind: "batch" | "fault" }>
  /** `secondsLeft` is for the whole experiment, if no run stops early. */
  | { kind: "batch"; run: number; epochs: number; secondsLeft: number };

export interface Sweep extends RuleOptions, RuleKinds {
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

/** Trains the runs side by side. Neither the worker that trains a run nor the runs beside it change its result. */
export async function trainAll(specs: readonly RunSpec[], sweep: Sweep): Promise<Trained> {
  const jobs = specs.map((spec, run) => ({ run, spec, checkpoint: sweep.checkpoints[run] }));
  const results: RunResult[] = [];
  const faults: Trained["faults"] = new Map();
  const leaveOut = (subject: string, fault: InputError): void => {
    if (faults.has(subject)) return;
    faults.set(subject, fault);
    if (specs.every(({ optimizer }) => faults.has(optimizer))) throw fault;
    sweep.onEvent({ kind: "warning", message: `Going on without ${subject}. ${fault.message}` });
  };
  const trained = (): Trained => ({ runs: results.filter(({ optimizer }) => !faults.has(optimizer)), faults });
  const relayFor = (own: readonly TrainingJob[], workers: number): Relay => {
    const progress = estimator(
      own.map(({ spec }) => spec),
      workers,
    );
    const placeOf = (run: number): number => own.findIndex((job) => job.run === run);
    const finish = (run: number): void => progress.finish(placeOf(run));
    const onEvent = (event: TrainingEvent): void => {
      if (event.kind === "run") results[event.run] = event.result;
      if (event.kind === "run" || event.kind === "fault") finish(event.run);
      if (event.kind === "fault") leaveOut(specs[event.run].optimizer, new InputError(event.message));
      else if (event.kind !== "batch") sweep.onEvent(event);
      else sweep.onEvent({ ...event, secondsLeft: progress.secondsLeft(placeOf(event.run), event.epochs) });
    };
    return { onEvent, finish };
  };

  if (jobs.length > 0 && sweep.equations && sweep.backend.dawn) {
    // Runs that share a device take as long as they would one after another.
    const { onEvent } = relayFor(jobs, 1);
    const executor = startWorkers(sweep, 1);
    await executor.call("trainOnDevice", { jobs, workers: sweep.workers }, { onEvent }).finally(executor.close);
  }

  const left = jobs.filter(({ run, spec }) => !results[run] && !faults.has(spec.optimizer));
  if (left.length === 0) return trained();
  const executor = startWorkers(sweep, workersFor(left, sweep));
  try {
    const count = await executor.size();
    const { onEvent, finish } = relayFor(left, count);
    onEvent({ kind: "workers", count });
    await executor.forEach(left, async (job, worker) => {
      const subject = job.spec.optimizer;
      let result: Awaited<ReturnType<TrainingMethods["trainOnHost"]>> | undefined;
      try {
        if (!faults.has(subject)) result = await worker.call("trainOnHost", job, { subject, onEvent });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        leaveOut(subject, error);
      }
      if (result && "deviceFault" in result) throw new InputError(result.deviceFault);
      if (result) onEvent({ kind: "run", run: job.run, result });
      else finish(job.run);
    });
    return trained();
  } finally {
    await executor.close();
  }
}

/** Passes workers' events on, with the time left. */
interface Relay {
  onEvent(event: TrainingEvent): void;
  /** Notes that a run will take no more time. */
  finish(run: number): void;
}

function workersFor(jobs: readonly TrainingJob[], sweep: Sweep): number {
  const { optimizer = OPTIMIZERS, backend, data, remote } = sweep;
  if (jobs.length === 1 || !runsInWorkers(optimizer, {})) return 1;
  return Math.min(
    jobs.length,
    sweep.workers ?? defaultWorkers(backend, jobs[jobs.length - 1].spec.model, data, remote),
  );
}

function startWorkers(sweep: Sweep, workers: number): Executor<TrainingMethods> {
  const { optimizer = OPTIMIZERS, data, backend, onEvent, signal } = sweep;
  const setup: Setup = {
    workers,
    // Training often waits for the event loop, so it can be interrupted in this process too.
    brief: true,
    signal,
    input: [data.train.pixels, data.test.pixels],
    onLeftOut: (why) => onEvent({ kind: "warning", message: `Going on without a worker that could not start. ${why}` }),
  };
  const resources: TrainingInit["resources"] = runsInWorkers(optimizer, setup)
    ? { device: backend.device, label: data.label, labels: [data.train.labels, data.test.labels] }
    : { data, backend, signal };
  return trainingExecutor(sweep, setup, resources);
}
