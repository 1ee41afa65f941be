import { createHash } from "node:crypto";
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const SOURCE = /\.(?:[cm]?[jt]sx?|py)$/i;
const QUOTED = /["'`]([^"'`\n\0]{1,200})(?=["'`])/g;
const PYTHON_IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|.*)/gm;

/** Each string in a script may be an import, or the file of a `command`. */
function scriptReferences(file: string, text: string): string[] {
  return [...text.matchAll(QUOTED)].flatMap(([, name]) => {
    const path = resolve(dirname(file), name);
    const stems = name.startsWith(".") ? [path, join(path, "index")] : [];
    const completed = stems.flatMap((stem) => ["ts", "mts", "js", "mjs", "cjs"].map((ending) => `${stem}.${ending}`));
    // TypeScript imports "./adam.ts" as "./adam.js".
    return [path, path.replace(/js$/, "ts"), ...completed];
  });
}

function pythonReferences(file: string, text: string, roots: readonly string[]): string[] {
  return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, dots, from = "", names]) => {
    const folders = dots ? [join(file, "../".repeat(dots.length))] : [dirname(file), ...roots];
    return (names.match(/[\w.]+/g) ?? []).flatMap((name) => {
      const steps = `${from}.${name}`.split(".").filter(Boolean);
      const modules = folders.flatMap((folder) => steps.map((_, i) => join(folder, ...steps.slice(0, i + 1))));
      return modules.flatMap((module) => [`${module}.py`, join(module, "__init__.py")]);
    });
  });
}

function isSource(path: string): boolean {
  try {
    return SOURCE.test(path) && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
  } catch {
    // Most strings are no path at all, and some are too long to be one.
    return false;
  }
}

/**
 * A hash of a subject file and of the project's source files that it reaches, since the subject file is often only an
 * adapter. Installed packages are left out. Paths and line endings are too, as they differ between checkouts.
 */
export function hashSources(target: string): string {
  const hash = createHash("sha256");
  const roots = [dirname(target), ".", "src"];
  const files = new Set([realpathSync(target)]);
  for (const file of files) {
    const text = readFileSync(file, "utf8").replaceAll("\r\n", "\n");
    hash.update(text).update("\0");
    const references = /\.py$/i.test(file) ? pythonReferences(file, text, roots) : scriptReferences(file, text);
    for (const path of new Set(references)) if (isSource(path)) files.add(realpathSync(path));
  }
  return hash.digest("hex");
}
