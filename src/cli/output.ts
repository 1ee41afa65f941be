import { fstatSync, writeFileSync } from "node:fs";
import { divertOutput } from "../subjects/output.js";

const write = divertOutput();
let pending = Promise.resolve(false);
let failure: Error | undefined;

/** A reader that has seen enough, such as `head`, is no error, and leaves the exit status to the verdict. */
function noteFailure(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") failure ??= error;
}
process.stdout.on("error", noteFailure);

/** Node's stream for a file does not notice a write that a full disk has cut short. */
async function writeWhole(text: string): Promise<void> {
  return fstatSync(1).isFile() ? writeFileSync(1, text) : write(text);
}

/** The only way to standard output: `console.log` goes to standard error, since a subject may call it. */
export function print(text: string): void {
  pending = writeWhole(`${text}\n`)
    .catch(noteFailure)
    .then(() => true);
}

/** NaN and the infinities become null, as other programs expect. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Resolves once the output is written, to whether there was any. */
export function flushed(): Promise<boolean> {
  return pending;
}

export async function exitOnceFlushed(): Promise<never> {
  await pending;
  if (failure) console.error(`error: Cannot write to standard output: ${failure.message}`);
  return process.exit(failure ? 2 : process.exitCode);
}

export function wantsColour(): boolean {
  return process.stdout.isTTY && process.stdout.hasColors();
}
