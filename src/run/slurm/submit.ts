import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { writeAtomically } from "../../contract/write.js";
import { COUNTEREXAMPLE_FOLDER } from "../counterexamples.js";
import { arrayCapacity, cancel, formatRanges, liveJobs, submit } from "./client.js";
import { shortfallOf } from "./progress.js";
import { logOption, mergeScript, type SplitRun, shardScript, validateSbatch } from "./scripts.js";

/** Where each shard of a run stands, by index. */
export interface Submission {
  /** This folder holds the job scripts, their logs and the shards. */
  folder: string;
  /** The number of shards, which is less than was asked for if there is too little work. */
  count: number;
  finished: number[];
  /** The shards that have been queued or running since an earlier call. */
  waiting: number[];
  submitted: number[];
  /** What became of the last attempt at a shard that was submitted again. */
  retries: { index: number; reason: string }[];
  /** The id of the array job. If the shards need several arrays, their ids are joined by commas. */
  arrayJob?: string;
  /** The id of the merge job. There is none when every shard is finished, so that there is nothing to wait for. */
  mergeJob?: string;
}

/**
 * Submits the shards that are neither finished nor in the queue as job arrays, and a merge that follows them all.
 * Given `onWait`, it calls that once the shards are queued, and resolves only when the merge has ended.
 */
export async function submitMissing(asked: SplitRun, onWait?: (submission: Submission) => void): Promise<Submission> {
  validateSbatch(asked.sbatch);
  const { run: hash, total } = await asked.identify();
  const run = { ...asked, count: Math.min(asked.count, total) };
  const folder = `${COUNTEREXAMPLE_FOLDER}/slurm/${run.command[0]}-${hash}-${run.count}`;
  const mergeFile = resolve(folder, "merge.sh");
  const capacity = await arrayCapacity();
  const arrays = Array.from({ length: Math.ceil(run.count / capacity) }, (_, i) => {
    const offset = i * capacity;
    const file = resolve(folder, offset === 0 ? "shard.sh" : `shard-${offset}.sh`);
    return { offset, file, logStem: offset === 0 ? "shard-" : `shard-${offset}+`, missing: [] as number[] };
  });

  // The queue is read before the files, so that a shard that ends in between is seen in one or the other.
  const [merges, ...tasks] = await liveJobs([mergeFile, ...arrays.map(({ file }) => file)]);
  const state: Submission = { folder, count: run.count, finished: [], waiting: [], submitted: [], retries: [] };
  for (const [i, { offset, logStem, missing }] of arrays.entries()) {
    const live = new Set(tasks[i].map(({ task }) => task));
    for (let task = 1; task <= Math.min(capacity, run.count - offset); task++) {
      const index = offset + task;
      const [results, log] = [`${folder}/shard-${index}.json`, `${folder}/${logStem}${task}.log`];
      const reason = await shortfallOf(results, hash);
      state[!reason ? "finished" : live.has(task) ? "waiting" : "submitted"].push(index);
      if (!reason || live.has(task)) continue;
      missing.push(task);
      if (existsSync(results) || existsSync(log)) state.retries.push({ index, reason });
    }
  }
  if (state.finished.length === run.count) return state;

  const script = mergeScript(run, folder);
  const unchanged = script === (await readFile(mergeFile, "utf8").catch(() => ""));
  const queued: string[] = [];
  for (const { offset, file, logStem, missing } of arrays.filter(({ missing }) => missing.length > 0)) {
    await writeAtomically(file, shardScript(run, folder, offset));
    const log = logOption(run, folder, `${logStem}%a.log`);
    queued.push(await submit(file, [`--array=${formatRanges(missing)}`, ...log]));
  }
  if (queued.length > 0) state.arrayJob = queued.join();
  else if (merges.length > 0 && unchanged && !onWait) return { ...state, mergeJob: merges[0].id };

  await cancel(merges.map(({ id }) => id));
  await writeAtomically(mergeFile, script);
  const awaited = new Set([...tasks.flat().map(({ id }) => id), ...queued]);
  // The dependency is not afterok, because a shard that finds a refutation exits 1.
  const options = [`--dependency=afterany:${[...awaited].join(":")}`, ...logOption(run, folder, "merge.log")];
  onWait?.(state);
  return { ...state, mergeJob: await submit(mergeFile, onWait ? [...options, "--wait"] : options) };
}
