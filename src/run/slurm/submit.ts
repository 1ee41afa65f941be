import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { writeAtomically } from "../../contract/write.js";
import { COUNTEREXAMPLE_FOLDER } from "../counterexamples.js";
import { cancel, formatRanges, liveJobs, submit } from "./client.js";
import { identifyRun, shortfallOf } from "./progress.js";
import { logOption, mergeScript, type SplitRun, shardScript, validateSbatch } from "./scripts.js";

/** Where each shard of a run stands, by index. */
export interface Submission {
  /** Holds the job scripts, their logs and the shards. */
  folder: string;
  /** The number of shards, which is less than was asked for if there is too little work. */
  count: number;
  finished: number[];
  /** Queued or running since an earlier call. */
  waiting: number[];
  submitted: number[];
  /** What became of the last attempt at a shard that was submitted again. */
  retries: { index: number; reason: string }[];
  arrayJob?: string;
  /** Absent when every shard is finished, so that there is nothing to wait for. */
  mergeJob?: string;
}

/**
 * Submits the shards that are neither finished nor in the queue as one job array, and a merge that follows them all.
 * Given `onWait`, it calls that once the shards are queued, and resolves only when the merge has ended.
 */
export async function submitMissing(asked: SplitRun, onWait?: (submission: Submission) => void): Promise<Submission> {
  validateSbatch(asked.sbatch);
  const { run: hash, total } = await identifyRun(asked.command);
  const run = { ...asked, count: Math.min(asked.count, total) };
  const folder = `${COUNTEREXAMPLE_FOLDER}/slurm/${run.command[0]}-${hash}-${run.count}`;
  const [shardFile, mergeFile] = [resolve(folder, "shard.sh"), resolve(folder, "merge.sh")];

  // The queue is read before the files, so that a shard that ends in between is seen in one or the other.
  const [tasks, merges] = await liveJobs([shardFile, mergeFile]);
  const live = new Set(tasks.map(({ task }) => task));
  const state: Submission = { folder, count: run.count, finished: [], waiting: [], submitted: [], retries: [] };
  for (let index = 1; index <= run.count; index++) {
    const [results, log] = [`${folder}/shard-${index}.json`, `${folder}/shard-${index}.log`];
    const reason = await shortfallOf(results, hash);
    state[!reason ? "finished" : live.has(index) ? "waiting" : "submitted"].push(index);
    if (reason && !live.has(index) && (existsSync(results) || existsSync(log))) state.retries.push({ index, reason });
  }
  if (state.finished.length === run.count) return state;

  const script = mergeScript(run, folder);
  const unchanged = script === (await readFile(mergeFile, "utf8").catch(() => ""));
  if (state.submitted.length > 0) {
    await writeAtomically(shardFile, shardScript(run, folder));
    const array = `--array=${formatRanges(state.submitted)}`;
    state.arrayJob = await submit(shardFile, [array, ...logOption(run, folder, "shard-%a.log")]);
  } else if (merges.length > 0 && unchanged && !onWait) return { ...state, mergeJob: merges[0].id };

  await cancel(merges.map(({ id }) => id));
  await writeAtomically(mergeFile, script);
  const arrays = new Set([...tasks.map(({ id }) => id), ...(state.arrayJob ? [state.arrayJob] : [])]);
  // Not afterok: a shard that finds a refutation exits 1.
  const options = [`--dependency=afterany:${[...arrays].join(":")}`, ...logOption(run, folder, "merge.log")];
  onWait?.(state);
  return { ...state, mergeJob: await submit(mergeFile, onWait ? [...options, "--wait"] : options) };
}
