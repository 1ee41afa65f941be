import type { Command } from "commander";
import type { CifarResults } from "../cifar/results.js";
import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import type { CheckOptions } from "../run/options.js";
import { print, printJson, wantsColour } from "./output.js";

/** These flags are shared by the commands that give findings. */
export interface OutputFlags {
  json?: boolean;
  verbose?: boolean;
  results?: string;
  certificates?: string;
  report?: string;
  junit?: string;
  markdown?: string;
  /** Whether the subjects are built-ins, where the target and this folder do not tell. */
  builtIn?: boolean;
}

export function addOutputFlags(command: Command): Command {
  return command
    .option("--results <file>", "save the findings, for report and merge")
    .option("--report <folder>", "also write the report")
    .option("--verbose", "list and explain every finding, and not only the failures");
}

export function addSummaryFlags(command: Command): Command {
  return command
    .option("--junit <file>", "also write JUnit XML")
    .option("--markdown <file>", "also write a summary for a pull request");
}

async function writeSummaries(
  results: Results,
  target: string | undefined,
  { junit, markdown }: OutputFlags,
): Promise<void> {
  const { writeAtomically } = await import("../contract/write.js");
  if (junit) await writeAtomically(junit, (await import("../report/junit.js")).toJUnit(results, target));
  if (markdown) await writeAtomically(markdown, (await import("../report/markdown.js")).toMarkdown(results, target));
}

/** Runs `work` with a progress bar on a terminal. Ctrl-C aborts it, and a second Ctrl-C ends the process. */
export async function withProgress<T>(
  work: (controls: Pick<CheckOptions, "signal" | "onProgress">) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort();
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  const format = "{bar} {value}/{total} checks, {eta_formatted} left";
  const bar = process.stderr.isTTY
    ? new (await import("cli-progress")).default.SingleBar({ format, clearOnComplete: true })
    : undefined;
  try {
    return await work({
      signal: controller.signal,
      onProgress: (done, total) => (done === 1 ? bar?.start(total, done) : bar?.update(done)),
    });
  } finally {
    bar?.stop();
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}

/**
 * Saves, prints and sets the exit status. What cannot be saved is still printed, before the error.
 * `extra` is added to the JSON output.
 */
export async function deliver(
  results: Results,
  target: string | undefined,
  flags: OutputFlags,
  extra?: object,
): Promise<void> {
  const [
    { saveCertificates, saveEvidence },
    { exitStatus },
    { formatResults },
    { formatAudit },
    { isAudit },
    { RESULTS_FORMAT },
    { writeStored },
    { isBuiltInTarget },
  ] = await Promise.all([
    import("../run/counterexamples.js"),
    import("../run/conclude.js"),
    import("../report/results-text.js"),
    import("../report/audit-terminal.js"),
    import("../report/audit-table.js"),
    import("../contract/results.js"),
    import("../contract/stored.js"),
    import("../subjects/target.js"),
  ]);
  try {
    await saveEvidence(results.findings, flags.builtIn ?? isBuiltInTarget(target))
      .finally(() => flags.certificates && saveCertificates(results.findings, flags.certificates))
      .finally(() => flags.results && writeStored(flags.results, RESULTS_FORMAT, results));
  } finally {
    const brief = ({ plots: _, certificate: __, ...finding }: Finding): Finding => finding;
    const format = isAudit(results) ? formatAudit : formatResults;
    if (flags.json) printJson({ ...extra, ...results, findings: results.findings.map(brief) });
    else print(format(results, { target, verbose: flags.verbose, colour: wantsColour() }));
  }
  await writeSummaries(results, target, flags);
  if (flags.report && !results.partial) {
    const files = await (await import("../report/index.js")).writeReport(results, flags.report);
    console.error(`Wrote ${files.length} files to ${flags.report}.`);
  }
  process.exitCode = exitStatus(results);
}

export async function deliverCifar(results: CifarResults, flags: OutputFlags): Promise<void> {
  const { CIFAR_FORMAT, formatCifarResults } = await import("../cifar/index.js");
  const { stamp, writeStored } = await import("../contract/stored.js");
  const { exitStatus } = await import("../run/conclude.js");
  if (flags.json) printJson(stamp(CIFAR_FORMAT, results));
  else print(formatCifarResults(results));
  if (flags.results) await writeStored(flags.results, CIFAR_FORMAT, results);
  if (flags.report) await (await import("../report/index.js")).writeReport(results, flags.report);
  process.exitCode = exitStatus(results);
}
