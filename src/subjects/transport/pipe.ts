import { runInNewContext } from "node:vm";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { packagePath } from "../../contract/package.js";
import type { Ending, Endpoint, Order, PipeData, Report } from "./pipe.worker.js";

/**
 * A longer wait is made in a way that a signal can break. That is too slow for every step, and as it starts and ends
 * Node has no SIGINT handler for a moment, in which Ctrl-C ends the process without its partial results.
 */
const BRIEF_WAIT_MS = 500;
/** A killed program is gone long before this. */
const KILL_WAIT_MS = 5000;

/** Lines to and from one running program. Waiting for one blocks this thread. */
export class Pipe {
  /** Set once the program is gone. */
  ending?: Ending;
  private readonly port: MessagePort;
  private readonly posted = new Int32Array(new SharedArrayBuffer(4));
  private received = 0;
  private interrupted = false;

  constructor(endpoint: Endpoint) {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    const workerData: PipeData = { endpoint, port: port2, posted: this.posted };
    new Worker(packagePath("dist", "pipe.worker.js"), { workerData, transferList: [port2], execArgv: [] }).unref();
  }

  send(message: object): void {
    this.port.postMessage(`${JSON.stringify(message)}\n` satisfies Order);
  }

  /** Gives nothing if the program has ended, or `performance.now()` passes the deadline. */
  receive(deadline: number): string | undefined {
    while (!this.ending && this.wait(deadline)) {
      this.received++;
      const report = receiveMessageOnPort(this.port)?.message as Report;
      if (typeof report === "string") return report;
      if ("printed" in report) process.stderr.write(report.printed);
      else {
        this.ending = report;
        if (report.cause === "interrupted") this.interrupt();
      }
    }
    return undefined;
  }

  /** Closes the program's input, and after `grace` milliseconds kills it and all that it started. */
  stop(grace = 0): Ending {
    this.port.postMessage(grace satisfies Order);
    const deadline = performance.now() + grace + KILL_WAIT_MS;
    while (this.receive(deadline) !== undefined);
    this.port.close();
    this.ending ??= { cause: "stopped", detail: "", errorOutput: "" };
    return this.ending;
  }

  /** A breakable wait swallows a Ctrl-C that comes as it starts or ends, so that is raised again, once. */
  private interrupt(): void {
    if (!this.interrupted) process.kill(process.pid, "SIGINT");
    this.interrupted = true;
  }

  private wait(deadline: number): boolean {
    const arrives = (ms: number): boolean => Atomics.wait(this.posted, 0, this.received, ms) !== "timed-out";
    const left = (): number => Math.max(0, deadline - performance.now());
    // A notification may be for the report before, if that was taken without waiting.
    while (Atomics.load(this.posted, 0) === this.received) {
      if (arrives(Math.min(BRIEF_WAIT_MS, left()))) continue;
      try {
        if (!runInNewContext("wait()", { wait: () => arrives(left()) }, { breakOnSigint: true })) return false;
      } catch {
        this.ending = { ...this.stop(), cause: "interrupted" };
        this.interrupt();
        return false;
      }
    }
    return true;
  }
}
