import { InputError } from "../math/input-error.js";
import type { Service } from "../run/executor/service.js";
import { builtIn } from "../subjects/resolve.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { type Entry, pickSubject, subjectOf } from "../subjects/target.js";
import { type Backend, type Device, DeviceFault } from "./backends/backend.js";
import { OPENERS } from "./backends/openers.js";
import type { Dataset } from "./data/dataset.js";
import { codeFingerprint } from "./fingerprint.js";
import { PIXELS } from "./models.js";
import { type PlanOptions, planRuns } from "./plan.js";
import { SETTINGS } from "./protocol.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";
import { type Training, trainOnHost } from "./train.js";
import type { Job } from "./train-batch.js";
import { hasEquations, trainTogether, updatesOnDevice } from "./train-together.js";

/** What a run trains with, in the process that holds it. */
type Resources = Pick<Training, "data" | "backend" | "signal">;

/** What a worker process needs to get the same. The pixels follow on its standard input. */
interface ResourceRecipe {
  device: Device;
  label: Dataset["label"];
  labels: [train: Uint8Array, test: Uint8Array];
}

export interface TrainingInit {
  /** Train the experiment's eight optimizers, out of the catalogue. */
  standard: boolean;
  subject?: string;
  /** The resources are absent when the service is only to plan. */
  resources?: Resources | ResourceRecipe;
}

export type TrainingEvent =
  | { kind: "warning"; message: string }
  /** How many runs will train at once. */
  | { kind: "workers"; count: number }
  | { kind: "batch"; run: number; epochs: number }
  | { kind: "epoch"; run: number; history: readonly Epoch[] }
  | { kind: "run"; run: number; result: RunResult }
  /** A run in a batch on the device could not go on, for a reason that is its optimizer's or its checkpoint's. */
  | { kind: "fault"; run: number; message: string };

export interface TrainingJob {
  /** The run's position in the sweep. */
  run: number;
  spec: RunSpec;
  checkpoint: string;
}

/** Whether any of the optimizers runs as a program, and whether any has equations. */
export type RuleKinds = Record<"remote" | "equations", boolean>;

type Emit = (event: TrainingEvent) => void;

export interface TrainingMethods {
  plan(options: PlanOptions): RunSpec[];
  /** The fingerprint of each run's code. */
  describe(plan: { specs: readonly RunSpec[]; sources?: string }): { fingerprints: string[]; kinds: RuleKinds };
  /** Trains the runs whose rules can update on the device, at most `workers` at once, and leaves the others. */
  trainOnDevice(sweep: { jobs: readonly TrainingJob[]; workers?: number }, emit: Emit): Promise<void>;
  /** A fault of the device is returned, since what a call throws is put down to its optimizer. */
  trainOnHost(job: TrainingJob, emit: Emit): Promise<RunResult | { deviceFault: string }>;
}

const PROGRESS_MS = 100;

function rulesOf(entries: readonly Entry[], { standard, subject }: TrainingInit): ResolvedSubject[] {
  const offered = standard ? Object.keys(SETTINGS).map((name) => ({ name, subject: builtIn(name) })) : entries;
  if (subject) return [subjectOf(pickSubject(offered, subject))];
  const all = offered.map(subjectOf);
  const rules = all.filter(({ create }) => create);
  return rules.length > 0 ? rules : all;
}

async function readData({ label, labels }: ResourceRecipe): Promise<Dataset> {
  const pixels = new Uint8Array((label.train + label.test) * PIXELS);
  let at = 0;
  for await (const chunk of process.stdin) {
    pixels.set(chunk, at);
    at += chunk.length;
  }
  if (at !== pixels.length) throw new Error("The images did not all reach a worker.");
  return {
    label,
    train: { pixels: pixels.subarray(0, label.train * PIXELS), labels: labels[0] },
    test: { pixels: pixels.subarray(label.train * PIXELS), labels: labels[1] },
  };
}

async function acquire(recipe: ResourceRecipe): Promise<Resources> {
  const [data, backend]: [Dataset, Backend] = await Promise.all([readData(recipe), OPENERS[recipe.device.backend]()]);
  if (backend.device.name !== recipe.device.name) {
    throw new InputError(`A worker found another device, ${backend.device.name}.`);
  }
  return { data, backend };
}

export const trainingService: Service<TrainingInit, TrainingMethods> = {
  worker: "training",
  untimed: true,
  async open({ entries }, init) {
    const subjects = rulesOf(entries, init);
    const resources = init.resources && "device" in init.resources ? await acquire(init.resources) : init.resources;
    let reported = -Infinity;
    return {
      plan: (asked) => planRuns(subjects, asked),
      describe({ specs, sources }) {
        return {
          fingerprints: specs.map((spec) => codeFingerprint(pickSubject(subjects, spec.optimizer), spec, sources)),
          kinds: { remote: subjects.some((subject) => subject.remote), equations: subjects.some(hasEquations) },
        };
      },
      async trainOnDevice(sweep, emit) {
        const given = resources as Resources;
        const jobs: (TrainingJob & Job)[] = [];
        const warnings = new Set<string>();
        for (const one of sweep.jobs) {
          const job = { ...one, subject: pickSubject(subjects, one.spec.optimizer) };
          if (await updatesOnDevice(job, given.backend, (message) => warnings.add(message))) jobs.push(job);
        }
        for (const message of warnings) emit({ kind: "warning", message });
        await trainTogether(jobs, {
          ...given,
          workers: sweep.workers,
          onStart: (count) => emit({ kind: "workers", count }),
          onBatch: (job, epochs) => emit({ kind: "batch", run: jobs[job].run, epochs }),
          onEpoch: (job, history) => emit({ kind: "epoch", run: jobs[job].run, history }),
          onResult: (job, result) => emit({ kind: "run", run: jobs[job].run, result }),
          onFault: (job, { message }) => emit({ kind: "fault", run: jobs[job].run, message }),
        });
      },
      trainOnHost: ({ run, spec, checkpoint }, emit) =>
        trainOnHost(spec, {
          ...(resources as Resources),
          subject: pickSubject(subjects, spec.optimizer),
          checkpoint,
          onBatch(epochs) {
            if (performance.now() - reported < PROGRESS_MS) return;
            reported = performance.now();
            emit({ kind: "batch", run, epochs });
          },
          onEpoch: (history) => emit({ kind: "epoch", run, history }),
          warn: (message) => emit({ kind: "warning", message }),
        }).catch((error) => {
          if (error instanceof DeviceFault) return { deviceFault: error.message };
          throw error;
        }),
    };
  },
};
