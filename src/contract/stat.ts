import { existsSync, type Stats, statSync } from "node:fs";

/** Undefined where nothing is. `throwIfNoEntry` would still throw on a path that leads through a file. */
export function statIfAny(path: string): Stats | undefined {
  return existsSync(path) ? statSync(path) : undefined;
}
