import type { Command } from "commander";
import { InputError } from "../../math/input-error.js";
import type { IdentifyOptions } from "../../run/identify.js";
import { parseInteger, parseNumber } from "../arguments.js";
import { print, printJson } from "../output.js";

export function defineIdentify(program: Command): void {
  program
    .command("identify")
    .description("name the algorithm, convention and hyperparameters that the code really has")
    .argument("<target>", "a subject file or a built-in")
    .option("--subject <name>", "only this subject of the target")
    .option("--seed <n>", "the seed of all random choices (default: 1)", parseInteger)
    .option("--timeout <seconds>", "stop a subject that takes this long over one step (default: 10)", parseNumber)
    .option("--python <path>", "the interpreter for a .py target")
    .option("--json", "print one JSON object")
    .action(async (target: string, flags: IdentifyOptions & { json?: true }) => {
      const found = await (await import("../../run/identify.js")).identifyEach(target, flags);
      const identities = found.flatMap((one) => (one instanceof InputError ? [] : one));
      const error = found.flatMap((one) => (one instanceof InputError ? one.message : [])).join("\n") || undefined;
      if (identities.length === 0) throw new InputError(error as string);
      // The first subject's fields stand at the top, so that a script for one subject need not index.
      if (flags.json) printJson({ ...identities[0], subjects: identities, error });
      else print(identities.map(({ subject, details }) => `${subject}: ${details.join("\n  ")}`).join("\n"));
      if (error) throw new InputError(error);
      process.exitCode = identities.every(({ like }) => like) ? 0 : 1;
    });
}
