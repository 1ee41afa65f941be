import { type Command, InvalidArgumentError } from "commander";
import { isSameFile } from "../../contract/stat.js";
import type { LogOptions } from "../../fit/index.js";
import { InputError } from "../../math/input-error.js";
import { parseNumber } from "../arguments.js";
import { print, printJson } from "../output.js";

function addCondition(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf("=", 1);
  if (at < 0) throw new InvalidArgumentError("Write it as column=value.");
  return { ...earlier, [text.slice(0, at).trim()]: text.slice(at + 1).trim() };
}

function parsePlotPath(path: string): string {
  if (!/\.(png|pdf)$/i.test(path)) throw new InvalidArgumentError("Its name must end in .png or .pdf.");
  return path;
}

export function defineFit(program: Command): void {
  program
    .command("fit")
    .description("say which decay law a training log follows, with its rate and floor")
    .argument("[log]", 'a text, CSV or JSON log, a TensorBoard event file or folder, or "-" for standard input')
    .option("--column <name>", "the loss column, by name or position")
    .option("--step-column <name>", 'the step column, by name or position, or "none" to count rows')
    .option("--where <column=value>", "use only the rows with this value (repeatable)", addCondition)
    .option("--target <loss>", "estimate the step at which the loss reaches this", parseNumber)
    .option("--plot <file>", "draw the log and the fit, as .png or .pdf", parsePlotPath)
    .action(async (log: string | undefined, options: LogOptions & { plot?: string; json?: true }) => {
      if (log === undefined && process.stdin.isTTY) throw new InputError("Name a log, or pipe one to standard input.");
      if (log && options.plot && isSameFile(log, options.plot)) throw new InputError("--plot names the log itself.");
      const { fitLog } = await import("../../fit/index.js");
      const fit = await fitLog(log === undefined || log === "-" ? process.stdin : log, options);
      if (options.plot) await (await import("../../report/plot-file.js")).writePlots(fit.plots, options.plot);
      const { plots: _, ...figures } = fit;
      if (options.json) printJson(figures);
      else print((await import("../../report/decay-text.js")).describeDecay(fit, options.target));
    });
}
