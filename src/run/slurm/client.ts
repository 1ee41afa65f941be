import { execFile } from "node:child_process";
import { InputError } from "../../math/input-error.js";

/**
 * Variables that would filter what squeue lists or scancel cancels, so that a job ran twice, or that would set an option
 * which ratecheck keeps for itself.
 */
const IGNORED = /^(SQUEUE_|SCANCEL_|SBATCH_(ARRAY_INX|WAIT)$)/;

/** Resolves to what a Slurm command printed. `tolerate` accepts a failure from its output. */
function call(program: string, args: readonly string[], tolerate?: (output: string) => boolean): Promise<string> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !IGNORED.test(name)));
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

/** This is Slurm's own default for MaxArraySize. A task's index must be less than it. */
const DEFAULT_MAX_ARRAY_SIZE = 1001;

/** How many tasks, numbered from 1, the cluster takes in one array. Some sites keep scontrol from their users. */
export async function arrayCapacity(): Promise<number> {
  const config = await call("scontrol", ["show", "config"]).catch(() => "");
  const size = Number(/^MaxArraySize\s*=\s*(\d+)/m.exec(config)?.[1] ?? DEFAULT_MAX_ARRAY_SIZE);
  return Math.max(1, Math.min(size - 1, Number(/\bmax_array_tasks=(\d+)/.exec(config)?.[1] ?? Infinity)));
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
  /** The job's id. A task of an array has the id of the whole array. */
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

/** Writes ascending indices as sbatch reads them, such as "1-3,7". */
export function formatRanges(indices: readonly number[]): string {
  const ranges: [number, number][] = [];
  for (const index of indices) {
    const last = ranges.at(-1);
    if (last?.[1] === index - 1) last[1] = index;
    else ranges.push([index, index]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}
