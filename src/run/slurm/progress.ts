import { existsSync } from "node:fs";
import type { CifarResults } from "../../cifar/results.js";
import type { Results } from "../../contract/results.js";
import type { RunIdentity } from "../../contract/shards.js";
import { messageOf } from "../../math/input-error.js";
import { isCifar, readResultsFile } from "../merge-files.js";

const labelOf = (results: Results | CifarResults): RunIdentity | undefined =>
  isCifar(results) ? results.shard && { ...results.shard, run: results.shard.experiment } : results.shard;

/** Why a shard has to be run, or nothing if it is done. A refutation is a result like any other. */
export async function shortfallOf(path: string, run: string): Promise<string | undefined> {
  if (!existsSync(path)) return "left no results";
  try {
    const { results } = await readResultsFile(path);
    if (!isCifar(results) && results.partial) return "was interrupted";
    if (labelOf(results)?.run !== run) return "ran other code than is here now";
    const fault = results.findings.find(({ error }) => error);
    return fault && `could not run a check: ${fault.details[0]}`;
  } catch (error) {
    return `left results that cannot be used: ${messageOf(error)}`;
  }
}
