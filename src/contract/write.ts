import { randomUUID } from "node:crypto";
import { constants, fstatSync, type Stats, writeFileSync } from "node:fs";
import { access, chmod, chown, mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { InputError, messageOf } from "../math/input-error.js";
import { destinationOf, statIfAny } from "./stat.js";

type Content = string | Uint8Array;

/** Standard output or error, if the shell has sent it to this file, as when the path is /dev/stdout. */
function streamInto({ dev, ino }: Stats): number | undefined {
  return [1, 2].find((stream) => ino !== 0 && fstatSync(stream).ino === ino && fstatSync(stream).dev === dev);
}

/**
 * Does all that can be done without touching the file, and returns the last step. Any temporary file that it makes is
 * added to `partials`.
 */
async function prepare(path: string, content: Content, partials: string[]): Promise<() => Promise<void>> {
  const earlier = statIfAny(path);
  if (earlier?.isDirectory()) throw new Error("it is a folder");
  if (earlier && !earlier.isFile()) return () => writeFile(path, content);
  const stream = earlier && streamInto(earlier);
  if (stream) return async () => writeFileSync(stream, content);

  const destination = destinationOf(path);
  // A rename would replace a file that its owner has made read-only.
  if (earlier) await access(destination, constants.W_OK);
  await mkdir(dirname(destination), { recursive: true });
  const partial = join(dirname(destination), `.ratecheck-${randomUUID().slice(0, 8)}.partial`);
  partials.push(partial);
  await writeFile(partial, content, { flush: true, mode: earlier?.mode });
  if (earlier) {
    // Only root may give a file away, and some file systems have neither owners nor modes.
    await chown(partial, earlier.uid, earlier.gid)
      .catch(() => chown(partial, -1, earlier.gid))
      .catch(() => {});
    await chmod(partial, earlier.mode).catch(() => {});
  }
  return () => rename(partial, destination);
}

/**
 * Writes each file beside its place, and renames them in order once all are on the disk, so that a failure leaves the
 * earlier files whole. A symbolic link is followed, a file keeps its mode, and a device or a pipe is written to.
 */
export async function writeTogether(files: Iterable<readonly [path: string, content: Content]>): Promise<void> {
  const partials: string[] = [];
  const failure = (path: string) => (error: unknown) => {
    throw new InputError(`Cannot write ${path}: ${messageOf(error)}`);
  };
  try {
    const lastSteps = new Map<string, () => Promise<void>>();
    for (const [path, content] of files)
      lastSteps.set(path, await prepare(path, content, partials).catch(failure(path)));
    for (const [path, finish] of lastSteps) await finish().catch(failure(path));
  } catch (error) {
    await Promise.allSettled(partials.map((partial) => rm(partial)));
    throw error;
  }
}

export function writeAtomically(path: string, content: Content): Promise<void> {
  return writeTogether([[path, content]]);
}
