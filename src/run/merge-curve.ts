import { join } from "node:path";
import type { Results } from "../contract/results.js";
import { parseStored, writeStored } from "../contract/stored.js";
import { CERTIFICATE_FORMAT } from "../worst-case/certificate.js";
import { COUNTEREXAMPLE_FOLDER, fileNameOf } from "./counterexamples.js";

/**
 * Moves the proofs out of a worst-case curve's findings into one certificate, and notes its file in the last finding
 * that had one. Returns the file, if anything was proved.
 */
export async function saveCurveCertificate({ command, findings }: Results, path?: string): Promise<string | undefined> {
  const proved = findings.filter(({ certificate }) => certificate !== undefined);
  const last = proved.at(-1);
  if (!last) return undefined;
  const cases = proved.flatMap(
    ({ id, certificate }) => parseStored(`The proof for ${id}`, CERTIFICATE_FORMAT, certificate).cases,
  );
  const horizons = command[command.indexOf("--steps") + 1].replace("..", "-to-");
  const id = `${cases[0].question.class}-${horizons}`;
  const file = path ?? join(COUNTEREXAMPLE_FOLDER, fileNameOf({ ...last, id }, ".certificate"));
  await writeStored(file, CERTIFICATE_FORMAT, { subject: last.subject, cases });
  for (const finding of proved) delete finding.certificate;
  last.file = file;
  return file;
}
