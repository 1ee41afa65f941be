import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { CifarResults } from "../cifar/results.js";
import { RESULTS_FORMAT, type Results } from "../contract/results.js";
import { kindOf, parseStored, readJson } from "../contract/stored.js";
import { InputError, messageOf } from "../math/input-error.js";

export interface ResultsFile<T extends Results | CifarResults = Results | CifarResults> {
  path: string;
  results: T;
}

export function isCifar(results: Results | CifarResults): results is CifarResults {
  return "runs" in results;
}

async function parse(path: string, json: unknown): Promise<ResultsFile> {
  if (kindOf(json) === "cifar") {
    return { path, results: parseStored(path, (await import("../cifar/results.js")).CIFAR_FORMAT, json) };
  }
  return { path, results: parseStored(path, RESULTS_FORMAT, json) };
}

/** The results of `check`, `worst-case` or `cifar`. */
export async function readResultsFile(path: string): Promise<ResultsFile> {
  return parse(path, await readJson(path));
}

/** A file, or every shard below a folder. Other files there, such as the result of an earlier merge, are passed over. */
export async function readShardsAt(path: string): Promise<ResultsFile[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [await readResultsFile(path)];
  const names = await readdir(path, { recursive: true }).catch((error) => {
    throw new InputError(`Cannot read ${path}: ${messageOf(error)}.`);
  });
  const shards: ResultsFile[] = [];
  for (const name of names.filter((name) => /\.json$/i.test(name)).sort()) {
    const file = join(path, name);
    // Some CI systems unpack each artifact into a folder that has its name.
    const json = (await stat(file).catch(() => undefined))?.isDirectory() ? undefined : await readJson(file);
    if (kindOf(json) && "shard" in (json as object)) shards.push(await parse(file, json));
  }
  if (shards.length === 0) throw new InputError(`There is no shard in the folder ${path}.`);
  return shards;
}
