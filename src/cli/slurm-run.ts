import { plainText } from "../report/terminal.js";
import { formatRanges } from "../run/slurm/client.js";
import type { SplitRun } from "../run/slurm/scripts.js";
import { type Submission, submitMissing } from "../run/slurm/submit.js";
import { type MergeFlags, runMerge } from "./commands/merge.js";
import { print, printJson } from "./output.js";

const MOST_RETRIES_SHOWN = 5;

function describe({ folder, count, finished, waiting, submitted, retries, arrayJob, mergeJob }: Submission): string {
  const some = (indices: number[]): string =>
    `shard${indices.length > 1 ? "s" : ""} ${formatRanges(indices)} of ${count}`;
  const lines = [
    ...retries.slice(0, MOST_RETRIES_SHOWN).map(({ index, reason }) => `Last time, shard ${index} ${reason}`),
    finished.length > 0 && `Finished: ${some(finished)}`,
    waiting.length > 0 && `Queued or running: ${some(waiting)}`,
    submitted.length > 0 && `Submitted: ${some(submitted)}, as job ${arrayJob}`,
    mergeJob && `Job ${mergeJob} merges them. There is no verdict yet: for that, run this command again`,
    `Scripts, logs and results are in ${folder}`,
  ];
  return plainText(lines.flatMap((line) => (line ? `${line.replace(/\.$/, "")}.` : [])).join("\n"));
}

/** Submits what is missing or, once nothing is, gives the merged verdict. */
export async function runOnSlurm(run: SplitRun, flags: MergeFlags & { wait?: boolean }): Promise<void> {
  const submission = await submitMissing(run, flags.wait ? (queued) => console.error(describe(queued)) : undefined);
  const { folder, mergeJob } = submission;
  if (mergeJob && !flags.wait) return flags.json ? printJson({ slurm: submission }) : print(describe(submission));
  if (!mergeJob) console.error(`Every shard in ${folder} is finished. To run them afresh, delete that folder.`);
  await runMerge([folder], { ...flags, results: flags.results ?? `${folder}/results.json` });
}
