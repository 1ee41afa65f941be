import { extname } from "node:path";
import * as z from "zod";
import { readStored, type StoredFormat, stamp, toJson } from "../contract/stored.js";
import { writeAtomically } from "../contract/write.js";
import { InputError } from "../math/input-error.js";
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

export function writeBaseline(path: string, snapshots: readonly Snapshot[]): Promise<void> {
  const subjects = snapshots.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return writeAtomically(path, `${layOut(stamp(BASELINE_FORMAT, { subjects }))}\n`);
}
