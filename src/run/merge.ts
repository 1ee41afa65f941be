import type { CifarResults } from "../cifar/results.js";
import type { Results } from "../contract/results.js";
import { joinShards } from "../contract/shards.js";
import { InputError } from "../math/input-error.js";
import { conclude } from "./conclude.js";
import { isCifar, type ResultsFile, readShardsAt } from "./merge-files.js";

const SHARD_FLAG = /^--(shard|results)(=|$)/;

/** Turns the command of a shard into that of the whole run. */
function unsharded(command: readonly string[]): string[] {
  return command.filter((word, i) => !SHARD_FLAG.test(word) && SHARD_FLAG.exec(command[i - 1])?.[2] !== "");
}

function mergeFindings(files: readonly ResultsFile<Results>[]): Results {
  const pieces = joinShards(files.map(({ path, results }) => ({ path, ...results, items: results.findings })));
  const { seed, versions, command } = files[0].results;
  // What a shard saved is on its own machine, and may be from a round that is not the one shown.
  const findings = conclude(
    pieces.map(({ file: _, ...finding }) => finding),
    command,
  );
  return { command: unsharded(command), seed, versions, findings };
}

export async function mergeFiles(files: readonly ResultsFile[]): Promise<Results | CifarResults> {
  const trained = files.filter((file): file is ResultsFile<CifarResults> => isCifar(file.results));
  if (trained.length === 0) return mergeFindings(files as ResultsFile<Results>[]);
  const other = files.find(({ results }) => !isCifar(results));
  if (other) throw new InputError(`${other.path} is from another run than ${trained[0].path}, which is from cifar.`);
  return (await import("../cifar/results.js")).mergeCifarResults(trained);
}

/**
 * Joins all the shards of one run into the results that a single run gives. Each is a results file, a folder of them,
 * or what `check` or `runCifar` returned. It rejects if a shard is missing, repeated, partial or from another run.
 */
export function merge(shards: readonly Results[]): Promise<Results>;
export function merge(shards: readonly CifarResults[]): Promise<CifarResults>;
export function merge<T extends Results | CifarResults = Results>(shards: readonly string[]): Promise<T>;
export async function merge(shards: readonly (string | Results | CifarResults)[]): Promise<Results | CifarResults> {
  if (!Array.isArray(shards)) throw new InputError("merge takes an array of results, or of their paths.");
  const files: ResultsFile[] = [];
  for (const [i, shard] of shards.entries()) {
    if (typeof shard === "string") files.push(...(await readShardsAt(shard)));
    else if (Array.isArray(shard?.findings)) files.push({ path: `shards[${i}]`, results: shard });
    else throw new InputError(`shards[${i}] is neither a path nor results. Is an await missing?`);
  }
  return mergeFiles(files);
}
