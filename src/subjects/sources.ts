import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, extname, join, resolve } from "node:path";
import { statIfAny } from "../contract/stat.js";

const SCRIPT = /\.[cm]?[jt]sx?$/i;
/** Data files are left out, since a subject may write to one. */
const OTHER_CODE = /\.(py|r|jl|m|rb|lua|sh|go|java|jar|exe|wasm|node|so|dylib|dll)$/i;
/** These stand for the installed packages. */
const LOCK_FILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "uv.lock", "poetry.lock"];
const PACKAGE_IMPORT = /\b(?:from|import|require)[\s(]*["']([^."'][^"'\n]*)["']/g;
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

/** A package that is the project itself, or another in its workspace. */
function linkedPackages(file: string, text: string): string[] {
  return [...text.matchAll(PACKAGE_IMPORT)].flatMap(([, name]) => {
    try {
      const entry = createRequire(file).resolve(name);
      return name.startsWith("ratecheck") || entry.includes("node_modules") ? [] : entry;
    } catch {
      return [];
    }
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

function isCode(path: string): boolean {
  const known = SCRIPT.test(path) || OTHER_CODE.test(path);
  try {
    const stats = known || extname(path) === "" ? statIfAny(path) : undefined;
    return stats?.isFile() === true && (known || (stats.mode & 0o100) !== 0);
  } catch {
    // Most strings are no path at all, and some are too long to be one.
    return false;
  }
}

function referencesOf(file: string, text: string, target: string): string[] {
  if (SCRIPT.test(file)) return [...scriptReferences(file, text), ...linkedPackages(file, text)];
  return /\.py$/i.test(file) ? pythonReferences(file, text, [dirname(target), ".", "src"]) : [];
}

/**
 * A hash of a subject file, the project's code that it reaches, and the lock files here: the subject file is often only
 * an adapter. Paths and line endings are left out, as they differ between checkouts.
 */
export function hashSources(target: string): string {
  const hash = createHash("sha256");
  const files = new Set([target, ...LOCK_FILES.filter((name) => existsSync(name))].map((path) => realpathSync(path)));
  for (const file of files) {
    const bytes = readFileSync(file);
    hash.update(bytes.toString("latin1").replaceAll("\r\n", "\n")).update("\0");
    for (const path of new Set(referencesOf(file, bytes.toString(), target)))
      if (isCode(path)) files.add(realpathSync(path));
  }
  return hash.digest("hex");
}
