import type { Subject } from "../contract/subject.js";
import { blameSubject } from "../execute/blame.js";
import { InputError } from "../math/input-error.js";
import type { Backend } from "./backends/backend.js";
import type { DeviceRuns } from "./backends/webgpu/device-runs.js";
import type { Parts } from "./batches.js";
import { type Progress, writeCheckpoint } from "./checkpoint.js";
import type { Dataset } from "./data/dataset.js";
import type { Score } from "./network.js";
import {
  bestEpoch,
  cannotResume,
  epochOf,
  firstProgress,
  goesOn,
  rateAfter,
  resultOf,
  seedAfter,
  stopwatch,
} from "./progress.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";

export interface Job {
  spec: RunSpec;
  subject: Subject;
  /** A file that is written after each epoch, and resumed from if it is there. */
  checkpoint?: string;
}

/** What a batch of runs trains with. Each callback is given the position of its job. */
export interface JointTraining {
  data: Dataset;
  backend: Backend;
  /** The most runs to train at once. The default is as many as fit. */
  workers?: number;
  /** Hears how many runs are about to train at once. */
  onStart?(count: number): void;
  /** This is called several times a second, with the epochs done so far as a fraction. */
  onBatch?(job: number, epochs: number): void;
  /** This is called once the epoch's checkpoint is written. */
  onEpoch?(job: number, history: readonly Epoch[]): void;
  onResult?(job: number, result: RunResult): void;
  /**
   * Hears of a job whose checkpoint cannot be resumed, or whose rule throws. That job then ends with no result, and the
   * others go on. Without this callback, the fault ends all the training.
   */
  onFault?(job: number, fault: InputError): void;
  signal?: AbortSignal;
}

export interface Waiting extends Job {
  position: number;
  /** What its checkpoint holds, which is kept only until the device has it. */
  saved?: Progress;
}

export interface Running extends Waiting {
  /** The run's number on the device. */
  run: number;
  parts: Parts;
  history: Epoch[];
}

/** Reports the fault of one job. It throws the error if that is no fault of the job's, or if nobody listens. */
export function leaveOut({ position }: Waiting, error: unknown, { onFault }: JointTraining): void {
  if (!onFault || !(error instanceof InputError)) throw error;
  onFault(position, error);
}

/** Sends a job's weights and state to the device. A job whose rule refuses its saved state is left out. */
export async function loadRun(
  device: DeviceRuns,
  run: number,
  job: Waiting,
  parts: Parts,
  training: JointTraining,
): Promise<Running | undefined> {
  const { saved } = job;
  job.saved = undefined;
  try {
    if (saved) device.loadRule(run, saved.rule);
  } catch (error) {
    leaveOut(job, cannotResume(blameSubject(job.subject, error, "in load"), job.checkpoint), training);
    return undefined;
  }
  const progress = saved ?? firstProgress(job.spec);
  await device.load(run, parts, progress);
  return { ...job, run, parts, history: progress.history };
}

/** Trains runs that are on the device. Each has its own rate and ending, and is in no dispatch once it has ended. */
export async function trainBatch(device: DeviceRuns, runs: readonly Running[], training: JointTraining): Promise<void> {
  const { backend, signal } = training;
  // An epoch's checkpoints are written, one by one, while the device is busy with the next.
  let written = Promise.resolve();
  const inTurn = (write: () => Promise<void>): void => {
    written = written.then(write);
    written.catch(() => {}); // It is awaited below.
  };
  const end = ({ spec, parts, history, checkpoint, position }: Running, test?: Score): void =>
    inTurn(async () => {
      const result = resultOf(spec, backend.device, parts, history, test);
      if (checkpoint) await writeCheckpoint(checkpoint, { result });
      training.onResult?.(position, result);
    });
  const record = ({ run, history, checkpoint, position }: Running, epoch: Epoch): void => {
    history.push(epoch);
    if (bestEpoch(history) === history.length) device.keepBest(run);
    const state = checkpoint ? device.save(run) : undefined;
    state?.catch(() => {});
    inTurn(async () => {
      if (checkpoint && state) await writeCheckpoint(checkpoint, { progress: { history, ...(await state) } });
      training.onEpoch?.(position, history);
    });
  };
  const testFinished = async (all: readonly Running[]): Promise<Running[]> => {
    const finished = all.filter(({ spec, history }) => !goesOn(spec, history));
    const numbers = finished.map(({ run }) => run);
    const scores = finished.length > 0 ? await device.test(numbers, () => signal?.throwIfAborted()) : [];
    for (const [k, score] of scores.entries()) end(finished[k], score);
    return all.filter((one) => !finished.includes(one));
  };
  const trainEpoch = async (going: readonly Running[]): Promise<Running[]> => {
    const elapsed = stopwatch(going.length);
    const starts = going.map(({ run, spec, history }) => ({
      run,
      learningRate: rateAfter(spec, history),
      seed: seedAfter(spec, history),
    }));
    const scores = await device.epoch(starts, (share) => {
      for (const { position, history } of going) training.onBatch?.(position, history.length + share);
      signal?.throwIfAborted();
    });
    await written;
    const times = elapsed();
    return going.filter((one, k) => {
      const outcome = scores[k];
      if ("thrown" in outcome) {
        leaveOut(one, blameSubject(one.subject, outcome.thrown, "in step"), training);
        return false;
      }
      const epoch = epochOf(starts[k].learningRate, outcome, times);
      if (epoch) record(one, epoch);
      else end(one);
      return epoch !== undefined;
    });
  };

  try {
    let going = await testFinished(runs);
    while (going.length > 0) going = await testFinished(await trainEpoch(going));
  } finally {
    await written;
  }
}
