import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Finding } from "../../contract/finding.js";
import { writeStored } from "../../contract/stored.js";
import { InputError } from "../../math/input-error.js";
import { newResults } from "../../run/check.js";
import { COUNTEREXAMPLE_FOLDER, fileNameOf } from "../../run/counterexamples.js";
import { DEFAULT_SEED } from "../../run/options.js";
import { takeShard } from "../../run/shards.js";
import { defaultTarget, isFileTarget, pickSubject, withSubjects } from "../../subjects/target.js";
import { CERTIFICATE_FORMAT } from "../../worst-case/certificate.js";
import { findingOf } from "../../worst-case/finding.js";
import { joinCurves } from "../../worst-case/join-curves.js";
import { questionOf, type WorstCase, worstCaseOf } from "../../worst-case/worst-case.js";
import { deliver } from "../campaign.js";
import type { WorstCaseFlags } from "./worst-case.js";

/** Saves all the proofs as one certificate, and notes the file in the last finding that has one. */
async function saveCertificate(
  worst: WorstCase[],
  findings: Finding[],
  flags: WorstCaseFlags,
): Promise<string | undefined> {
  const cases = worst.flatMap(({ certificate }) => certificate?.cases ?? []);
  if (cases.length === 0) return undefined;
  const finding = findings[worst.findLastIndex(({ certificate }) => certificate)];
  const { first, last, isRange } = flags.steps;
  const id = `${flags.class}-${isRange ? `${first}-to-` : ""}${last}${flags.shard ? `-part-${flags.shard.index}` : ""}`;
  const file = flags.certificate ?? join(COUNTEREXAMPLE_FOLDER, fileNameOf({ ...finding, id }, ".certificate"));
  await writeStored(file, CERTIFICATE_FORMAT, { subject: finding.subject, cases });
  finding.file = file;
  return file;
}

export async function runWorstCase(named: string | undefined, flags: WorstCaseFlags): Promise<void> {
  const { steps, certificate, shard: part, json: _, verbose: __, results, report: ___, ...options } = flags;
  questionOf({ ...options, steps: steps.last });
  const target = named ?? defaultTarget();
  if (typeof target !== "string") throw new InputError("Name a subject file or a built-in.");
  const paths = [isFileTarget(target) ? target : undefined, certificate, results].flatMap((path) =>
    path ? resolve(path) : [],
  );
  if (new Set(paths).size < paths.length)
    throw new InputError("The target, --certificate and --results must be different files.");

  const horizons = Array.from({ length: steps.last - steps.first + 1 }, (_, i) => steps.first + i);
  const { python: ____, ...identity } = options;
  const { worst, shard } = await withSubjects(target, options, async (subjects) => {
    const subject = pickSubject(subjects, options.subject);
    const source = part && isFileTarget(target) ? await readFile(target, "utf8") : target;
    const { jobs, shard } = takeShard(horizons, part, [Object.entries(identity).sort(), source]);
    return { shard, worst: jobs.map((horizon) => worstCaseOf(subject, { ...options, steps: horizon })) };
  });

  const pieces = worst.map(findingOf);
  const findings = shard ? pieces : joinCurves(pieces);
  const figures = steps.isRange
    ? {
        steps: worst.map(({ question }) => question.steps),
        status: worst.map(({ status }) => status),
        upper: worst.map(({ upper }) => upper),
        lower: worst.map(({ lower }) => lower),
      }
    : worst[0];
  const settings = Object.entries(identity).flatMap(([key, value]) => [
    `--${key}`,
    typeof value === "object" ? JSON.stringify(value) : `${value}`,
  ]);
  const command = [
    "worst-case",
    target,
    "--steps",
    steps.isRange ? `${steps.first}..${steps.last}` : `${steps.last}`,
    ...settings,
  ];
  const found = { ...newResults(command, options.seed ?? DEFAULT_SEED, findings), ...(shard && { shard }) };
  let file: string | undefined;
  try {
    file = await saveCertificate(worst, findings, flags);
  } finally {
    await deliver(found, target, flags, { ...figures, certificate: file });
  }
}
