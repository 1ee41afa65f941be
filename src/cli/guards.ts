import { closeSync, openSync, readSync } from "node:fs";
import type { Command } from "commander";
import { CLAIM_OPTIONS } from "../contract/options.js";
import { isSameFile, statIfAny } from "../contract/stat.js";
import { refuseForeignReport } from "../report/own-files.js";

/** The beginning of the file that each flag writes. */
const OUTPUTS: Record<string, RegExp> = {
  results: /^\s*\{\s*"format":\s*"ratecheck-(results|cifar)"/,
  certificate: /^\s*\{\s*"format":\s*"ratecheck-certificate"/,
  junit: /^<\?xml.*<testsuites/s,
  markdown: /^## ratecheck/,
};

/** Flags of which a second use would silently drop the first, and with it something that was to be checked. */
const SINGLE = [...Object.keys(CLAIM_OPTIONS), "subject", "only", "waive", "column", "optimizer", "model"];

function beginningOf(path: string): string {
  if (!statIfAny(path)?.isFile()) return "";
  const buffer = Buffer.alloc(100);
  const file = openSync(path, "r");
  const length = readSync(file, buffer);
  closeSync(file);
  return buffer.toString("utf8", 0, length);
}

/** An output may replace only an earlier output of its kind, so a slip of the shell costs no source file or baseline. */
function refuseOverwriting(command: Command): void {
  const flags = command.opts<Record<string, string | undefined>>();
  const taken = new Map(flags.baseline ? [["baseline", flags.baseline]] : []);
  for (const [flag, earlier] of Object.entries(OUTPUTS)) {
    const path = flags[flag];
    if (path === undefined) continue;
    const [other] = [...taken].find(([, file]) => isSameFile(file, path)) ?? [];
    if (other) command.error(`error: --${flag} would overwrite ${path}, which --${other} names too`);
    taken.set(flag, path);
    const beginning = beginningOf(path);
    if (beginning !== "" && !earlier.test(beginning)) {
      command.error(
        `error: --${flag} would overwrite ${path}, which is another kind of file. Choose a new name, or delete it`,
      );
    }
  }
  const report = flags.report ?? flags.out;
  if (report !== undefined) refuseForeignReport(report);
}

export function addGuards(program: Command): void {
  program.hook("preAction", (_, command) => refuseOverwriting(command));
  for (const command of program.commands) {
    for (const option of command.options) {
      const flag = option.name();
      if (!SINGLE.includes(flag) || option.variadic || option.isBoolean()) continue;
      let uses = 0;
      command.on(`option:${flag}`, () => {
        if (++uses > 1) command.error(`error: --${flag} may be given only once`);
      });
    }
  }
}
