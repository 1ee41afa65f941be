import type { Command } from "commander";
import { CAMPAIGN_OPTIONS, EXECUTOR_OPTIONS } from "../../contract/options.js";
import { InputError } from "../../math/input-error.js";
import type { IdentifyOptions } from "../../run/identify.js";
import { addOptions } from "../arguments.js";
import { print, printJson } from "../output.js";

export function defineIdentify(program: Command): void {
  const { subject, seed } = CAMPAIGN_OPTIONS;
  const command = program
    .command("identify")
    .description("name the algorithm, convention and hyperparameters that the code really has")
    .argument("<target>", "a subject file or a built-in");
  addOptions(command, { subject, seed, ...EXECUTOR_OPTIONS }).action(
    async (target: string, flags: IdentifyOptions & { json?: true }) => {
      const found = await (await import("../../run/identify.js")).identifyEach(target, flags);
      const identities = found.flatMap((one) => (one instanceof InputError ? [] : one));
      const error = found.flatMap((one) => (one instanceof InputError ? one.message : [])).join("\n") || undefined;
      if (identities.length === 0) throw new InputError(error as string);
      // The first subject's fields stand at the top, so that a script for one subject need not index.
      if (flags.json) printJson({ ...identities[0], subjects: identities, error });
      else print(identities.map(({ subject, details }) => `${subject}: ${details.join("\n  ")}`).join("\n"));
      if (error) throw new InputError(error);
      process.exitCode = identities.every(({ like }) => like) ? 0 : 1;
    },
  );
}
