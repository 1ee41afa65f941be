import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { packagePath } from "../../contract/package.js";
import { InputError, messageOf } from "../../math/input-error.js";
import { shellWord } from "../../report/terminal.js";
import { PYTHON_FILES, TYPESCRIPT_FILES } from "./templates.js";

interface Scaffold {
  written: string[];
  /** The files that were already there, and were left as they were. */
  kept: string[];
  /** The commands to run next. */
  next: string[];
}

function nextSteps(python: boolean): string[] {
  if (!python) return ["npx ratecheck check", "npx vitest run ratecheck.test.ts"];
  // The copy of this command that pip installs has no project file, and needs no installing.
  const installable = existsSync(packagePath("python", "pyproject.toml"));
  return [...(installable ? [`pip install ${shellWord(packagePath("python"))}`] : []), "pytest test_ratecheck.py"];
}

export async function scaffold(python: boolean): Promise<Scaffold> {
  const result: Scaffold = { written: [], kept: [], next: nextSteps(python) };
  for (const [name, text] of Object.entries(python ? PYTHON_FILES : TYPESCRIPT_FILES)) {
    try {
      await writeFile(name, text, { flag: "wx" });
      result.written.push(name);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") {
        throw new InputError(`Cannot write ${name}: ${messageOf(error)}`);
      }
      result.kept.push(name);
    }
  }
  return result;
}
