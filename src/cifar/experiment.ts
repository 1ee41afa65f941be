import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import {
  type CIFAR_FILE_OPTIONS,
  type OptionsOf,
  pickOptions,
  type SHARD_OPTION,
  TRAINING_OPTIONS,
} from "../contract/options.js";
import { VERSION } from "../contract/package.js";
import type { RunIdentity } from "../contract/shards.js";
import { destinationOf, statIfAny } from "../contract/stat.js";
import { kindOf, readJson, writeStored } from "../contract/stored.js";
import { writeAtomically } from "../contract/write.js";
import { InputError } from "../math/input-error.js";
import { hashSources } from "../run/sources/hash.js";
import { isFileTarget } from "../subjects/target.js";
import type { BackendName, Device } from "./backends/backend.js";
import { openBackend } from "./backends/choose.js";
import { faultFinding, judgeRuns } from "./conclusions.js";
import type { DataLabel, Dataset } from "./data/dataset.js";
import { cachedArchive } from "./data/download.js";
import { openDataset } from "./data/open.js";
import { digestOf } from "./fingerprint.js";
import { formerRun, type PlanOptions, requireWhole } from "./plan.js";
import { CIFAR_FORMAT, type CifarResults } from "./results.js";
import type { RunSpec } from "./run.js";
import type { RuleKinds } from "./service.js";
import { type RuleOptions, type SweepEvent, trainAll, trainingExecutor } from "./sweep.js";

export interface ExperimentOptions extends PlanOptions, RuleOptions {}

export interface CifarOptions extends ExperimentOptions, OptionsOf<typeof CIFAR_FILE_OPTIONS & typeof SHARD_OPTION> {
  backend?: BackendName;
  /**
   * How many runs train at once. Those that update on a device share one process. Any other has a process of its own,
   * unless its subject is given in code.
   */
  workers?: number;
  command?: string[];
  onEvent?(event: CifarEvent): void;
  signal?: AbortSignal;
}

export type CifarEvent =
  | SweepEvent
  | { kind: "download"; received: number; total: number }
  | { kind: "start"; device: Device; data: DataLabel; runs: readonly RunSpec[]; folder: string }
  | { kind: "saved"; path: string };

/** The runs that `runCifar` would make, without reading any images. */
export async function planCifar(options: ExperimentOptions = {}): Promise<RunSpec[]> {
  const executor = trainingExecutor(options, { workers: 1, brief: true });
  return executor.call("plan", planOptionsOf(options)).finally(executor.close);
}

/** The other options may hold functions, which cannot be sent to a worker. */
function planOptionsOf(options: PlanOptions): PlanOptions {
  const { models, rates, seeds, plateau } = options;
  return { models, rates, seeds, plateau, ...pickOptions(options, TRAINING_OPTIONS) };
}

/** A run's `identity` is all that decides its result, apart from the data. */
type Plan = { spec: RunSpec; identity: [spec: RunSpec, code: string] }[];

async function identifyRuns(options: CifarOptions): Promise<{ plan: Plan; kinds: RuleKinds }> {
  requireWhole("workers", options.workers, 1);
  const executor = trainingExecutor(options, { workers: 1, brief: true, signal: options.signal });
  try {
    const specs = await executor.call("plan", planOptionsOf(options));
    const { optimizer, subject } = options;
    const sources = optimizer && isFileTarget(optimizer) ? await hashSources(optimizer, options) : undefined;
    const { fingerprints, kinds } = await executor.call("describe", { specs, sources }, { subject });
    return { plan: specs.map((spec, i) => ({ spec, identity: [spec, fingerprints[i]] })), kinds };
  } finally {
    await executor.close();
  }
}

/** The images, and the hash of all that decides the experiment's results. */
async function openExperiment(plan: Plan, options: CifarOptions): Promise<{ data: Dataset; experiment: string }> {
  const onBytes = (received: number, total: number): void => options.onEvent?.({ kind: "download", received, total });
  const data = await openDataset(options.data ?? (await cachedArchive({ onBytes })));
  return { data, experiment: digestOf([VERSION, plan.map(({ identity }) => identity), data.label.fingerprint]) };
}

/** The experiment's hash as version 0.1.0 had it. The runs that both versions plan resume from its checkpoints. */
function formerExperiment(plan: Plan, options: CifarOptions, data: Dataset): string {
  const identities = plan.map(({ identity: [spec, code] }) => [formerRun(spec, options), code]);
  return digestOf(["0.1.0", identities.filter(([spec]) => spec), data.label.fingerprint]);
}

/** Refuses bad input, and trains nothing. It opens no back end, since the machine that submits may have no GPU. */
export async function identifyExperiment(options: CifarOptions): Promise<RunIdentity> {
  const { plan } = await identifyRuns(options);
  return { run: (await openExperiment(plan, options)).experiment, total: plan.length };
}

/** Trains every run, resuming any that an earlier call left unfinished, and writes the results. */
export async function runCifar(options: CifarOptions = {}): Promise<CifarResults> {
  const { shard, folder = join(".ratecheck", "cifar"), onEvent = () => {} } = options;
  const { index, count } = shard ?? { index: 1, count: 1 };
  if (!(Number.isInteger(index) && Number.isInteger(count) && index >= 1 && index <= count)) {
    throw new InputError(`There is no shard ${index}/${count}. Write i/n, with i from 1 to n.`);
  }
  const { plan, kinds } = await identifyRuns(options);
  const warn = (message: string): void => onEvent({ kind: "warning", message });
  const backend = await openBackend(options.backend, warn);
  try {
    const { data, experiment } = await openExperiment(plan, options);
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
    const checkpointsIn = (hash: string): string[] =>
      own.map(({ identity }) =>
        join(folder, `checkpoint-${digestOf([identity, hash, device.backend, device.gpu])}.json`),
      );
    const checkpoints = checkpointsIn(experiment);
    for (const [i, former] of checkpointsIn(formerExperiment(plan, options, data)).entries()) {
      if (existsSync(former) && !existsSync(checkpoints[i]))
        await writeAtomically(checkpoints[i], await readFile(former));
    }
    const specs = own.map(({ spec }) => spec);
    onEvent({ kind: "start", device, data: data.label, runs: specs, folder });
    const { runs, faults } = await trainAll(specs, { ...options, ...kinds, data, backend, checkpoints, onEvent });
    // A shard's runs are joined by position, so it must have them all.
    if (shard && faults.size > 0) throw [...faults.values()][0];

    const results: CifarResults = {
      command: options.command ?? [],
      versions: { ratecheck: VERSION, node: process.versions.node },
      data: data.label,
      note: options.note,
      runs,
      findings: shard ? [] : [...[...faults].map(faultFinding), ...judgeRuns(runs)],
      shard: shard && { ...shard, total: plan.length, experiment },
    };
    await writeStored(path, CIFAR_FORMAT, results);
    onEvent({ kind: "saved", path });
    for (const checkpoint of faults.size > 0 ? [] : checkpoints) await rm(checkpoint, { force: true });
    return results;
  } finally {
    await backend.close();
  }
}

/** Better to learn now than after hours of training that nothing can be saved, or only over something else. */
async function requireWritable(folder: string, results: string): Promise<void> {
  const existing = statIfAny(results);
  const isStream = existing && !existing.isFile() && !existing.isDirectory();
  const empty = isStream || (existing?.isFile() && existing.size === 0);
  if (existing && !empty && kindOf(await readJson(results).catch(() => null)) !== CIFAR_FORMAT.kind) {
    throw new InputError(`${results} exists and is not a file of cifar results. Give --results another name.`);
  }
  for (const trial of [
    join(folder, `${process.pid}.trial`),
    ...(isStream ? [] : [`${existing ? destinationOf(results) : results}.${process.pid}.trial`]),
  ]) {
    await writeAtomically(trial, "");
    await rm(trial, { force: true });
  }
}
