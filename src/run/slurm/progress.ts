import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { CifarResults } from "../../cifar/results.js";
import { packagePath } from "../../contract/package.js";
import type { Results } from "../../contract/results.js";
import { InputError, messageOf } from "../../math/input-error.js";
import { isCifar, readResultsFile } from "../merge-files.js";

const labelOf = (results: Results | CifarResults): { run: string; total: number } | undefined =>
  isCifar(results) ? results.shard && { ...results.shard, run: results.shard.experiment } : results.shard;

const BEYOND_ANY_JOB = Number.MAX_SAFE_INTEGER;

/**
 * Runs a shard so far along that it has no job. That refuses bad input before it waits in a queue, and gives the hash
 * that `merge` will go by, and the number of jobs.
 */
export async function identifyRun(command: readonly string[]): Promise<{ run: string; total: number }> {
  const folder = await mkdtemp(join(tmpdir(), "ratecheck-"));
  const results = join(folder, "empty.json");
  // The machine that submits need not have the GPU that the jobs ask for.
  const here = command[0] === "cifar" ? ["--backend", "wasm"] : [];
  const args = [...command, ...here, "--shard", `${BEYOND_ANY_JOB}/${BEYOND_ANY_JOB}`, "--results", results];
  try {
    await promisify(execFile)(process.execPath, [packagePath("dist", "cli.js"), ...args]).catch((error) => {
      throw new InputError(error.stderr?.trim().replace(/^error: /m, "") || messageOf(error));
    });
    return labelOf((await readResultsFile(results)).results) as { run: string; total: number };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Why a shard has to be run, or nothing if it is done. A refutation is a result like any other. */
export async function shortfallOf(path: string, run: string): Promise<string | undefined> {
  if (!existsSync(path)) return "left no results";
  try {
    const { results } = await readResultsFile(path);
    if (labelOf(results)?.run !== run) return "ran other code than is here now";
    if (!isCifar(results) && results.partial) return "was interrupted";
    const fault = results.findings.find(({ error }) => error);
    return fault && `could not run a check: ${fault.details[0]}`;
  } catch (error) {
    return `left results that cannot be used: ${messageOf(error)}`;
  }
}
