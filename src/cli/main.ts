#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../contract/package.js";
import { defineAudit } from "./commands/audit.js";
import { defineCheck } from "./commands/check.js";
import { defineCifar } from "./commands/cifar.js";
import { defineFit } from "./commands/fit.js";
import { defineGate } from "./commands/gate.js";
import { defineIdentify } from "./commands/identify.js";
import { defineInit } from "./commands/init.js";
import { defineList } from "./commands/list.js";
import { defineMerge } from "./commands/merge.js";
import { defineReplay } from "./commands/replay.js";
import { defineReport } from "./commands/report.js";
import { defineWorstCase } from "./commands/worst-case.js";
import { addGuards } from "./guards.js";
import { arrangeHelp } from "./help.js";
import { exitOnceFlushed, flushed, print, printJson } from "./output.js";

const program = new Command("ratecheck")
  .description("Checks that optimizer code converges as theory says.")
  .version(VERSION)
  .exitOverride()
  .configureOutput({ writeOut: (text) => print(text.trimEnd()) })
  .addHelpText(
    "after",
    "\nRun ratecheck <command> --help for its options and an example.\nExit status: 0 if all holds, 1 if anything is refuted, regressed or inconclusive, 2 for bad input.",
  );

for (const define of [
  defineInit,
  defineCheck,
  defineGate,
  defineAudit,
  defineIdentify,
  defineWorstCase,
  defineReplay,
  defineFit,
  defineReport,
  defineCifar,
  defineMerge,
  defineList,
])
  define(program);
for (const command of program.commands) command.option("--json", "print one JSON object");
addGuards(program);
arrangeHelp(program);

try {
  await program.parseAsync();
} catch (error) {
  const usage = error instanceof CommanderError;
  process.exitCode = usage && error.exitCode === 0 ? 0 : 2;
  const { name, message, stack } = error as Error;
  if (!usage) console.error(name === "InputError" ? `error: ${message}` : `This is a bug in ratecheck:\n${stack}`);
  if (process.exitCode === 2 && process.argv.includes("--json") && !(await flushed())) printJson({ error: message });
}
// A subject may have left a timer or a socket open.
await exitOnceFlushed();
