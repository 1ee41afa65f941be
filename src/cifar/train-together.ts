import { definitionOf } from "../algorithms/shared/definition.js";
import { deviceBytes, whyNotOnDevice } from "../algorithms/shared/device-rules.js";
import { isRule } from "../algorithms/shared/rule.js";
import type { Subject } from "../contract/subject.js";
import { InputError } from "../math/input-error.js";
import type { Backend } from "./backends/backend.js";
import { type Dawn, deviceError } from "./backends/webgpu/dawn.js";
import { DeviceRuns } from "./backends/webgpu/device-runs.js";
import { WORD } from "./backends/webgpu/shader.js";
import { planTraining, type TrainingPlan } from "./backends/webgpu/training-plan.js";
import { allocate, demandOf } from "./backends/webgpu/workspace.js";
import type { Parts } from "./batches.js";
import { type Checkpoint, readCheckpoint } from "./checkpoint.js";
import { MODELS } from "./models.js";
import { partsOf } from "./progress.js";
import type { RunResult, RunSpec } from "./run.js";
import { ruleRunOf } from "./stepper.js";
import {
  type Job,
  type JointTraining,
  leaveOut,
  loadRun,
  type Running,
  trainBatch,
  type Waiting,
} from "./train-batch.js";

export const hasEquations = (subject: Subject): boolean => isRule(definitionOf(subject));

/** Whether `trainTogether` can take the job. `warn` hears why not, if its rule has equations and there is a device. */
export async function updatesOnDevice(job: Job, backend: Backend, warn?: (message: string) => void): Promise<boolean> {
  if (!backend.dawn || !hasEquations(job.subject)) return false;
  const { limits } = (await backend.dawn()).device;
  try {
    const reason = whyNotOnDevice(ruleRunOf(job.subject, job.spec), limits);
    if (reason) warn?.(`${job.subject.name} updates on the host, which is slower, since ${reason}.`);
    return !reason;
  } catch (error) {
    if (error instanceof InputError) return false; // The host reports a bad setting as that optimizer's fault.
    throw error;
  }
}

/** Trains the jobs on the back end's device, in as few batches of runs as its memory allows, and a model at a time. */
export async function trainTogether(jobs: readonly Job[], training: JointTraining): Promise<RunResult[]> {
  const dawn = (await training.backend.dawn?.()) as Dawn;
  const results: RunResult[] = [];
  const onResult = (job: number, result: RunResult): void => {
    results[job] = result;
    training.onResult?.(job, result);
  };
  const kindOf = ({ spec: { model, images, shortBatch } }: Job): string => `${[model, images, shortBatch]}`;
  for (const kind of new Set(jobs.map(kindOf))) {
    const alike = jobs.flatMap((job, position) => (kindOf(job) === kind ? { ...job, position } : []));
    await trainAlike(alike, dawn, { ...training, onResult });
  }
  return results;
}

/** The jobs have one model, and equal numbers of images. */
async function trainAlike(waiting: Waiting[], dawn: Dawn, training: JointTraining): Promise<void> {
  const splits = new Map<number, Parts>();
  const partsFor = (spec: RunSpec): Parts => {
    const parts = splits.get(spec.seed) ?? partsOf(spec, training.data);
    splits.set(spec.seed, parts);
    return parts;
  };
  const [{ spec: first }] = waiting;
  const model = MODELS[first.model];
  const plan = planTraining(first, partsFor(first), dawn.device.limits);
  let most = Math.min(training.workers ?? Infinity, runsThatFit(waiting, plan, dawn));
  while (waiting.length > 0) {
    // Batches are of even size, so that the last is not a few runs that leave the device idle.
    const jobs = await takeUnfinished(waiting, Math.ceil(waiting.length / Math.ceil(waiting.length / most)), training);
    if (jobs.length === 0) return;
    const rules = jobs.map(({ subject, spec }) => ruleRunOf(subject, spec));
    const device = await allocate(dawn, () => new DeviceRuns(dawn, model, plan, rules));
    if (!device) {
      if (jobs.length === 1)
        throw deviceError(`has too little memory for one run of Model ${model.name.toUpperCase()}`);
      most = Math.ceil(jobs.length / 2);
      waiting.unshift(...jobs);
      continue;
    }
    try {
      training.onStart?.(jobs.length);
      await device.prepare();
      const runs: Running[] = [];
      for (const [run, job] of jobs.entries()) {
        const loaded = await loadRun(device, run, job, partsFor(job.spec), training);
        if (loaded) runs.push(loaded);
      }
      await trainBatch(device, runs, training);
    } finally {
      device.destroy();
    }
  }
}

/** A checkpoint's arrays are read back, copied, and widened to float64, so the host holds them this many times over. */
const CHECKPOINT_COPIES = 4;
/** The share of the host's free memory that a batch of runs may take. */
const MEMORY_SHARE = 0.5;

/** WebGPU does not say how much memory a device has, and many GPUs use the host's, so all is counted against that. */
function runsThatFit(jobs: readonly Job[], { layout, memory }: TrainingPlan, { device }: Dawn): number {
  const { bytes, mostRuns } = demandOf(layout, device.limits);
  const rule = Math.max(...jobs.map(({ subject, spec }) => deviceBytes(ruleRunOf(subject, spec))));
  const each = bytes + rule + CHECKPOINT_COPIES * (2 * memory.parameters.stride * WORD + rule);
  return Math.max(1, Math.min(mostRuns, Math.floor((MEMORY_SHARE * process.availableMemory()) / each)));
}

/** Takes up to `count` jobs from the front of `waiting`, and reports those that have already ended or cannot resume. */
async function takeUnfinished(waiting: Waiting[], count: number, training: JointTraining): Promise<Waiting[]> {
  const taken: Waiting[] = [];
  while (taken.length < count && waiting.length > 0) {
    training.signal?.throwIfAborted();
    const job = waiting.shift() as Waiting;
    let stored: Checkpoint | undefined;
    try {
      if (job.checkpoint && !job.saved) stored = await readCheckpoint(job.checkpoint);
    } catch (error) {
      leaveOut(job, error, training);
      continue;
    }
    if (stored && "result" in stored) training.onResult?.(job.position, stored.result);
    else taken.push({ ...job, saved: job.saved ?? stored?.progress });
  }
  return taken;
}
