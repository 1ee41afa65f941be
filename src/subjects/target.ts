import { existsSync, statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isModuleNamespaceObject } from "node:util/types";
import type { Jiti } from "jiti";
import { DISCOVER } from "../contract/library.js";
import type { Subject } from "../contract/subject.js";
import { InputError, messageOf, suggest } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { BUILT_IN_NAMES } from "./resolve.js";
import type { ResolvedSubject } from "./resolved.js";
import { type Pending, Programs } from "./transport/index.js";
import { isPythonFile, type LaunchOptions } from "./transport/launch.js";

/** A subject file, a built-in's name, or subjects given in code. */
export type Target = string | Subject | readonly Subject[];

export type TargetOptions = LaunchOptions;

const CONFIG_FILE = "ratecheck.config.ts";
const EXTENSIONS = [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".py"];

/** With no target: the config file if there is one, and otherwise the built-in catalogue. */
export function defaultTarget(): Target {
  return existsSync(CONFIG_FILE) ? CONFIG_FILE : OPTIMIZERS;
}

export function isFileTarget(target: Target): target is string {
  return typeof target === "string" && !BUILT_IN_NAMES.includes(target);
}

export function isBuiltInTarget(target: Target = defaultTarget()): boolean {
  return target === OPTIMIZERS || (typeof target === "string" && !isFileTarget(target));
}

export function isPythonTarget(target: Target): target is string {
  return isFileTarget(target) && (target.startsWith(DISCOVER) || isPythonFile(target));
}

function requireSubjectFile(path: string): void {
  if (!existsSync(path)) {
    if (/[./\\]/.test(path)) throw new InputError(`There is no file ${path}.`);
    throw new InputError(`"${path}" is neither a file nor a built-in. ${suggest(path, BUILT_IN_NAMES)}`);
  }
  if (!statSync(path).isFile() || !EXTENSIONS.includes(extname(path).toLowerCase())) {
    throw new InputError(`${path} is not a subject file: those end in .ts, .js, .mjs or .py.`);
  }
}

/** A loader that follows the `paths` of the tsconfig.json nearest to the file, or of one that it references. */
async function loaderFor(file: string): Promise<Jiti> {
  const { createJiti } = await import("jiti");
  try {
    const { referencedAliases } = await import("./tsconfig.js");
    return createJiti(file, { interopDefault: false, tsconfigPaths: dirname(file), alias: referencedAliases(file) });
  } catch {
    // A tsconfig.json that cannot be read must not stop a subject that has no need of it.
    return createJiti(file, { interopDefault: false });
  }
}

type Exports = { default?: Exports; __esModule?: boolean };

/**
 * A CommonJS module comes as the default export when it is first imported, and bare after that. If tsc wrote it, the
 * real default export is inside.
 */
function defaultExportOf(exports: Exports): unknown {
  const isBare = !isModuleNamespaceObject(exports) && Object.keys(exports ?? {}).length > 0;
  const value = isBare ? exports : exports?.default;
  return value?.__esModule ? value.default : value;
}

async function importSubjects(path: string): Promise<unknown> {
  requireSubjectFile(path);
  let exports: Exports;
  try {
    exports = await (await loaderFor(resolve(path))).import(pathToFileURL(resolve(path)).href);
  } catch (error) {
    throw new InputError(`Cannot load ${path}: ${messageOf(error)}`, { cause: error });
  }
  const declared = defaultExportOf(exports);
  if (declared === undefined) {
    throw new InputError(`${path} has no default export. Write "export default { name, like, method }".`);
  }
  return declared;
}

/** One subject of a target, or why it cannot be used. */
export type Entry = { name: string; subject: ResolvedSubject } | { name: string; error: string };

export interface OpenTarget {
  entries: Entry[];
  /** Why the subject's program had to be stopped. A check may have taken that for a refusal, so ask after each. */
  failureOf(name: string): string | undefined;
  /** Ends any child processes. */
  close(): Promise<void>;
}

/** What a target declares, not yet validated. */
export async function loadTarget(target: Target): Promise<unknown[]> {
  let exported: unknown = target;
  if (isFileTarget(target)) exported = await importSubjects(target);
  else if (typeof target === "string") exported = OPTIMIZERS[BUILT_IN_NAMES.indexOf(target)];
  const declared = [exported].flat();
  if (declared.length === 0) throw new InputError("The target has no subjects.");
  return declared;
}

/** A fault in one subject spoils only its own entry. */
function entriesOf(pending: readonly Pending[]): Entry[] {
  return pending.map(({ name, resolve }, index): Entry => {
    try {
      const subject = resolve();
      if (pending.findIndex((other) => other.name === name) < index) {
        throw new InputError(`Two subjects are named ${name}.`);
      }
      return { name, subject };
    } catch (error) {
      return { name, error: messageOf(error) };
    }
  });
}

/** Loads a target and starts its programs, after which every subject is ordinary synchronous code. */
export async function openTarget(target: Target, options: TargetOptions = {}): Promise<OpenTarget> {
  const programs = new Programs(resolve(isFileTarget(target) ? dirname(target) : "."), options);
  try {
    let pending: Pending[];
    if (isPythonTarget(target)) {
      if (!target.startsWith(DISCOVER)) requireSubjectFile(target);
      pending = programs.python(target);
    } else pending = (await loadTarget(target)).map((declared) => programs.prepare(declared));
    const entries = entriesOf(pending);
    const failureOf = (name: string): string | undefined => {
      const entry = entries.find((candidate) => candidate.name === name);
      return entry && "subject" in entry ? programs.failureOf(entry.subject) : undefined;
    };
    return { entries, failureOf, close: async () => programs.close() };
  } catch (error) {
    programs.close();
    throw error;
  }
}

export function subjectOf(entry: Entry): ResolvedSubject {
  if ("error" in entry) throw new InputError(entry.error);
  return entry.subject;
}

/** The subject that the user has named, or the only one, or the one whose name a stored file recorded. */
export function recordedSubject(entries: readonly Entry[], recorded: string, named?: string): ResolvedSubject {
  return subjectOf(pickSubject(entries, named ?? (entries.length > 1 ? recorded : undefined)));
}

/** The subject with this name, or the only one. */
export function pickSubject<T extends { name: string }>(subjects: readonly T[], name?: string): T {
  const names = subjects.map((subject) => subject.name);
  if (name === undefined && subjects.length === 1) return subjects[0];
  if (name === undefined) throw new InputError(`Say which subject with --subject. ${suggest("", names)}`);
  if (!names.includes(name)) throw new InputError(`The target has no subject "${name}". ${suggest(name, names)}`);
  return subjects[names.indexOf(name)];
}
