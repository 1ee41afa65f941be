// Owns one program and its pipes, so that the thread that runs the checks can block while it waits for a line.
import { spawn } from "node:child_process";
import { connect } from "node:net";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { type MessagePort, workerData } from "node:worker_threads";

/** A program to start, or a Python test that started us and waits on a loopback port. */
export type Endpoint = { command: readonly string[]; cwd: string } | { port: number; token: string };

export interface PipeData {
  endpoint: Endpoint;
  port: MessagePort;
  /** Counts the reports posted. */
  posted: Int32Array;
}

/** A line to send, or how many milliseconds the program gets to leave by itself. */
export type Order = string | number;

export interface Ending {
  cause: "unstarted" | "exited" | "stray" | "oversized" | "stopped" | "interrupted";
  detail: string;
  errorOutput: string;
}

/** A line received, some early error output, or the last report. */
export type Report = string | { printed: string } | Ending;

/** Ten million parameters as decimal text. */
const MAX_LINE_LENGTH = 2 ** 28;
const ERROR_OUTPUT_KEPT = 2000;
/** How long to wait for the last error output, if something outside the process group holds the pipe open. */
const DRAIN_MS = 300;

const { endpoint, port, posted } = workerData as PipeData;
const POSIX = process.platform !== "win32";

let ending: Omit<Ending, "errorOutput"> | undefined;
let errorOutput = "";
let unreported = "";
let printed = 0;
let awaited = false;
let partial = "";

function post(report: Report): void {
  port.postMessage(report);
  Atomics.add(posted, 0, 1);
  Atomics.notify(posted, 0);
}

function finish(): void {
  post({ ...(ending as Ending), errorOutput });
  process.exit();
}

interface Peer {
  input: Writable;
  output: Readable;
  kill(): void;
}

/** Returns a function that ends the reaper, and resolves once all that it had to say is known. */
function startReaper(group: number, kill: () => void): () => Promise<unknown> {
  const script = fileURLToPath(new URL("reaper.worker.js", import.meta.url));
  const reaper = spawn(process.execPath, [script, String(group)], { stdio: ["pipe", "pipe", "ignore"] });
  const interrupted = (): void => {
    ending = { cause: "interrupted", detail: "" };
    kill();
  };
  reaper.stdout.on("data", interrupted);
  // On a busy machine Ctrl-C can come before the reaper is listening, and simply ends it.
  reaper.on("exit", (_, signal) => (signal === "SIGINT" || signal === "SIGTERM") && interrupted());
  const closed = new Promise((resolve) => reaper.on("close", resolve));
  return () => {
    reaper.kill("SIGKILL");
    return closed;
  };
}

function start([program, ...args]: readonly string[], cwd: string): Peer {
  const child = spawn(program, args, { cwd, detached: POSIX, windowsHide: true });
  const { pid } = child;
  const kill = (): void => {
    try {
      if (POSIX) process.kill(-(pid as number), "SIGKILL");
      else child.kill();
    } catch {
      // Nothing of the group is left.
    }
  };
  const dismissReaper = POSIX && pid ? startReaper(pid, kill) : undefined;
  child.on("error", ({ code, message }: NodeJS.ErrnoException) => {
    ending ??= { cause: "unstarted", detail: code ?? message };
    finish();
  });
  child.on("exit", (status, signal) => {
    ending ??= { cause: "exited", detail: signal ? `was ended by ${signal}` : `exited with status ${status}` };
    kill();
    const drained = new Promise((resolve) => {
      child.on("close", resolve);
      setTimeout(resolve, DRAIN_MS);
    });
    drained.then(dismissReaper).then(finish);
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errorOutput = (errorOutput + text).slice(-ERROR_OUTPUT_KEPT);
    if (printed < ERROR_OUTPUT_KEPT) {
      unreported += text.slice(0, ERROR_OUTPUT_KEPT - printed);
      printed += text.length;
      if (printed >= ERROR_OUTPUT_KEPT) unreported += "\n(Further output from the subject is not shown.)\n";
    }
  });
  return { input: child.stdin, output: child.stdout, kill };
}

function join(address: number, token: string): Peer {
  const socket = connect({ host: "127.0.0.1", port: address, noDelay: true });
  socket.write(`${token}\n`);
  socket.on("close", () => {
    ending ??= { cause: "exited", detail: "closed its connection" };
    finish();
  });
  return { input: socket, output: socket, kill: () => socket.destroy() };
}

function open(): Peer {
  try {
    return "command" in endpoint ? start(endpoint.command, endpoint.cwd) : join(endpoint.port, endpoint.token);
  } catch (error) {
    ending = { cause: "unstarted", detail: (error as Error).message };
    finish();
    throw error;
  }
}

const peer = open();

function end(cause: Ending["cause"], detail: string): void {
  if (!ending || ending.cause === "exited") ending = { cause, detail };
  peer.kill();
}

// A broken pipe means that the program has ended, which is reported when it is seen to.
peer.input.on("error", () => {});

// Each line sent is answered by exactly one, so anything more is stray, and nothing can pile up.
peer.output.setEncoding("utf8").on("data", (chunk: string) => {
  if (ending && ending.cause !== "exited") return;
  const newline = chunk.indexOf("\n");
  if (!awaited || (partial === "" && !/^[ \t\uFEFF]*(\{|$)/.test(chunk))) return end("stray", chunk.split("\n")[0]);
  partial += newline < 0 ? chunk : chunk.slice(0, newline);
  if (partial.length > MAX_LINE_LENGTH) return end("oversized", `${MAX_LINE_LENGTH / 2 ** 20} MB`);
  if (newline < 0) return;
  if (unreported) post({ printed: unreported });
  post(partial.trimStart());
  [partial, unreported, awaited] = ["", "", false];
  if (newline + 1 < chunk.length) end("stray", chunk.slice(newline + 1).split("\n")[0]);
});

port.on("message", (order: Order) => {
  if (typeof order === "string") {
    awaited = true;
    peer.input.write(order);
  } else {
    ending ??= { cause: "stopped", detail: partial.slice(0, 200) };
    peer.input.end();
    setTimeout(peer.kill, order);
  }
});
