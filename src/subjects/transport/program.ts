import * as z from "zod";
import { MissingOracle } from "../../contract/missing-oracle.js";
import type { NamedPoints } from "../../contract/subject.js";
import { untimed } from "../../execute/heartbeat.js";
import { InputError } from "../../math/input-error.js";
import type { Vector } from "../../math/vector.js";
import { Frames } from "./frames.js";
import { Pipe } from "./pipe.js";
import { type Ending, type Endpoint, now } from "./supervision.js";
import { Breach, decodeIterate, excerpt, type Message, PROTOCOL_VERSION, type Question } from "./wire.js";

export interface Launch {
  endpoint: Endpoint;
  /** How messages name the program, such as "the program ./adam". */
  title: string;
  /** What the user should do if the program cannot be started. */
  advice?: string;
  /** The seconds that the program has to start. */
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
  /** For a call that repeats another: that one's name, and the seconds for which it may go on starting repeats. */
  repeats?: { call: string; seconds: number };
}

/** What a program may announce that it can do, beyond version 1 of the protocol. */
const CAPABILITIES = ["raw", "run", "refuse"] as const;

const greetingSchema = z.object({
  capabilities: z.array(z.string()).optional(),
  vectors: z.enum(["array", "base64"]).optional(),
  subjects: z.array(z.record(z.string(), z.unknown())).min(1),
});

/** A program that is stopped gets this long to flush a coverage file or a leak report. */
const GRACE_MS = 1000;
const ERROR_LINES_SHOWN = 12;
const START_FAULTS: Record<string, string> = { ENOENT: "there is no such program", EACCES: "it is not executable" };

interface Link {
  pipe: Pipe;
  frames: Frames;
}

/** The program is gone, or had to be stopped. */
export class ProgramFailure extends InputError {}

/** One program, which serves all runs of its subjects. If one subject brings it down, it is restarted for the rest. */
export class Program {
  readonly launch: Launch;
  /** The number of times that the program has been started. An instance lasts only until the next start. */
  life = 0;
  /** Whether the program waits in an `onward` call, whose caller has been given an iterate. Only one call can wait so. */
  suspended = false;
  private link?: Link;
  private greeting?: z.infer<typeof greetingSchema>;
  private startedAt = 0;
  /** Why the program will not be started again. */
  private fatal?: ProgramFailure;

  /** Returns at once, so that several programs start side by side. */
  constructor(launch: Launch) {
    this.launch = launch;
    this.start();
  }

  /** Waits until the program is running, and gives the subjects that it describes. */
  ready(): Record<string, unknown>[] {
    if (this.fatal) throw this.fatal;
    if (!this.link) this.start();
    try {
      this.greeting ??= this.greet();
    } catch (error) {
      this.fatal = error instanceof Breach ? this.fail(error.message) : (error as ProgramFailure);
      throw this.fatal;
    }
    return this.greeting.subjects;
  }

  can(capability: (typeof CAPABILITIES)[number]): boolean {
    return this.greeting?.capabilities?.includes(capability) ?? false;
  }

  /** What `answer` throws unwinds the program's side of the call, and is then thrown here. */
  call<T>(call: Call<T>): T {
    const { value, done } = this.converse(call).next();
    if (done) return value;
    throw this.fail(`sent "yielded" during a "${call.request.call}" that is not "onward"`);
  }

  /**
   * A call in which a method may go on past an iterate, and hand it over with its next question. That saves every
   * second round trip. The question is answered only if the caller wants more.
   */
  *onward<T>(call: Call<T>): Generator<Vector | NamedPoints, T> {
    call.request.onward = true;
    this.suspended = true;
    try {
      return yield* this.converse(call);
    } finally {
      this.suspended = false;
    }
  }

  close(): void {
    this.link?.pipe.stop(this.greeting ? GRACE_MS : 0);
    if (this.greeting) this.link?.pipe.showErrorOutput();
    this.link = undefined;
    this.fatal ??= new ProgramFailure(`${this.launch.title} has been closed.`);
  }

  private *converse<T>({ request, read, answer, metered, repeats }: Call<T>): Generator<Vector | NamedPoints, T> {
    this.ready();
    const { link } = this;
    const { timeout } = this.launch;
    const limit = 1000 * (timeout + (repeats?.seconds ?? 0));
    const late = (): string =>
      `did not finish "${repeats?.call ?? request.call}" in ${timeout} s, so it was stopped. ` +
      "If one step is really that slow, raise --timeout";
    let deadline = now() + limit;
    let unanswered = false;
    try {
      try {
        for (let outgoing: Record<string, unknown> = request; ; ) {
          const message = this.exchange(outgoing, deadline, late);
          if ("error" in message && !("ask" in message)) {
            const { error, lacks } = message;
            throw typeof lacks === "string" ? new MissingOracle(lacks, String(error)) : new Error(String(error));
          }
          if (!("ask" in message)) return read(Object((message as { result: unknown }).result));
          unanswered = true;
          if (!answer) throw new Breach(`asked for "${message.ask}" during "${request.call}", which has no oracle`);
          if (message.yielded !== undefined) yield decodeIterate(message.yielded, message.named, "yielded");
          outgoing = { result: message.ask === "onward" && request.onward ? null : answer(message as Question) };
          if (this.link !== link) throw new InputError(`Another subject ended ${this.launch.title} in mid-run.`);
          unanswered = false;
          if (metered) deadline = now() + limit;
          else if (now() > deadline) throw new Breach(late());
        }
      } catch (error) {
        if (error instanceof Breach) unanswered = false;
        throw error;
      } finally {
        if (unanswered && this.link === link) this.abandon(now() + limit, late);
      }
    } catch (error) {
      throw error instanceof Breach ? this.fail(error.message) : error;
    }
  }

  /** Refuses the program's questions until it has given up the call. */
  private abandon(deadline: number, late: () => string): void {
    while ("ask" in this.exchange({ stop: true }, deadline, late)) if (now() > deadline) throw new Breach(late());
  }

  private start(): void {
    const pipe = untimed(() => new Pipe(this.launch.endpoint));
    this.link = { pipe, frames: new Frames(pipe) };
    this.link.frames.send({ call: "hello", protocol: PROTOCOL_VERSION, capabilities: CAPABILITIES });
    this.startedAt = now();
  }

  private greet(): z.infer<typeof greetingSchema> {
    const { startupTimeout } = this.launch;
    const message = this.exchange(
      undefined,
      // Its answer may have been waiting while another program started.
      Math.max(this.startedAt + 1000 * startupTimeout, now() + GRACE_MS),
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
    if (this.link) this.link.frames.vectors = greeting.capabilities?.includes("raw") ? "raw" : greeting.vectors;
    return greeting;
  }

  /** Sends a message, if there is one, and waits for the program's next. */
  private exchange(outgoing: Record<string, unknown> | undefined, deadline: number, late: () => string): Message {
    const { pipe, frames } = this.link as Link;
    pipe.setDeadline(deadline);
    let message: Message | undefined;
    try {
      message = untimed(() => {
        if (outgoing) frames.send(outgoing);
        return frames.receive();
      });
    } finally {
      pipe.setDeadline(Infinity);
    }
    if (!message) throw this.fail((ending) => [this.explain(ending, late), frames.unfinished ?? []].flat().join(". "));
    pipe.showErrorOutput();
    return message;
  }

  private explain({ cause, detail }: Ending, late: () => string): string {
    if (cause === "late") return late();
    if (cause === "exited") return this.greeting ? detail : `${detail} before it answered`;
    if (cause !== "unstarted") return "was stopped";
    return [`could not be started: ${START_FAULTS[detail] ?? detail}`, this.launch.advice ?? []].flat().join(". ");
  }

  /** Stops the program, and says why. */
  private fail(why: string | ((ending: Ending) => string)): ProgramFailure {
    const ending = untimed(() => (this.link as Link).pipe.stop());
    const { errorOutput } = ending;
    const what = typeof why === "string" ? why : why(ending);
    [this.link, this.greeting] = [undefined, undefined];
    this.life++;
    const lines = errorOutput.trimEnd().split(/\r?\n/).slice(-ERROR_LINES_SHOWN);
    const tail = errorOutput.trim() ? `\nIts error output ends:\n${lines.map((line) => `  ${line}`).join("\n")}` : "";
    const failure = new ProgramFailure(`${this.launch.title} ${what}.${tail}`);
    if ("port" in this.launch.endpoint) this.fatal = failure;
    return failure;
  }
}
