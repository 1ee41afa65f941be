// Owns one program. The thread that runs the checks blocks on the program's pipes, so this one keeps the time, collects
// the error output, and ends that wait when the program is gone.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { openSync } from "node:fs";
import { connect, createServer, Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { workerData } from "node:worker_threads";
import { killGroup, killTree, processTree } from "../process-tree.js";
import {
  type Client,
  ENDED,
  type Ending,
  now,
  OPENED,
  POSIX,
  REPORTS,
  type Report,
  type Supervision,
  WAKE,
} from "./supervision.js";

const ERROR_OUTPUT_KEPT = 2000;
/** How long to wait for the last error output, if something outside the process group holds the pipe open. */
const DRAIN_MS = 300;
const WATCH_MS = 100;

const { endpoint, paths, port, flags, deadline } = workerData as Supervision;

let ending: Omit<Ending, "errorOutput"> | undefined;
let errorOutput = "";
let printed = 0;

function raise(flag: number): void {
  Atomics.add(flags, flag, 1);
  Atomics.notify(flags, flag);
}

function post(report: Report): void {
  port.postMessage(report);
  raise(REPORTS);
}

/** The program's ends of the pipes. A child process inherits descriptors; anything else is relayed by streams. */
interface Ends {
  descriptors?: [input: number, output: number];
  streams(): { input: Socket; output: Socket };
}

async function openEnds(): Promise<Ends> {
  if (!POSIX) {
    const server = createServer().listen(paths.input, () => raise(OPENED));
    const [socket] = await once(server, "connection");
    server.close();
    return { streams: () => ({ input: socket, output: socket }) };
  }
  const [input, output] = [openSync(paths.input, "r"), openSync(paths.output, "w")];
  let streams: ReturnType<Ends["streams"]> | undefined;
  return {
    descriptors: [input, output],
    // The streams are not made before they are needed, since one would read the child's input and make its pipes non-blocking.
    streams: () =>
      (streams ??= {
        input: new Socket({ fd: input, writable: false }),
        output: new Socket({ fd: output, readable: false }),
      }),
  };
}

const ends = await openEnds();

function relay(programInput: Writable, programOutput: Readable): void {
  const { input, output } = ends.streams();
  // A broken pipe means that the program has ended, which is reported when it is seen to.
  input.pipe(programInput.on("error", () => {}));
  programOutput.pipe(output, { end: false });
}

/** Frees the other thread, whether it is blocked in a write or in a read. */
function finish(): void {
  if (Atomics.load(flags, ENDED)) return;
  const { input, output } = ends.streams();
  post({ ...(ending as Ending), errorOutput });
  raise(ENDED);
  raise(OPENED);
  input.unpipe().resume();
  output.write(Uint8Array.of(WAKE));
}

function keepErrorOutput(text: string): void {
  errorOutput = (errorOutput + text).slice(-ERROR_OUTPUT_KEPT);
  if (printed >= ERROR_OUTPUT_KEPT) return;
  post(text.slice(0, ERROR_OUTPUT_KEPT - printed));
  printed += text.length;
  if (printed >= ERROR_OUTPUT_KEPT) post("\n(Further output from the subject is not shown.)\n");
}

/** Starts a shell that kills a process group when its input ends, as it does however this process dies. */
function startReaper(group: number): ChildProcess {
  const script = `read -r _; kill -s KILL -- -${group}`;
  return spawn("/bin/sh", ["-c", script], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
}

/** Gives a function that kills the program, and all that it started. */
function start([program, ...args]: readonly string[], cwd: string): () => void {
  const [input, output] = ends.descriptors ?? (["pipe", "pipe"] as const);
  const child = spawn(program, args, { cwd, detached: POSIX, windowsHide: true, stdio: [input, output, "pipe"] });
  raise(OPENED);
  const { pid } = child;
  const kill = (): void => {
    // Once the child has ended, only its group is left to find.
    if (child.exitCode === null && child.signalCode === null) killTree(pid ? processTree(pid) : []);
    else killGroup(pid);
  };
  const reaper = POSIX && pid ? startReaper(pid) : undefined;
  child.on("error", unstarted);
  child.on("exit", (status, signal) => {
    ending ??= { cause: "exited", detail: signal ? `was ended by ${signal}` : `exited with status ${status}` };
    kill();
    reaper?.kill("SIGKILL");
    const drained = new Promise((resolve) => {
      child.on("close", resolve);
      setTimeout(resolve, DRAIN_MS);
    });
    drained.then(finish);
  });
  child.stderr?.setEncoding("utf8").on("data", keepErrorOutput);
  if (child.stdin && child.stdout) relay(child.stdin, child.stdout);
  return kill;
}

function join({ port: address, token, takesPipes }: Client): () => void {
  const socket = connect({ host: "127.0.0.1", port: address, noDelay: true });
  socket.write(`${token}\n`);
  socket.on("close", () => {
    ending ??= { cause: "exited", detail: "closed its connection" };
    finish();
  });
  if (POSIX && takesPipes) {
    socket.write(`${JSON.stringify([paths.input, paths.output])}\n`);
    socket.on("data", () => raise(OPENED)).on("error", () => {});
  } else {
    relay(socket, socket);
    raise(OPENED);
  }
  return () => socket.destroy();
}

function unstarted({ code, message }: NodeJS.ErrnoException): void {
  ending ??= { cause: "unstarted", detail: code?.startsWith("ERR_") ? message : (code ?? message) };
  finish();
}

let kill = (): void => {};
try {
  kill = "command" in endpoint ? start(endpoint.command, endpoint.cwd) : join(endpoint);
} catch (error) {
  unstarted(error as Error);
}

setInterval(() => {
  if (ending || now() < deadline[0]) return;
  ending = { cause: "late", detail: "" };
  kill();
}, WATCH_MS);

port.on("message", (grace: number) => {
  if (ending) return;
  ending = { cause: "stopped", detail: "" };
  setTimeout(kill, grace);
});
