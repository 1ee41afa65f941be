import type { Command } from "commander";
import type { ReplayOptions } from "../../run/replay.js";
import { parseNumber } from "../arguments.js";
import { print, printJson, wantsColour } from "../output.js";

export function defineReplay(program: Command): void {
  program
    .command("replay")
    .description("run a counterexample again, or verify a certificate")
    .argument("<file>", "a counterexample or a certificate")
    .argument("[target]", "the subject file or built-in to run it on")
    .option("--subject <name>", "this subject of the target")
    .option("--timeout <seconds>", "stop a subject that takes this long over one step (default: 10)", parseNumber)
    .option("--python <path>", "the interpreter for a .py target")
    .option("--json", "print one JSON object")
    .action(async (file: string, target: string | undefined, flags: ReplayOptions & { json?: boolean }) => {
      const { replay } = await import("../../run/replay.js");
      const { exitStatus } = await import("../../run/conclude.js");
      const { formatFinding } = await import("../../report/terminal.js");
      const finding = await replay(file, target, flags);
      if (flags.json) printJson({ ...finding, plots: undefined, certificate: undefined });
      else print(formatFinding(finding, { verbose: true, colour: wantsColour() }));
      process.exitCode = exitStatus({ findings: [finding] });
    });
}
