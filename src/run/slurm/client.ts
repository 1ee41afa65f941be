import { execFile } from "node:child_process";
import { InputError } from "../../math/input-error.js";

/** Resolves to what a Slurm command printed. `tolerate` accepts a failure from its output. */
function call(program: string, args: readonly string[], tolerate?: (output: string) => boolean): Promise<string> {
  // These variables filter what squeue lists, and a job that it left out would be submitted twice.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("SQUEUE_")));
  return new Promise((resolve, reject) => {
    execFile(program, args, { env, maxBuffer: Number.POSITIVE_INFINITY }, (error, stdout, stderr) => {
      if (!error || tolerate?.(stdout)) return resolve(stdout);
      const message =
        error.code === "ENOENT"
          ? `--slurm needs Slurm's ${program} on the PATH. Without Slurm, split the run with --shard and merge.`
          : `${program} failed: ${stderr.trim() || error.message}`;
      reject(new InputError(message));
    });
  });
}

const JOB_ID = /^(\d+)(?:;.*)?$/m;

/** Resolves to the job's id. A job that was waited for has been submitted, however it ended. */
export async function submit(script: string, options: readonly string[]): Promise<string> {
  const output = await call("sbatch", ["--parsable", ...options, script], (text) => JOB_ID.test(text));
  const id = JOB_ID.exec(output)?.[1];
  if (!id) throw new InputError("sbatch submitted no job.");
  return id;
}

export interface LiveJob {
  /** That of the whole array, for one of its tasks. */
  id: string;
  task?: number;
}

/** The user's queued and running jobs, by script. Slurm is the only record of them, so no other can be out of date. */
export async function liveJobs(scripts: readonly string[]): Promise<LiveJob[][]> {
  const listing = await call("squeue", ["--me", "--all", "--array", "--noheader", "--format=%F %K %o"]);
  return scripts.map((script) => {
    const row = new RegExp(`^(\\d+) (\\S+) ${script.replace(/[^\w/]/g, "\\$&")}$`, "gm");
    return [...listing.matchAll(row)].map(([, id, task]) => ({ id, task: Number(task) || undefined }));
  });
}

export async function cancel(ids: readonly string[]): Promise<void> {
  if (ids.length > 0) await call("scancel", ["--quiet", ...ids]);
}

/** Such as "1-3,7", as sbatch reads it. `indices` ascend. */
export function formatRanges(indices: readonly number[]): string {
  const ranges: [number, number][] = [];
  for (const index of indices) {
    const last = ranges.at(-1);
    if (last?.[1] === index - 1) last[1] = index;
    else ranges.push([index, index]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}
