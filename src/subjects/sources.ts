import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../contract/package.js";
import { statIfAny } from "../contract/stat.js";
import { InputError } from "../math/input-error.js";
import type { TargetOptions } from "./target.js";

/** These stand for installed packages that are loaded late, or by a program in another language. */
const LOCK_FILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "uv.lock", "poetry.lock"];
/** What is read here describes the machine, and the shards of one run are on many. */
const SYSTEM = /^\/(proc|sys|dev|etc)\//;
/** The caller has loaded the target already, and each subject has its own time limit, so this is a last resort. */
const MOST_MINUTES = 15;
/** A larger file is a data set, and counts by its size. A string can hold twice this. */
const MOST_BYTES = 2 ** 28;

/** A line of the log: a path, and when it had last been modified, in nanoseconds. */
type Read = [path: string, modified: string];

/** Loads the target in a new process, in which every Node and Python program logs the files that it reads. */
function traceReads(target: string, { python, timeout }: TargetOptions): Read[] {
  const folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
  const { NODE_OPTIONS = "", PYTHONPATH, RATECHECK_CLIENT: _, ...inherited } = process.env;
  const env = {
    ...inherited,
    RATECHECK_READS: folder,
    NODE_OPTIONS: `${NODE_OPTIONS} --import=${pathToFileURL(packagePath("dist", "read-log.worker.js"))}`,
    PYTHONPATH: [packagePath("python", "ratecheck", "read_log"), PYTHONPATH].filter(Boolean).join(delimiter),
    // Otherwise what jiti reads would depend on what it has compiled before.
    JITI_FS_CACHE: "false",
  };
  try {
    const args = [packagePath("dist", "sources.worker.js"), target, JSON.stringify({ python, timeout })];
    const { error, signal } = spawnSync(process.execPath, args, {
      env,
      stdio: "ignore",
      timeout: MOST_MINUTES * 60_000,
      killSignal: "SIGKILL",
    });
    if (!existsSync(join(folder, "loaded")) || error || signal === "SIGINT" || signal === "SIGTERM") {
      throw new InputError(
        `Cannot tell which files ${target} loads: ${error?.message ?? signal ?? "it did not load"}.`,
      );
    }
    const lines = readdirSync(folder).flatMap((log) =>
      readFileSync(join(folder, log), "utf8").split("\n").slice(0, -1),
    );
    return lines.map((line) => JSON.parse(line));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * A folder in the log is an installed Python package. All its modules count, since which of them it imports may depend
 * on the machine's GPU.
 */
function filesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".py")).map((name) => join(path, name));
}

/** The version stands for ratecheck's own files, some of which are loaded only if there is time. */
function isRelevant(path: string): boolean {
  return !SYSTEM.test(path) && !["dist", "python"].some((folder) => path.startsWith(packagePath(folder, sep)));
}

/** Folders and line endings are left out, as they differ between checkouts. */
function digestOf(file: string): string {
  const { size } = statSync(file);
  const content = size > MOST_BYTES ? `${size}` : readFileSync(file, "latin1").replaceAll("\r\n", "\n");
  return createHash("sha256")
    .update(`${basename(file)}\0`)
    .update(content, "latin1")
    .digest("hex");
}

/**
 * A hash of every file that is read while a target loads and its subjects take their first steps, since the subject
 * file is often only an adapter. A file that changes meanwhile is the subject's output, such as a log, and is left out.
 */
export function hashSources(target: string, options: TargetOptions = {}): string {
  const reads = traceReads(target, options).filter(([path]) => isRelevant(path) && existsSync(path));
  const isChanged = ([path, modified]: Read): boolean =>
    statSync(path).isFile() && `${statSync(path, { bigint: true }).mtimeNs}` !== modified;
  const written = new Set(reads.filter(isChanged).map(([path]) => path));
  const inputs = reads.map(([path]) => path).filter((path) => !written.has(path));
  const paths = new Set([target, ...LOCK_FILES.filter(existsSync), ...inputs].map((path) => realpathSync(path)));
  const files = new Set([...paths].flatMap(filesAt).filter((file) => statIfAny(file)?.isFile()));
  return createHash("sha256")
    .update([...files].map(digestOf).sort().join())
    .digest("hex");
}
