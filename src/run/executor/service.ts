import { setClock } from "../../execute/heartbeat.js";
import { InputError } from "../../math/input-error.js";
import { OPTIMIZERS } from "../../optimizers/index.js";
import { loadTarget, type OpenTarget, openTarget, type Target, type TargetOptions } from "../../subjects/target.js";
import { chainOf } from "../../subjects/transport/index.js";
import { trapExits } from "./exit-trap.js";

/** What can be asked of a loaded target. Arguments, events and results must survive `structuredClone`. */
export type Methods<Api> = { [Name in keyof Api]: (argument: never, emit: never) => unknown };

export interface LoadedTarget extends OpenTarget {
  target: Target;
}

/** One kind of work on a target, which is the same code in a worker process and in this one. */
export interface Service<Init, Api> {
  /** The name of the `<name>.worker.ts` that passes this service to `serve`. */
  worker: string;
  /** The work is mostly ratecheck's own, so only what it marks as `timed` counts towards the time limit. */
  untimed?: true;
  open(target: LoadedTarget, init: Init): Api | Promise<Api>;
}

/** All that a worker needs to open a service. */
export interface WorkerInit<Init = unknown> {
  /** Without a target, the worker opens the catalogue. */
  target?: Target;
  options: TargetOptions;
  init: Init;
  /** The worker was started before the work was known to repay it, so it must give up rather than start a program. */
  spare?: boolean;
}

export interface Call {
  method: string;
  argument: unknown;
  /** The subject that is at fault if the call does not end well. */
  subject: string;
}

/** A service that is open, or still opening, in some process. */
export interface Session {
  /** Resolves to the names of the target's subjects. */
  ready: Promise<string[]>;
  call(call: Call, emit: (event: unknown) => void): Promise<unknown>;
  /** Resolves once nothing that the session started is running. */
  close(): Promise<void>;
}

/** A subject hung, crashed or tried to end the run. Nothing more is learned by running it again. */
export class SubjectStopped extends InputError {}

export function stalled(subject: string, seconds: number): SubjectStopped {
  return new SubjectStopped(
    `${subject} did not return for ${seconds} s, so it was stopped. If one step is really that slow, raise --timeout.`,
  );
}

/** Runs a subject's code in this thread. */
export type Watchdog = <T>(subject: string, work: () => Promise<T>) => Promise<T>;

/** Loads the target in this process. */
export function openSession(
  service: Service<unknown, unknown>,
  { target: given, options, init, spare }: WorkerInit,
  watchdog: Watchdog = (_, work) => work(),
): Session {
  const opening = (async (): Promise<LoadedTarget> => {
    const target = given ?? OPTIMIZERS;
    if (spare && (await loadTarget(target)).flatMap(chainOf).some(({ command }) => command)) {
      throw new Error("A spare worker starts no program.");
    }
    return { ...(await openTarget(target, options)), target };
  })();
  const methods = opening.then((opened) => {
    setClock(!service.untimed);
    return service.open(opened, init);
  });
  return {
    ready: methods.then(async () => (await opening).entries.map(({ name }) => name)),
    async call({ method, argument, subject }, emit) {
      const api = (await methods) as Record<string, (argument: unknown, emit: unknown) => unknown>;
      const { entries, failureOf } = await opening;
      const { outcome, attempt } = await trapExits((outside) =>
        watchdog(subject, async () => {
          setClock(!service.untimed);
          return api[method](argument, (event: unknown) => outside(() => emit(event)));
        }),
      );
      // A check may take an error for a lawful refusal, which neither of these is.
      if (attempt) throw new SubjectStopped(`${subject} called ${attempt}, but a subject may not end the run.`);
      const suspects = entries.filter(({ name }) => name === subject);
      const failure = (suspects.length > 0 ? suspects : entries).map(({ name }) => failureOf(name)).find(Boolean);
      if (failure) throw new SubjectStopped(failure);
      return outcome;
    },
    close: () => opening.then((opened) => opened.close()).catch(() => {}),
  };
}
