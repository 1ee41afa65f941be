import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, extname } from "node:path";
import * as z from "zod";
import { destinationOf } from "../contract/stat.js";
import { readStored, type StoredFormat, stamp, toJson } from "../contract/stored.js";
import { writeAtomically } from "../contract/write.js";
import { InputError, messageOf } from "../math/input-error.js";
import { isBuiltInTarget, isFileTarget, type Target } from "../subjects/target.js";
import { type Snapshot, snapshotSchema } from "./snapshot.js";

const BASELINE_FORMAT: StoredFormat<{ subjects: Snapshot[] }> = {
  kind: "baseline",
  version: 1,
  schema: z.object({
    subjects: z
      .array(snapshotSchema)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "a name is repeated"),
  }),
};

/** Each target has a baseline of its own, or updating one would drop the other's subjects. */
export function defaultBaseline(target: Target): string {
  if (typeof target === "string") {
    const stem = isFileTarget(target) ? target.slice(0, target.length - extname(target).length) : target;
    return `${stem.replace(/\.config$/, "")}.baseline.json`;
  }
  if (isBuiltInTarget(target)) return "catalogue.baseline.json";
  throw new InputError('Subjects that are given in code need a baseline\'s path: { baseline: "….baseline.json" }.');
}

export async function readBaseline(path: string): Promise<Snapshot[]> {
  return (await readStored(path, BASELINE_FORMAT)).subjects;
}

/** Indented JSON, with each list of numbers on one line, so that a diff shows which runs changed. */
function layOut(value: unknown, indent = ""): string {
  const list = Array.isArray(value);
  const items = typeof value === "object" && value ? Object.entries(value) : [];
  if (items.length === 0) return toJson(value);
  if (list && typeof value[0] === "number") return `[${value.map((number) => toJson(number)).join(", ")}]`;
  const lines = items.map(
    ([key, item]) => `${indent}  ${list ? "" : `${toJson(key)}: `}${layOut(item, `${indent}  `)}`,
  );
  return `${list ? "[" : "{"}\n${lines.join(",\n")}\n${indent}${list ? "]" : "}"}`;
}

/** A lock is held for milliseconds. One that a killed run has left goes stale in 10 s, and this waits for 30. */
const RETRIES = { retries: 300, factor: 1, minTimeout: 100 };

async function lockFile(path: string): Promise<() => Promise<void>> {
  const { default: locks } = await import("proper-lockfile");
  try {
    const file = destinationOf(path);
    await mkdir(dirname(file), { recursive: true });
    return await locks.lock(file, { realpath: false, retries: RETRIES });
  } catch (error) {
    throw new InputError(`Cannot write ${path}: ${messageOf(error)}`);
  }
}

/** Reads a file of records afresh under a lock, since another run may have updated it while this one was checking. */
export async function rewriteSubjects<T extends { name: string }>(
  path: string,
  format: StoredFormat<{ subjects: T[] }>,
  change: (recorded: T[]) => T[],
): Promise<T[]> {
  const unlock = await lockFile(path);
  try {
    const recorded = existsSync(path) ? (await readStored(path, format)).subjects : [];
    const subjects = change(recorded).toSorted((a, b) => (a.name < b.name ? -1 : 1));
    await writeAtomically(path, `${layOut(stamp(format, { subjects }))}\n`);
    return subjects;
  } finally {
    await unlock();
  }
}

/** Replaces the records of the changed subjects, and drops those that have no snapshot. */
export async function updateBaseline(
  path: string,
  changes: readonly { subject: string; snapshot?: unknown }[],
): Promise<void> {
  await rewriteSubjects(path, BASELINE_FORMAT, (recorded) => [
    ...recorded.filter(({ name }) => !changes.some(({ subject }) => subject === name)),
    ...changes.flatMap(({ snapshot }) => (snapshot as Snapshot | undefined) ?? []),
  ]);
}
