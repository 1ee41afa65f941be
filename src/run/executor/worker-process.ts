import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { packagePath } from "../../contract/package.js";
import { TICK_MS } from "../../execute/heartbeat.js";
import { InputError, messageOf } from "../../math/input-error.js";
import { HAS_GROUPS, killGroup, killTree, processTree } from "../../subjects/process-tree.js";
import { MONITOR_CHANNEL, type Reply, type Request } from "./serve.js";
import { type Call, type Session, SubjectStopped, stalled, type WorkerInit } from "./service.js";

/** The seconds that a worker has to load its target, which may import a large library. */
const LOADING_TIMEOUT = 60;
/** The seconds that an idle worker has to close its programs. */
const CLOSING_TIMEOUT = 2;
/** How long to wait for the last output, if something that escaped the kill holds the pipe open. */
const DRAIN_MS = 300;
/** This many characters of a worker's output are shown. A subject that prints at every step would print millions of lines. */
const OUTPUT_SHOWN = 10_000;
const OUTPUT_KEPT = 2000;
const LINES_QUOTED = 12;

/** How a request went unanswered. */
interface Loss {
  /** How the worker ended, such as "exit status 3". This is absent if it was killed for making no progress. */
  how?: string;
  /** Whether the worker began the request. If not, the cause is something that an earlier one left behind, such as a timer. */
  started: boolean;
}

/** The worker was lost before it began the call, so another may be asked. */
export class NeverStarted extends SubjectStopped {}

/** A child process that loads the target for itself. It leads a process group, and is killed with all that it starts. */
export class WorkerProcess implements Session {
  readonly ready: Promise<string[]>;
  private readonly child: ChildProcess;
  private readonly timeout: number;
  private readonly ended: Promise<string>;
  private alive = true;
  private loaded = false;
  private busy = false;
  private silentTicks = 0;
  private output = "";
  private printed = 0;

  /** `input` goes to its standard input, which saves two copies of a large array. */
  constructor(
    name: string,
    init: WorkerInit,
    timeout: number,
    { input = [], env }: { input?: readonly Uint8Array[]; env?: NodeJS.ProcessEnv },
  ) {
    const child = fork(packagePath("dist", `${name}.worker.js`), {
      stdio: ["pipe", "pipe", "pipe", "ipc", "pipe"],
      serialization: "advanced",
      detached: HAS_GROUPS,
      execArgv: [],
      env,
    });
    [this.child, this.timeout] = [child, timeout];
    child.stdin?.on("error", () => {});
    for (const bytes of input) child.stdin?.write(bytes);
    child.stdin?.end();
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding("utf8").on("data", this.show);
    (child.stdio?.[MONITOR_CHANNEL] as Readable | undefined)?.on("data", (signs: Buffer) => {
      if (signs.includes("+")) this.silentTicks = 0;
    });
    this.ended = this.awaitEnd();

    const limit = Math.max(LOADING_TIMEOUT, timeout);
    const what = init.target ?? "the catalogue";
    this.ready = this.ask(init, limit, ({ how }) =>
      how
        ? new InputError(`Cannot load ${what}: its process ended (${how}).${this.lastWords()}`)
        : new InputError(`${what} did not finish loading in ${limit} s.`),
    ).then((names) => {
      this.loaded = true;
      return names as string[];
    });
  }

  /** Whether the worker loaded the target and has since ended. A worker that could not load it is not worth replacing. */
  get spent(): boolean {
    return this.loaded && !this.alive;
  }

  call(call: Call, emit: (event: unknown) => void): Promise<unknown> {
    const explain = ({ how, started }: Loss): Error => {
      const advice = how === "SIGKILL" ? " If memory ran out, give fewer --workers." : "";
      const fault = how
        ? new SubjectStopped(`${call.subject} brought down its process (${how}).${advice}${this.lastWords()}`)
        : stalled(call.subject, this.timeout);
      return started ? fault : new NeverStarted(fault.message);
    };
    return this.ask(call, this.timeout, explain, emit);
  }

  async close(): Promise<void> {
    // A program that ends leaves its children to another parent, so they are listed first.
    const tree = this.tree();
    if (this.alive && !this.busy) await this.ask("close", CLOSING_TIMEOUT, () => new Error()).catch(() => {});
    this.kill(tree);
    await this.ended;
  }

  private tree(): number[] {
    return this.alive && this.child.pid ? processTree(this.child.pid) : [];
  }

  private kill(tree: readonly number[]): void {
    this.alive = false;
    killTree(tree);
  }

  private async awaitEnd(): Promise<string> {
    const { child } = this;
    const closed = once(child, "close").catch(() => {});
    const how = await once(child, "exit").then(([status, signal]) => signal ?? `exit status ${status}`, messageOf);
    this.alive = false;
    killGroup(child.pid);
    await Promise.race([closed, delay(DRAIN_MS, undefined, { ref: false })]);
    for (const stream of child.stdio ?? []) stream?.destroy();
    return how;
  }

  private async ask(
    request: Request,
    seconds: number,
    explain: (loss: Loss) => Error,
    emit?: (event: unknown) => void,
  ): Promise<unknown> {
    let [started, stopped] = [false, false];
    [this.busy, this.silentTicks] = [true, 0];
    const watchdog = setInterval(() => {
      // One tick is allowed for the monitor's report to arrive.
      if (this.silentTicks++ * TICK_MS <= 1000 * seconds || !this.alive) return;
      stopped = true;
      this.kill(this.tree());
    }, TICK_MS);
    try {
      return await new Promise((resolve, reject) => {
        this.child.removeAllListeners("message").on("message", (reply: Reply) => {
          try {
            if (reply.kind === "started") started = true;
            else if (reply.kind === "event") emit?.(reply.value);
            else if (reply.kind === "result") resolve(reply.value);
            else if (reply.kind === "fault") throw rebuild(reply);
          } catch (error) {
            reject(error);
          }
        });
        this.ended.then((how) => reject(explain({ how: stopped ? undefined : how, started })));
        this.child.send?.(request, () => {}); // A write fails only to a worker that has ended.
      });
    } finally {
      this.busy = false;
      clearInterval(watchdog);
    }
  }

  /** All that a worker prints goes to standard error, even from native code, so that nothing can spoil `--json`. */
  private readonly show = (text: string): void => {
    this.output = (this.output + text).slice(-OUTPUT_KEPT);
    if (this.printed >= OUTPUT_SHOWN) return;
    process.stderr.write(text.slice(0, OUTPUT_SHOWN - this.printed));
    this.printed += text.length;
    if (this.printed >= OUTPUT_SHOWN) process.stderr.write("\n(Further output from the subject is not shown.)\n");
  };

  private lastWords(): string {
    const lines = this.output.trimEnd().split(/\r?\n/).slice(-LINES_QUOTED);
    return this.output.trim() ? `\nIts output ends:\n${lines.map((line) => `  ${line}`).join("\n")}` : "";
  }
}

function rebuild({ name, message, stack, stopped }: Extract<Reply, { kind: "fault" }>): Error {
  if (name === "InputError") return stopped ? new SubjectStopped(message) : new InputError(message);
  return Object.assign(new Error(message), { name, stack });
}
