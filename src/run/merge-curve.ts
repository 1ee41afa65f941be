import { join } from "node:path";
import { WORST_CASE_OPTIONS } from "../contract/options.js";
import type { Results } from "../contract/results.js";
import { type Horizon, joinShards } from "../contract/shards.js";
import { parseStored, writeStored } from "../contract/stored.js";
import { deriveSeed } from "../math/random.js";
import { CERTIFICATE_FORMAT } from "../worst-case/certificate.js";
import { COUNTEREXAMPLE_FOLDER, fileNameOf } from "./counterexamples.js";
import type { ResultsFile } from "./merge-files.js";

const stepsIn = (command: readonly string[]): string | undefined => command[command.indexOf("--steps") + 1];

/** A curve as `--json` gives it: a list of each figure. */
export function columnsOf(horizons: readonly Horizon[]): object {
  const keys = ["steps", "status", "upper", "lower"] as const;
  return Object.fromEntries(keys.map((key) => [key, horizons.map((horizon) => horizon[key])]));
}

export function joinHorizons(files: readonly ResultsFile<Results>[]): object {
  const horizons = joinShards(
    files.map(({ path, results: { shard } }) => ({ path, shard, items: shard?.horizons ?? [] })),
  );
  return stepsIn(files[0].results.command)?.includes("..") ? columnsOf(horizons) : horizons[0];
}

/** A hash of a command's further options, so that another question about one class does not replace this one's proof. */
function hashOfOptions(command: readonly string[]): string[] {
  const asked = Object.keys(WORST_CASE_OPTIONS).filter((key) => key !== "subject" && command.includes(`--${key}`));
  const words = asked.flatMap((key) => [key, command[command.indexOf(`--${key}`) + 1]]);
  return words.length > 0 ? [deriveSeed(0, ...words).toString(36)] : [];
}

/**
 * Moves the proofs out of a worst-case curve's findings into one certificate, and notes its file in the last finding
 * that had one. Returns the file, if anything was proved.
 */
export async function saveCurveCertificate({ command, findings }: Results, path?: string): Promise<string | undefined> {
  const proved = findings.filter(({ certificate }) => certificate !== undefined);
  const last = proved.at(-1);
  if (!last) return undefined;
  const parts = proved.map(({ id, certificate }) =>
    parseStored(`The proof for ${id}`, CERTIFICATE_FORMAT, certificate),
  );
  const [cases, proofs] = [parts.flatMap((part) => part.cases), parts.flatMap((part) => part.proofs)];
  const sums = parts.flatMap((part) => part.sums ?? []);
  const { question } = cases[0] ?? proofs[0] ?? sums[0];
  const id = [question.class, stepsIn(command)?.replace("..", "-to-"), ...hashOfOptions(command)].join("-");
  const file = path ?? join(COUNTEREXAMPLE_FOLDER, fileNameOf({ ...last, id }, ".certificate"));
  await writeStored(file, CERTIFICATE_FORMAT, {
    subject: last.subject,
    cases,
    proofs,
    ...(sums.length > 0 && { sums }),
  });
  for (const finding of proved) delete finding.certificate;
  last.file = file;
  return file;
}
