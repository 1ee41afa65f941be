// What the thread that runs the checks and the thread that supervises a program say to each other.
import type { MessagePort } from "node:worker_threads";

/** A Python test that started us and waits on a loopback port. */
export interface Client {
  port: number;
  token: string;
  /** The client will open our named pipes itself, if it is told their paths, and so needs no relay. */
  takesPipes: boolean;
}

export type Endpoint = { command: readonly string[]; cwd: string } | Client;

export interface Supervision {
  endpoint: Endpoint;
  /** The named pipes that carry the program's input and output. On Windows one pipe carries both. */
  paths: { input: string; output: string };
  /** Takes how many milliseconds the program gets to leave by itself, and gives reports. */
  port: MessagePort;
  /** The flags are indexed by `OPENED`, `REPORTS` and `ENDED`. */
  flags: Int32Array;
  /** When the program must have answered, by `now()`. It is infinite while no answer is awaited. */
  deadline: Float64Array;
}

export const [OPENED, REPORTS, ENDED] = [0, 1, 2];

/** This byte is written to the program's output once `ENDED` is set, to end a read that is waiting there. */
export const WAKE = 0;

export interface Ending {
  cause: "unstarted" | "exited" | "late" | "stopped";
  detail: string;
  errorOutput: string;
}

/** Some early error output, or the last report. */
export type Report = string | Ending;

export const POSIX = process.platform !== "win32";

const ORIGIN = performance.timeOrigin;

/** Milliseconds on a clock that all threads share, and that setting the date does not move. */
export function now(): number {
  return ORIGIN + performance.now();
}
