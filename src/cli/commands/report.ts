import type { Command } from "commander";
import { formatCount } from "../../math/format.js";
import type { Reportable } from "../../report/index.js";
import { withProgress } from "../campaign.js";
import { print, printJson } from "../output.js";

async function readResults(path: string): Promise<Reportable> {
  return (await (await import("../../run/merge-files.js")).readResultsFile(path)).results;
}

async function runDefaultCheck(): Promise<Reportable> {
  const [{ check }, { exitStatus }] = await Promise.all([
    import("../../run/check.js"),
    import("../../run/conclude.js"),
  ]);
  const results = await withProgress((controls) => check(undefined, controls));
  process.exitCode = exitStatus(results);
  return results;
}

export function defineReport(program: Command): void {
  program
    .command("report")
    .description("write a PDF, an HTML page and a PNG for each figure")
    .argument("[results...]", "files saved by --results (default: run check first)")
    .option("--out <folder>", "where to write", "ratecheck-report")
    .action(async (paths: string[], { out, json }: { out: string; json?: true }) => {
      const results = paths.length > 0 ? await Promise.all(paths.map(readResults)) : await runDefaultCheck();
      const { writeReport } = await import("../../report/index.js");
      const [pdf, html, ...figures] = await writeReport(results, out);
      if (json) printJson({ pdf, html, figures });
      else print(`Wrote ${pdf}, ${html} and ${formatCount(figures.length, "PNG figure")}.`);
    });
}
