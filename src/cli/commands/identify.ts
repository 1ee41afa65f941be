import type { Command } from "commander";
import { InputError } from "../../math/input-error.js";
import { parseInteger } from "../arguments.js";
import { print, printJson } from "../output.js";

interface Flags {
  subject?: string;
  seed?: number;
  python?: string;
  json?: boolean;
}

export function defineIdentify(program: Command): void {
  program
    .command("identify")
    .description("name the algorithm, convention and hyperparameters that the code really has")
    .argument("<target>", "a subject file or a built-in")
    .option("--subject <name>", "only this subject of the target")
    .option("--seed <n>", "the seed of all random choices (default: 1)", parseInteger)
    .option("--python <path>", "the interpreter for a .py target")
    .option("--json", "print one JSON object")
    .action(async (target: string, flags: Flags) => {
      const { pickSubject, withEntries } = await import("../../subjects/target.js");
      const { identify } = await import("../../identify/identify.js");
      const faults: string[] = [];
      const identities = await withEntries(target, flags, (entries) =>
        (flags.subject ? [pickSubject(entries, flags.subject)] : entries).flatMap((entry) => {
          if ("subject" in entry) return identify(entry.subject, flags.seed);
          faults.push(entry.error);
          return [];
        }),
      );
      const error = faults.join("\n") || undefined;
      if (identities.length === 0) throw new InputError(error as string);
      // The first subject's fields stand at the top, so that a script for one subject need not index.
      if (flags.json) printJson({ ...identities[0], subjects: identities, error });
      else print(identities.map(({ subject, details }) => `${subject}: ${details.join("\n  ")}`).join("\n"));
      if (error) throw new InputError(error);
      process.exitCode = identities.every(({ like }) => like) ? 0 : 1;
    });
}
