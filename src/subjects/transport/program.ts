import * as z from "zod";
import { InputError } from "../../math/input-error.js";
import { Pipe } from "./pipe.js";
import type { Ending, Endpoint } from "./pipe.worker.js";
import { Breach, excerpt, type Message, PROTOCOL_VERSION, parseMessage, strayOutput } from "./wire.js";

export interface Launch {
  endpoint: Endpoint;
  /** How messages name it, such as "the program ./adam". */
  title: string;
  /** What to do if it cannot be started. */
  advice?: string;
  /** In seconds. */
  startupTimeout: number;
  timeout: number;
}

/** Answers what the program asks during a call. */
export type Answerer = (ask: Record<string, unknown>) => unknown;

export interface Call<T> {
  request: { call: string } & Record<string, unknown>;
  /** Turns the result into a value, or throws a `Breach`. */
  read(result: Record<string, unknown>): T;
  answer?: Answerer;
  /** The caller limits how often the program may ask, so each ask counts as progress. */
  metered?: boolean;
}

const greetingSchema = z.object({
  vectors: z.enum(["array", "base64"]).optional(),
  subjects: z.array(z.record(z.string(), z.unknown())).min(1),
});

/** Time to flush a coverage file or a leak report. */
const GRACE_MS = 1000;
const ERROR_LINES_SHOWN = 12;
const START_FAULTS: Record<string, string> = { ENOENT: "there is no such program", EACCES: "it is not executable" };

/** The program is gone, or had to be stopped. */
export class ProgramFailure extends InputError {}

/** One program, which serves all runs of its subjects. If one subject brings it down, it is restarted for the rest. */
export class Program {
  readonly launch: Launch;
  base64 = false;
  /** Counts starts. An instance does not outlive its own. */
  life = 0;
  private pipe?: Pipe;
  private greeting?: z.infer<typeof greetingSchema>;
  private startedAt = 0;
  /** Why it will not be started again. */
  private fatal?: ProgramFailure;

  /** Returns at once, so that several programs start side by side. */
  constructor(launch: Launch) {
    this.launch = launch;
    this.start();
  }

  /** Waits until it is running, and gives the subjects that it describes. */
  ready(): Record<string, unknown>[] {
    if (this.fatal) throw this.fatal;
    if (!this.pipe) this.start();
    try {
      this.greeting ??= this.greet();
    } catch (error) {
      this.fatal = error instanceof Breach ? this.fail(error.message) : (error as ProgramFailure);
      throw this.fatal;
    }
    return this.greeting.subjects;
  }

  /** What `answer` throws unwinds the program's side of the call, and is then thrown here. */
  call<T>({ request, read, answer, metered }: Call<T>): T {
    this.ready();
    const { timeout } = this.launch;
    const late = (): string =>
      `did not finish "${request.call}" in ${timeout} s, so it was stopped. ` +
      "If one step is really that slow, raise --timeout";
    let deadline = performance.now() + 1000 * timeout;
    let stopped: { by: unknown } | undefined;
    try {
      for (this.pipe?.send(request); ; ) {
        const message = this.receive(deadline, late);
        if (!("ask" in message)) {
          if (stopped) throw stopped.by;
          if ("error" in message) throw new Error(String(message.error));
          return read(Object(message.result));
        }
        let reply: object = { stop: true };
        try {
          if (!answer) throw new Breach(`asked for "${message.ask}" during "${request.call}", which has no oracle`);
          if (!stopped) reply = { result: answer(message) };
        } catch (error) {
          if (error instanceof Breach || !this.pipe) throw error;
          stopped = { by: error };
        }
        if (metered && !stopped) deadline = performance.now() + 1000 * timeout;
        else if (performance.now() > deadline) throw new Breach(late());
        this.pipe?.send(reply);
      }
    } catch (error) {
      throw error instanceof Breach ? this.fail(error.message) : error;
    }
  }

  close(): void {
    this.pipe?.stop(this.greeting ? GRACE_MS : 0);
    this.pipe = undefined;
    this.fatal ??= new ProgramFailure(`${this.launch.title} has been closed.`);
  }

  private start(): void {
    this.pipe = new Pipe(this.launch.endpoint);
    this.pipe.send({ call: "hello", protocol: PROTOCOL_VERSION });
    this.startedAt = performance.now();
  }

  private greet(): z.infer<typeof greetingSchema> {
    const { startupTimeout } = this.launch;
    const message = this.receive(
      this.startedAt + 1000 * startupTimeout,
      () =>
        `did not answer within ${startupTimeout} s of starting, so it was stopped. ` +
        "It must flush each line that it writes; if it is only slow to start, raise startupTimeout or --timeout",
    );
    if ("error" in message) throw new Breach(`could not start: ${String(message.error).replace(/\.$/, "")}`);
    const result = Object("result" in message && message.result);
    if (typeof result.protocol === "number" && result.protocol !== PROTOCOL_VERSION) {
      throw new Breach(`speaks version ${result.protocol} of the protocol, and this ratecheck ${PROTOCOL_VERSION}`);
    }
    const greeting = greetingSchema.safeParse(result).data;
    if (!greeting || result.protocol !== PROTOCOL_VERSION) {
      const example = JSON.stringify({ result: { protocol: PROTOCOL_VERSION, subjects: [{ shape: "create" }] } });
      throw new Breach(`answered "hello" with ${excerpt(message)}, and not with a line such as ${example}`);
    }
    this.base64 = greeting.vectors === "base64";
    return greeting;
  }

  private receive(deadline: number, late: () => string): Message {
    const pipe = this.pipe as Pipe;
    const line = pipe.receive(deadline);
    if (line !== undefined) return parseMessage(line);
    if (pipe.ending) throw new Breach(this.explain(pipe.ending));
    const unfinished = pipe.stop().detail;
    throw new Breach(unfinished ? `${late()}. It left this line without its end: ${excerpt(unfinished)}` : late());
  }

  private explain({ cause, detail }: Ending): string {
    if (cause === "stray") return strayOutput(detail).message;
    if (cause === "oversized") return `wrote a line of more than ${detail}`;
    if (cause === "exited") return this.greeting ? detail : `${detail} before it answered`;
    if (cause !== "unstarted") return "was interrupted";
    return [`could not be started: ${START_FAULTS[detail] ?? detail}`, this.launch.advice ?? []].flat().join(". ");
  }

  /** Stops the program, and says why. */
  private fail(what: string): ProgramFailure {
    const { cause, errorOutput } = (this.pipe as Pipe).stop();
    [this.pipe, this.greeting] = [undefined, undefined];
    this.life++;
    const lines = errorOutput.trimEnd().split(/\r?\n/).slice(-ERROR_LINES_SHOWN);
    const tail = errorOutput.trim() ? `\nIts error output ends:\n${lines.map((line) => `  ${line}`).join("\n")}` : "";
    const failure = new ProgramFailure(`${this.launch.title} ${what}.${tail}`);
    if (cause === "interrupted" || "port" in this.launch.endpoint) this.fatal = failure;
    return failure;
  }
}
