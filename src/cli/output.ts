import { divertOutput } from "../subjects/output.js";

const write = divertOutput();
let pending = Promise.resolve(false);

/** The only way to standard output: `console.log` goes to standard error, since a subject may call it. */
export function print(text: string): void {
  pending = write(`${text}\n`).then(() => true);
}

/** NaN and the infinities become null, as other programs expect. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

/** Resolves once all is written, to whether anything was. */
export function flushed(): Promise<boolean> {
  return pending;
}

export function wantsColour(): boolean {
  return process.stdout.isTTY && process.stdout.hasColors();
}
