import { join } from "node:path";
import * as z from "zod";
import type { Finding } from "../contract/finding.js";
import { type StoredFormat, toJson, writeStored } from "../contract/stored.js";
import { writeAtomically } from "../contract/write.js";
import { deriveSeed } from "../math/random.js";

/** It names its subject, but never a file: opening it runs no code that the user has not named. */
export interface Counterexample {
  subject: string;
  builtIn: boolean;
  check: string;
  id: string;
  statement: string;
  input: unknown;
}

export const COUNTEREXAMPLE_FORMAT: StoredFormat<Counterexample> = {
  kind: "counterexample",
  version: 1,
  schema: z.object({
    subject: z.string(),
    builtIn: z.boolean(),
    check: z.string(),
    id: z.string(),
    statement: z.string(),
    input: z.unknown(),
  }),
};

export const COUNTEREXAMPLE_FOLDER = ".ratecheck";

/** Safe on every file system. Where cleaning changes more than a slash in the id, a hash keeps names apart. */
export function fileNameOf({ subject, check, id }: Finding, suffix = ""): string {
  const text = [subject, check, ...(id === check ? [] : [id.replaceAll("/", ".")])].join("-");
  const clean = text
    .replace(/[^a-z0-9_.-]+|^[.-]+/g, (run) => run.toLowerCase().replace(/[^a-z]+/g, "_"))
    .slice(0, 120);
  return `${clean}${clean === text ? "" : `-${deriveSeed(0, subject, check, id).toString(36)}`}${suffix}.json`;
}

/** Saves each refutation's counterexample or script, and notes the file in its finding. */
export async function saveEvidence(
  findings: readonly Finding[],
  builtIn: boolean,
  folder = COUNTEREXAMPLE_FOLDER,
): Promise<void> {
  for (const finding of findings) {
    const { subject, check, id, statement, counterexample: input } = finding;
    if (finding.script) {
      finding.file = join(folder, fileNameOf(finding).replace(/\.json$/, ".py"));
      await writeAtomically(finding.file, finding.script);
    }
    if (finding.verdict !== "refuted" || input === undefined) continue;
    const file = join(folder, fileNameOf(finding));
    await writeStored(file, COUNTEREXAMPLE_FORMAT, { subject, builtIn, check, id, statement, input });
    finding.file = file;
  }
}

export async function saveCertificates(findings: readonly Finding[], folder: string): Promise<void> {
  for (const finding of findings.filter(({ certificate }) => certificate !== undefined)) {
    finding.file = join(folder, fileNameOf(finding));
    await writeAtomically(finding.file, `${toJson(finding.certificate)}\n`);
  }
}
