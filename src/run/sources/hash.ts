import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../../contract/package.js";
import { statIfAny } from "../../contract/stat.js";
import { InputError } from "../../math/input-error.js";
import { createExecutor } from "../executor/executor.js";
import type { ExecutorOptions } from "../executor/options.js";
import { sourcesService } from "./service.js";

/** Lock files stand for installed packages that are loaded late, or by a program in another language. */
const LOCK_FILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "uv.lock", "poetry.lock"];
/** Files in these folders describe the machine, and the shards of one run are on many machines. */
const SYSTEM = /^\/(proc|sys|dev|etc)\//;
/** A larger file is a data set, and counts by its size. A string can hold twice this. */
const MOST_BYTES = 2 ** 28;

/** If `subject` is given, only that subject takes steps. */
export type SourceOptions = ExecutorOptions & { subject?: string };

/** A line of the log: a path, and when it had last been modified, in nanoseconds. */
type Read = [path: string, modified: string];

/** Loads the target in a new process, in which every Node and Python program logs the files that it reads. */
async function traceReads(target: string, options: SourceOptions): Promise<Read[]> {
  const folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
  const { NODE_OPTIONS = "", PYTHONPATH, RATECHECK_CLIENT: _, ...inherited } = process.env;
  const env = {
    ...inherited,
    RATECHECK_READS: folder,
    NODE_OPTIONS: `${NODE_OPTIONS} --import=${pathToFileURL(packagePath("dist", "read-log.worker.js"))}`,
    PYTHONPATH: [packagePath("python", "ratecheck", "read_log"), PYTHONPATH].filter(Boolean).join(delimiter),
    // With its cache on, the files that jiti reads would depend on what it has compiled before.
    JITI_FS_CACHE: "false",
  };
  const executor = createExecutor(sourcesService, target, undefined, { ...options, workers: 1, env });
  try {
    for (const subject of await executor.names()) {
      if (subject !== (options.subject ?? subject)) continue;
      await executor.call("takeSteps", subject, { subject }).catch((error) => {
        // The checks report a subject that cannot be run.
        if (!(error instanceof InputError)) throw error;
      });
    }
    await executor.close();
    const lines = readdirSync(folder).flatMap((log) =>
      readFileSync(join(folder, log), "utf8").split("\n").slice(0, -1),
    );
    return lines.map((line) => JSON.parse(line));
  } finally {
    await executor.close();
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

/** A file's digest leaves out its folder and its line endings, as they differ between checkouts. */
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
export async function hashSources(target: string, options: SourceOptions = {}): Promise<string> {
  const reads = (await traceReads(target, options)).filter(([path]) => isRelevant(path) && existsSync(path));
  const isChanged = ([path, modified]: Read): boolean =>
    statSync(path).isFile() && `${statSync(path, { bigint: true }).mtimeNs}` !== modified;
  const written = new Set(reads.filter(isChanged).map(([path]) => path));
  const inputs = reads.map(([path]) => path).filter((path) => !written.has(path));
  const paths = new Set([...[target, ...LOCK_FILES].filter(existsSync), ...inputs].map((path) => realpathSync(path)));
  const files = new Set([...paths].flatMap(filesAt).filter((file) => statIfAny(file)?.isFile()));
  return createHash("sha256")
    .update([...files].map(digestOf).sort().join())
    .digest("hex");
}
