import { readFile, stat } from "node:fs/promises";
import type { ZodType } from "zod";
import { InputError, messageOf } from "../math/input-error.js";
import { writeAtomically } from "./write.js";

/** Each stored file is a JSON object that opens with `"format": "ratecheck-<kind>"` and `"version"`. */
export interface StoredFormat<T> {
  kind: string;
  version: number;
  /** The content of the current version. */
  schema: ZodType<T>;
  /**
   * Under each earlier version, the step that takes its content to the next version's. The content comes from a file,
   * so a step validates what it reads with `parseData`, to which it hands the label.
   */
  migrations?: Readonly<Record<number, (content: Record<string, unknown>, label: string) => Record<string, unknown>>>;
}

const MAX_BYTES = 400 * 2 ** 20;

/** JSON has no NaN or infinity, so they are stored as `{ "number": "NaN" }` and the like. */
export function toJson(value: unknown, indent?: number): string {
  const keepNonFinite = (_: string, item: unknown): unknown =>
    typeof item === "number" && !Number.isFinite(item) ? { number: String(item) } : item;
  return JSON.stringify(value, keepNonFinite, indent);
}

function reviveNonFinite(_: string, item: unknown): unknown {
  const number = (item as { number?: unknown } | null)?.number;
  return number === "NaN" || number === "Infinity" || number === "-Infinity" ? Number(number) : item;
}

export function stamp<T extends object>({ kind, version }: StoredFormat<T>, content: T): T {
  return { format: `ratecheck-${kind}`, version, ...content };
}

export function writeStored<T extends object>(path: string, format: StoredFormat<T>, content: T): Promise<void> {
  return writeAtomically(path, `${toJson(stamp(format, content))}\n`);
}

export async function readJson(path: string): Promise<unknown> {
  try {
    if ((await stat(path)).size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 2 ** 20} MB`);
    return JSON.parse(new TextDecoder().decode(await readFile(path)), reviveNonFinite);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const damaged = error instanceof SyntaxError ? "it is damaged, or not JSON: " : "";
    throw new InputError(`Cannot read ${path}: ${missing ? "there is no such file" : damaged + messageOf(error)}.`);
  }
}

export function kindOf(json: unknown): string | undefined {
  const format = (json as { format?: unknown } | null)?.format;
  return typeof format === "string" ? /^ratecheck-([\w-]+)$/.exec(format)?.[1] : undefined;
}

export function parseStored<T>(path: string, format: StoredFormat<T>, json: unknown): T {
  const { kind, version, schema, migrations = {} } = format;
  const found = kindOf(json);
  if (found !== kind) {
    throw new InputError(`${path} is not a ratecheck ${kind} file${found ? `: it is a ${found} file` : ""}.`);
  }
  const { format: _, version: written, ...content } = json as Record<string, unknown>;
  if (typeof written === "number" && written > version) {
    throw new InputError(
      `${path} has format version ${written}, and this ratecheck reads up to ${version}. Upgrade it.`,
    );
  }
  if (typeof written !== "number" || (written !== version && !migrations[written])) {
    throw new InputError(`${path} is damaged: it has no valid format version.`);
  }
  let migrated = content;
  for (let from = written; from < version; from++) migrated = migrations[from](migrated, path);
  return parseData(path, schema, migrated);
}

/** Validates stored data, naming the first field that is wrong. */
export function parseData<T>(label: string, schema: ZodType<T>, data: unknown): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new InputError(`${label} is damaged: ${path.join(".") || "content"}: ${message}.`);
}

export async function readStored<T>(path: string, format: StoredFormat<T>): Promise<T> {
  return parseStored(path, format, await readJson(path));
}
