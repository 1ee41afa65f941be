import { rm } from "node:fs/promises";
import { join } from "node:path";
import { VERSION } from "../contract/package.js";
import { statIfAny } from "../contract/stat.js";
import { kindOf, readJson, writeAtomically, writeStored } from "../contract/stored.js";
import { InputError } from "../math/input-error.js";
import { builtIn } from "../subjects/resolve.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { hashSources } from "../subjects/sources.js";
import { isFileTarget, pickSubject, type Target, type TargetOptions, withSubjects } from "../subjects/target.js";
import type { BackendName, Device } from "./backends/backend.js";
import { openBackend } from "./backends/choose.js";
import { judgeRuns } from "./conclusions.js";
import type { DataLabel } from "./data/dataset.js";
import { cachedArchive } from "./data/download.js";
import { openDataset } from "./data/open.js";
import { codeFingerprint, digestOf } from "./fingerprint.js";
import type { ModelName } from "./models.js";
import { type PlanOptions, planRuns } from "./plan.js";
import { SETTINGS } from "./protocol.js";
import { CIFAR_FORMAT, type CifarResults } from "./results.js";
import type { Epoch, RunResult, RunSpec } from "./run.js";
import { train } from "./train.js";

export interface ExperimentOptions extends PlanOptions, TargetOptions {
  /** The default is the eight optimizers of the experiment. */
  optimizer?: Target;
  /** One of the target's subjects. The default is each that is an update rule. */
  subject?: string;
}

export interface CifarOptions extends ExperimentOptions {
  /** The default is the official archive, downloaded once. */
  data?: string;
  backend?: BackendName;
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
  /** Holds the checkpoints and, by default, the results. */
  folder?: string;
  /** Where the results are written. */
  results?: string;
  command?: string[];
  note?: string;
  onEvent?(event: CifarEvent): void;
  signal?: AbortSignal;
}

export type CifarEvent =
  | { kind: "warning"; message: string }
  | { kind: "download"; received: number; total: number }
  | { kind: "start"; device: Device; data: DataLabel; runs: readonly RunSpec[]; folder: string }
  /** `secondsLeft` is for the whole experiment, if no run stops early. */
  | { kind: "batch"; run: number; epochs: number; secondsLeft: number }
  | { kind: "epoch"; run: number; history: readonly Epoch[] }
  | { kind: "run"; run: number; result: RunResult }
  | { kind: "saved"; path: string };

/** Model B does 4.2 times the arithmetic of Model A. */
const COST: Record<ModelName, number> = { a: 1, b: 4.2 };

function withRules<T>(options: ExperimentOptions, use: (subjects: ResolvedSubject[]) => T | Promise<T>): Promise<T> {
  const choose = (all: ResolvedSubject[]): T | Promise<T> => {
    const rules = all.filter(({ create }) => create);
    return use(options.subject ? [pickSubject(all, options.subject)] : rules.length > 0 ? rules : all);
  };
  if (options.optimizer === undefined) return Promise.resolve(Object.keys(SETTINGS).map(builtIn)).then(choose);
  return withSubjects(options.optimizer, options, choose);
}

/** The runs that `runCifar` would make, without reading any images. */
export function planCifar(options: ExperimentOptions = {}): Promise<RunSpec[]> {
  return withRules(options, (subjects) => planRuns(subjects, options));
}

/** Trains every run, resuming any that an earlier call left unfinished, and writes the results. */
export function runCifar(options: CifarOptions = {}): Promise<CifarResults> {
  return withRules(options, async (subjects) => {
    const { shard, folder = join(".ratecheck", "cifar"), onEvent = () => {}, signal } = options;
    const { index, count } = shard ?? { index: 1, count: 1 };
    if (!(Number.isInteger(index) && Number.isInteger(count) && index >= 1 && index <= count)) {
      throw new InputError(`There is no shard ${index}/${count}. Write i/n, with i from 1 to n.`);
    }
    const sources = options.optimizer && isFileTarget(options.optimizer) ? hashSources(options.optimizer) : undefined;
    const plan = planRuns(subjects, options).map((spec) => {
      const subject = pickSubject(subjects, spec.optimizer);
      return { spec, subject, identity: [spec, codeFingerprint(subject, spec, sources)] };
    });
    const warn = (message: string): void => onEvent({ kind: "warning", message });
    const backend = await openBackend(options.backend, warn);
    try {
      const onBytes = (received: number, total: number): void => onEvent({ kind: "download", received, total });
      const data = await openDataset(options.data ?? (await cachedArchive({ onBytes })));
      const experiment = digestOf([VERSION, plan.map(({ identity }) => identity), data.label.fingerprint]);
      const { device } = backend;
      const name = [
        "results",
        experiment,
        device.backend,
        digestOf(device).slice(0, 4),
        ...(shard ? [index, "of", count] : []),
      ];
      const path = options.results ?? join(folder, `${name.join("-")}.json`);
      await requireWritable(folder, path);

      const own = plan.filter((_, position) => position % count === index - 1);
      // Each experiment has its own, since it removes them when it ends.
      const checkpoints = own.map(({ identity }) =>
        join(folder, `checkpoint-${digestOf([identity, experiment, device.backend, device.gpu])}.json`),
      );
      const specs = own.map(({ spec }) => spec);
      onEvent({ kind: "start", device, data: data.label, runs: specs, folder });
      const timeLeft = estimator(specs);
      const runs: RunResult[] = [];
      for (const [run, { spec, subject }] of own.entries()) {
        const result = await train(spec, {
          subject,
          data,
          backend,
          checkpoint: checkpoints[run],
          signal,
          warn,
          onBatch: (epochs) => onEvent({ kind: "batch", run, epochs, secondsLeft: timeLeft(run, epochs) }),
          onEpoch: (history) => onEvent({ kind: "epoch", run, history }),
        });
        runs.push(result);
        onEvent({ kind: "run", run, result });
      }

      const results: CifarResults = {
        command: options.command ?? [],
        versions: { ratecheck: VERSION, node: process.versions.node },
        data: data.label,
        note: options.note,
        runs,
        findings: shard ? [] : judgeRuns(runs),
        shard: shard && { ...shard, total: plan.length, experiment },
      };
      await writeStored(path, CIFAR_FORMAT, results);
      onEvent({ kind: "saved", path });
      for (const checkpoint of checkpoints) await rm(checkpoint, { force: true });
      return results;
    } finally {
      await backend.close();
    }
  });
}

/** Better to learn now than after hours of training that nothing can be saved, or only over something else. */
async function requireWritable(folder: string, results: string): Promise<void> {
  const existing = statIfAny(results);
  const empty = existing?.isFile() && existing.size === 0;
  if (existing && !empty && kindOf(await readJson(results).catch(() => null)) !== CIFAR_FORMAT.kind) {
    throw new InputError(`${results} exists and is not a file of cifar results. Give --results another name.`);
  }
  for (const trial of [join(folder, `${process.pid}.trial`), `${results}.trial`]) {
    await writeAtomically(trial, "");
    await rm(trial, { force: true });
  }
}

/** Extrapolates from the work done since the start, which leaves out what was resumed or stopped early. */
function estimator(specs: readonly RunSpec[]): (run: number, epochs: number) => number {
  const start = performance.now();
  const later = specs.map((_, run) =>
    specs.slice(run + 1).reduce((total, { model, epochs }) => total + COST[model] * epochs, 0),
  );
  let [done, last] = [0, { run: -1, epochs: 0 }];
  return (run, epochs) => {
    const cost = COST[specs[run].model];
    done += cost * (epochs - (run === last.run ? last.epochs : Math.ceil(epochs) - 1));
    last = { run, epochs };
    return ((performance.now() - start) / 1e3 / done) * (later[run] + cost * (specs[run].epochs - epochs));
  };
}
