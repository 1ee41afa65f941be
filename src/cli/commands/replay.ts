import type { Command } from "commander";
import { CAMPAIGN_OPTIONS, EXECUTOR_OPTIONS } from "../../contract/options.js";
import type { ReplayOptions } from "../../run/replay.js";
import { addOptions } from "../arguments.js";
import { print, printJson, wantsColour } from "../output.js";

export function defineReplay(program: Command): void {
  const { timeout, python } = EXECUTOR_OPTIONS;
  const command = program
    .command("replay")
    .description("run a counterexample again, or verify a certificate")
    .argument("<file>", "a counterexample or a certificate")
    .argument("[target]", "the subject file or built-in to run it on");
  addOptions(command, { subject: CAMPAIGN_OPTIONS.subject, timeout, python }).action(
    async (file: string, target: string | undefined, flags: ReplayOptions & { json?: boolean }) => {
      const { replay } = await import("../../run/replay.js");
      const { exitStatus } = await import("../../run/conclude.js");
      const { formatFinding } = await import("../../report/terminal.js");
      const finding = await replay(file, target, flags);
      if (flags.json) printJson({ ...finding, plots: undefined, certificate: undefined });
      else print(formatFinding(finding, { verbose: true, colour: wantsColour() }));
      process.exitCode = exitStatus({ findings: [finding] });
    },
  );
}
