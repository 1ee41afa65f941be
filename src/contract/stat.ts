import { existsSync, lstatSync, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";

/**
 * The status of a path, or undefined if nothing is there. `throwIfNoEntry` would still throw on a path that leads
 * through a file.
 */
export function statIfAny(path: string): Stats | undefined {
  return existsSync(path) ? statSync(path) : undefined;
}

/** Where a path leads once every symbolic link is followed, whether or not a file is there yet. */
export function destinationOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT" || dirname(path) === path) throw error;
    const folder = destinationOf(dirname(path));
    const entry = join(folder, basename(path));
    if (!lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink()) return entry;
    const link = readlinkSync(entry);
    return destinationOf(isAbsolute(link) ? link : `${folder}/${link}`);
  }
}

/** Whether writing to one path would replace what is written to the other. A device or a pipe takes both. */
export function isSameFile(a: string, b: string): boolean {
  try {
    return statIfAny(a)?.isFile() !== false && destinationOf(a) === destinationOf(b);
  } catch {
    return false; // Nothing can be written there, and the attempt will say why.
  }
}
