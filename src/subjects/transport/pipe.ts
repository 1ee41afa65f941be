import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { packagePath } from "../../contract/package.js";
import { InputError, messageOf } from "../../math/input-error.js";
import {
  ENDED,
  type Ending,
  type Endpoint,
  OPENED,
  POSIX,
  REPORTS,
  type Report,
  type Supervision,
  WAKE,
} from "./supervision.js";

/** A thread has started, and a killed program is gone, long before this. */
const SUPERVISOR_WAIT_MS = 30_000;

/**
 * Bytes to and from one running program. Reads and writes block this thread, which costs half of what passing them
 * through another would. Node's own pipes to a child cannot block, so these are named ones.
 */
export class Pipe {
  private readonly flags = new Int32Array(new SharedArrayBuffer(12));
  private readonly deadline = new Float64Array(new SharedArrayBuffer(8)).fill(Infinity);
  private readonly port: MessagePort;
  private readonly supervisor: Worker;
  private readonly input: number;
  private readonly output: number;
  private reports = 0;
  private unshown = "";
  private exhausted = false;
  private ending?: Ending;

  constructor(endpoint: Endpoint) {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    if (!POSIX) {
      const path = `\\\\.\\pipe\\ratecheck-${randomUUID()}`;
      this.supervisor = this.supervise(endpoint, { input: path, output: path }, port2);
      this.input = this.output = openSync(path, "r+");
      return;
    }
    let folder: string | undefined;
    try {
      folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
      const paths = { input: join(folder, "input"), output: join(folder, "output") };
      // The PATH is the system's, since the user's may hold little but Node.
      execFileSync("mkfifo", [paths.input, paths.output], { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
      // Opened for both reading and writing, a named pipe does not wait for its other end.
      [this.input, this.output] = [openSync(paths.input, "r+"), openSync(paths.output, "r+")];
      this.supervisor = this.supervise(endpoint, paths, port2);
    } catch (error) {
      const advice = "A subject's program needs mkfifo, and a temporary folder (TMPDIR) that can hold named pipes.";
      throw new InputError(`Cannot make a pipe in ${tmpdir()}: ${messageOf(error).trim()}. ${advice}`);
    } finally {
      if (folder) rmSync(folder, { recursive: true });
    }
  }

  /** The program is killed if this time, by `now()`, passes. */
  setDeadline(time: number): void {
    this.deadline[0] = time;
  }

  write(bytes: Uint8Array, length: number): void {
    for (let done = 0; done < length; ) done += writeSync(this.input, bytes, done, length - done);
  }

  /** Waits for some bytes, and says how many came: none, once the program is gone. */
  read(bytes: Uint8Array, offset: number): number {
    if (this.exhausted) return 0;
    const count = readSync(this.output, bytes, offset, bytes.length - offset, null);
    this.exhausted = Atomics.load(this.flags, ENDED) > 0 && bytes[offset + count - 1] === WAKE;
    return this.exhausted ? count - 1 : count;
  }

  /** Passes on what the program has printed. What it prints before it fails is left for the message about that. */
  showErrorOutput(): void {
    this.takeReports();
    if (this.unshown) process.stderr.write(this.unshown);
    this.unshown = "";
  }

  /** Closes the program's input, and after `grace` milliseconds kills it and all that it started. */
  stop(grace = 0): Ending {
    this.port.postMessage(grace);
    closeSync(this.input);
    Atomics.wait(this.flags, ENDED, 0, grace + SUPERVISOR_WAIT_MS);
    this.takeReports();
    this.supervisor.terminate();
    this.port.close();
    if (this.output !== this.input) closeSync(this.output);
    return this.ending ?? { cause: "stopped", detail: "", errorOutput: "" };
  }

  /** Returns once the other ends of the pipes are open. */
  private supervise(endpoint: Endpoint, paths: Supervision["paths"], port: MessagePort): Worker {
    const workerData: Supervision = { endpoint, paths, port, flags: this.flags, deadline: this.deadline };
    const options = { workerData, transferList: [port], execArgv: [], trackUnmanagedFds: false };
    const supervisor = new Worker(packagePath("dist", "supervisor.worker.js"), options);
    supervisor.unref();
    if (Atomics.wait(this.flags, OPENED, 0, SUPERVISOR_WAIT_MS) === "timed-out") {
      throw new Error("The thread that supervises a subject's program did not start.");
    }
    return supervisor;
  }

  private takeReports(): void {
    for (; this.reports < Atomics.load(this.flags, REPORTS); this.reports++) {
      const report = receiveMessageOnPort(this.port)?.message as Report;
      if (typeof report === "string") this.unshown += report;
      else this.ending = report;
    }
  }
}
