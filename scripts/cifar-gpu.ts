// What the bundle runs, in order: parity, one run and the sweep beside PyTorch on both models, and the whole experiment.
// All that has finished is kept in one small file, record.json, so the same command goes on from there on any machine
// of the same kind. docs/cifar.md has the options.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { compareRun, type Peer } from "../bench/cifar-measure.js";
import { requireParity } from "../bench/cifar-parity.js";
import { compareSweep, EIGHT } from "../bench/cifar-sweep.js";
import { digestOf } from "../src/cifar/fingerprint.js";
import { CIFAR_FORMAT, formatCifarResults, judgeRuns, openBackend, openDataset } from "../src/cifar/index.js";
import { MODEL_NAMES } from "../src/cifar/models.js";
import { planRuns } from "../src/cifar/plan.js";
import { describeRun, type RunSpec, runResultSchema } from "../src/cifar/run.js";
import { describeDevice } from "../src/cifar/table.js";
import { trainTogether } from "../src/cifar/train-together.js";
import { packagePath, VERSION } from "../src/contract/package.js";
import { readStored, type StoredFormat, writeStored } from "../src/contract/stored.js";
import { groupBy } from "../src/math/group-by.js";
import { InputError, messageOf } from "../src/math/input-error.js";
import { builtIn } from "../src/subjects/resolve.js";

const recordSchema = z.object({
  /** The device, the images and the number of them that is used. */
  setting: z.string(),
  /** By stage: what it printed and, for a sweep, its images a second. */
  stages: z.record(z.string(), z.object({ lines: z.array(z.string()), perSecond: z.number().optional() })),
  /** By the digest of a run's specification. */
  runs: z.record(z.string(), runResultSchema),
});
type GpuRecord = z.infer<typeof recordSchema>;
const RECORD_FORMAT: StoredFormat<GpuRecord> = { kind: "cifar-gpu-record", version: 1, schema: recordSchema };

/** The exit status when time is up and work is left, which is EX_TEMPFAIL. */
const UNFINISHED = 75;
/** Under a time limit, a batch of runs is sized to end within this share of it, since checkpoints may not outlive it. */
const BATCH_SHARE = 0.4;

function readOptions() {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: { folder: text, minutes: text, epochs: text, images: text, software: { type: "boolean" } },
  });
  const [minutes, epochs, images] = (["minutes", "epochs", "images"] as const).map((key) => {
    if (values[key] === undefined) return undefined;
    if (Number(values[key]) > 0) return Number(values[key]);
    throw new InputError(`--${key} must be a number above 0, but is "${values[key]}".`);
  });
  return {
    folder: values.folder ?? join(".ratecheck", "cifar-gpu"),
    minutes,
    epochs,
    images,
    software: values.software,
  };
}

function findPytorch(gpu: boolean): Peer | undefined {
  const python = process.env.RATECHECK_PYTHON ?? "python3";
  const trial = `import numpy, torch${gpu ? "; assert torch.cuda.is_available()" : ""}`;
  if (spawnSync(python, ["-c", trial]).status === 0) return { python, script: packagePath("cifar-pytorch.py") };
  console.log(`${python} has no PyTorch${gpu ? " for this GPU" : ""}, so that is not timed. Set RATECHECK_PYTHON.`);
  return undefined;
}

async function main(): Promise<void> {
  const { folder, minutes, epochs, images, software } = readOptions();
  const specs = planRuns(EIGHT, { models: ["b", "a"], epochs, images });
  const backend = await openBackend("webgpu");
  const device = describeDevice(backend.device);
  if (!backend.device.gpu && !software)
    throw new InputError(`There is no GPU, only ${device}. To use it, give --software.`);
  console.log(device);
  const data = await openDataset(packagePath("images.tar"));

  const path = join(folder, "record.json");
  const setting = `${device}, ${images ?? "all"} images of ${data.label.fingerprint}`;
  const record: GpuRecord = existsSync(path)
    ? await readStored(path, RECORD_FORMAT)
    : { setting, stages: {}, runs: {} };
  if (record.setting !== setting) throw new InputError(`${path} is for ${record.setting}. Give another --folder.`);
  let saved = writeStored(path, RECORD_FORMAT, record);
  const save = (): Promise<void> => {
    saved = saved.then(() => writeStored(path, RECORD_FORMAT, record));
    return saved;
  };
  await saved;
  if (minutes) {
    // Files are written atomically, so the process may end at any moment.
    const stop = (): never => {
      console.log(`Time is up. Keep ${path}, and run the same command again.`);
      process.exit(UNFINISHED);
    };
    setTimeout(() => saved.then(stop), 60_000 * minutes - performance.now()).unref();
  }

  const peer = findPytorch(backend.device.gpu);
  const stage = async (title: string, measure: () => Promise<GpuRecord["stages"][string]>) => {
    // A stage that was made without PyTorch is made again once there is one.
    const key = peer || record.stages[`${title}, beside PyTorch`] ? `${title}, beside PyTorch` : title;
    record.stages[key] ??= await measure();
    await save();
    console.log(record.stages[key].lines.join("\n"));
    return record.stages[key];
  };
  await stage("parity", async () => ({ lines: await requireParity(backend, peer) }));
  const speeds: Record<string, number> = {};
  for (const model of MODEL_NAMES) {
    await stage(`one run of ${model}`, async () => ({ lines: await compareRun(backend, data, model, peer) }));
    const sweep = await stage(`sweep of ${model}`, () => compareSweep({ backend, data }, model, images, peer));
    speeds[model] = sweep.perSecond as number;
  }

  // A seed at a time and Model B first, so that a whole table comes as early as it can.
  const checkpointOf = (spec: RunSpec): string => join(folder, `checkpoint-${digestOf(spec)}.json`);
  const bySeed = specs.toSorted((a, b) => a.seed - b.seed);
  for (const group of groupBy(bySeed, ({ seed, model }) => `${seed} ${model}`)) {
    const left = group.filter((spec) => !record.runs[digestOf(spec)]);
    const [{ model, epochs: most }] = group;
    const secondsEach = (most * (images ?? data.label.train)) / speeds[model];
    const jobs = left.map((spec) => ({ spec, subject: builtIn(spec.optimizer), checkpoint: checkpointOf(spec) }));
    await trainTogether(jobs, {
      ...{ backend, data },
      workers: minutes && Math.max(1, Math.floor((BATCH_SHARE * 60 * minutes) / secondsEach)),
      onResult(job, result) {
        record.runs[digestOf(left[job])] = result;
        void save().then(() => rm(checkpointOf(left[job]), { force: true }));
        const done = `[${specs.filter((spec) => record.runs[digestOf(spec)]).length}/${specs.length}]`;
        console.log(
          `${done} ${describeRun(result)}, seed ${result.seed}: ${result.testAccuracy?.toFixed(4) ?? "diverged"}`,
        );
      },
    });
  }
  await saved;
  await backend.close();

  const runs = specs.map((spec) => record.runs[digestOf(spec)]);
  const shortened = Object.entries({ epochs, images }).flatMap(([key, value]) =>
    value ? [`--${key}`, `${value}`] : [],
  );
  const results = {
    command: ["cifar", "--model", "both", "--backend", "webgpu", ...shortened],
    versions: { ratecheck: VERSION, node: process.versions.node },
    data: data.label,
    runs,
    findings: judgeRuns(runs),
  };
  await writeStored(join(folder, "results.json"), CIFAR_FORMAT, results);
  console.log(`${formatCifarResults(results)}\nResults are in ${join(folder, "results.json")}.`);
}

await main().catch((error) => {
  console.error(error instanceof InputError || error.code?.startsWith?.("ERR_PARSE_ARGS") ? messageOf(error) : error);
  process.exit(2);
});
