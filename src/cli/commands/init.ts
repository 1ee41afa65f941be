import type { Command } from "commander";
import { print, printJson } from "../output.js";

export function defineInit(program: Command): void {
  program
    .command("init")
    .description("write a working config and vitest file here; nothing is overwritten")
    .option("--python", "write a pytest file instead")
    .action(async ({ python = false, json }: { python?: boolean; json?: boolean }) => {
      const { scaffold } = await import("../init/scaffold.js");
      const result = await scaffold(python);
      if (json) return printJson(result);
      for (const name of result.written) print(`Wrote ${name}.`);
      for (const name of result.kept) print(`${name} is already there, and was left as it is.`);
      print(`\nNext:\n${result.next.map((command) => `  ${command}`).join("\n")}`);
    });
}
