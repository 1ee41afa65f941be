import type { Command } from "commander";
import type { Results } from "../../contract/results.js";
import { isSameFile } from "../../contract/stat.js";
import { InputError } from "../../math/input-error.js";
import type { ResultsFile } from "../../run/merge-files.js";
import { addOutputFlags, deliver, deliverCifar, type OutputFlags } from "../campaign.js";

export interface MergeFlags extends OutputFlags {
  certificate?: string;
}

async function deliverFindings(results: Results, files: ResultsFile<Results>[], flags: MergeFlags): Promise<void> {
  const { target, builtIn, horizons } = files[0].results.shard ?? {};
  if (!horizons) return deliver(results, target, { ...flags, builtIn });
  const { joinHorizons, saveCurveCertificate } = await import("../../run/merge-curve.js");
  const extra = {};
  try {
    Object.assign(extra, joinHorizons(files));
    Object.assign(extra, { certificate: await saveCurveCertificate(results, flags.certificate) });
  } finally {
    await deliver(results, target, { ...flags, builtIn, certificates: undefined }, extra);
  }
}

export async function runMerge(paths: readonly string[], flags: MergeFlags): Promise<void> {
  const { isCifar, readShardsAt } = await import("../../run/merge-files.js");
  const { mergeFiles } = await import("../../run/merge.js");
  const files: ResultsFile[] = [];
  for (const path of paths) files.push(...(await readShardsAt(path)));
  const outputs = [flags.results, flags.certificate].flatMap((path) => path ?? []);
  const results = await mergeFiles(files);
  const overwritten = files.find(({ path }) => outputs.some((output) => isSameFile(output, path)));
  if (overwritten) throw new InputError(`${overwritten.path} is one of the shards. Write to another file.`);
  await (isCifar(results)
    ? deliverCifar(results, flags)
    : deliverFindings(results, files as ResultsFile<Results>[], flags));
}

export function defineMerge(program: Command): void {
  addOutputFlags(
    program
      .command("merge")
      .description("join the shards of check, audit, worst-case or cifar into the result of a single run")
      .argument("<results...>", "the shards' results files, or folders that hold them")
      .option("--certificates <folder>", "for check: save the proof of each certified bound")
      .option("--certificate <file>", "for worst-case: where to save the proof (default: in .ratecheck)"),
  ).action(runMerge);
}
