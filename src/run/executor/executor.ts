import { availableCores } from "../../contract/cores.js";
import { messageOf } from "../../math/input-error.js";
import { OPTIMIZERS } from "../../optimizers/index.js";
import { isBuiltInTarget, isFileTarget, isPythonTarget, type Target } from "../../subjects/target.js";
import { DEFAULT_TIMEOUT, waitingClient } from "../../subjects/transport/launch.js";
import { type ExecutorOptions, parseExecutorOptions } from "./options.js";
import type { Call, Methods, Service, Session, WorkerInit } from "./service.js";
import { inThisProcess } from "./this-process.js";
import { NeverStarted, WorkerProcess } from "./worker-process.js";

export interface Setup extends ExecutorOptions {
  /** The work is soon done, so built-ins need no process that could be interrupted. */
  brief?: boolean;
  /** There are usually many jobs, so a second worker starts beside the first, unless it would have to start a program. */
  eager?: boolean;
  /** For each worker's standard input. */
  input?: readonly Uint8Array[];
  /** The environment of each worker, if not that of this process. */
  env?: NodeJS.ProcessEnv;
  /** Hears of a worker that could not start, when another could. */
  onLeftOut?(message: string): void;
}

/** Calls one method of a service at a time. */
export interface Worker<Api extends Methods<Api>> {
  /** It rejects with `SubjectStopped` if the subject hangs, crashes or tries to end the run. */
  call<Name extends keyof Api & string>(
    method: Name,
    argument: Parameters<Api[Name]>[0],
    about?: { subject?: string; onEvent?: Parameters<Api[Name]>[1] },
  ): Promise<Awaited<ReturnType<Api[Name]>>>;
}

/** Runs a service on a target. Its own `call` goes to the first worker that is ready. */
export interface Executor<Api extends Methods<Api>> extends Worker<Api> {
  /** The names of the target's subjects. */
  names(): Promise<string[]>;
  /** Waits for the workers that have been started, and counts those that work. */
  size(): Promise<number>;
  /** Each worker takes the next job, in order. The first error ends it. */
  forEach<Job>(
    jobs: readonly Job[],
    run: (job: Job, worker: Worker<Api>, position: number) => Promise<void>,
  ): Promise<void>;
  /** Resolves once no worker, and nothing that a subject started in one, is running. */
  close(): Promise<void>;
}

/** Each process costs about 70 MB. */
const MOST_DEFAULT_WORKERS = 8;
/** How often to ask whether another worker would repay its start. */
const REVIEW_MS = 50;

/** A file always runs in other processes, which can be killed. Subjects given in code can only run in this one. */
export function runsInWorkers(target: Target, { workers, brief }: Setup): boolean {
  return isFileTarget(target) || (isBuiltInTarget(target) && !(brief && (workers ?? availableCores()) === 1));
}

export function createExecutor<Init, Api extends Methods<Api>>(
  service: Service<Init, Api>,
  target: Target,
  init: Init,
  setup: Setup,
): Executor<Api> {
  const { python, timeout, signal } = parseExecutorOptions(setup);
  const apart = runsInWorkers(target, setup);
  // A Python test serves its subjects over one connection, which cannot be made again.
  const single = !apart || (isPythonTarget(target) && waitingClient({}) !== undefined);
  let most = single ? 1 : (setup.workers ?? Math.min(MOST_DEFAULT_WORKERS, availableCores()));
  const workerInit: WorkerInit = {
    target: target === OPTIMIZERS ? undefined : target,
    options: { python, timeout },
    init,
  };
  const sessions: Session[] = [];
  let names: string[] = [];
  let closing: Promise<unknown> | undefined;

  const open = (spare?: boolean): Session => {
    signal?.throwIfAborted();
    if (closing) throw new Error("The executor is closed.");
    const limit = timeout ?? DEFAULT_TIMEOUT;
    const session = apart
      ? new WorkerProcess(service.worker, { ...workerInit, spare }, limit, setup)
      : inThisProcess(service as Service<unknown, unknown>, workerInit, limit);
    sessions.push(session);
    return session;
  };

  /** Resolves once it has loaded the target. A process that a subject brings down is replaced for the next call. */
  const startWorker = async (spare?: boolean): Promise<Worker<Api>> => {
    let session = open(spare);
    names = await session.ready;
    const anyone = names.length === 1 ? names[0] : `A subject${typeof target === "string" ? ` of ${target}` : ""}`;
    const attempt = async (call: Call, emit: unknown): Promise<unknown> => {
      if (session instanceof WorkerProcess && session.spent && !single) session = open();
      await session.ready;
      return session.call(call, emit as (event: unknown) => void);
    };
    return {
      call(method, argument, { subject = anyone, onEvent = () => {} } = {}) {
        const call = { method, argument, subject };
        return attempt(call, onEvent).catch((error) => {
          if (error instanceof NeverStarted) return attempt(call, onEvent);
          throw error;
        }) as never;
      },
    };
  };

  let abort = (): void => {};
  const aborted = new Promise<never>((_, reject) => {
    abort = () => reject(signal?.reason);
  });
  aborted.catch(() => {});
  signal?.addEventListener("abort", abort);
  const unlessAborted = <T>(work: Promise<T>): Promise<T> => Promise.race([aborted, work]);

  const created = performance.now();
  let startUp = 0;
  if (signal?.aborted) abort();
  const eager = setup.eager && !setup.workers && most > 1 && !isPythonTarget(target);
  const starts = eager
    ? [startWorker(), startWorker(true)]
    : Array.from({ length: setup.workers ? most : 1 }, () => startWorker());
  const first = Promise.any(starts).catch(({ errors: [error] }) => Promise.reject(error));
  const anyStarted = first.then(
    () => {
      startUp = performance.now() - created;
      return true;
    },
    () => false,
  );
  const unlessFailed = (start: Promise<Worker<Api>>): Promise<Worker<Api> | undefined> =>
    start.catch(async (error) => {
      if ((await anyStarted) && !closing) setup.onLeftOut?.(messageOf(error));
      return undefined;
    });
  const workers = starts.map(unlessFailed);
  // A spare worker that has given up leaves its place to a full one.
  if (eager) starts[1].catch(() => most++);

  return {
    call: (method, argument, about) => unlessAborted(first.then((worker) => worker.call(method, argument, about))),
    names: () => unlessAborted(first).then(() => names),
    async size() {
      await unlessAborted(first);
      return (await unlessAborted(Promise.all(workers))).filter(Boolean).length;
    },
    async forEach(jobs, run) {
      await unlessAborted(first);
      const begun = performance.now();
      let [next, done] = [0, 0];
      let review: NodeJS.Timeout | undefined;
      const finished = new Promise<void>((resolve, reject) => {
        const work = async (starting: Promise<Worker<Api> | undefined>): Promise<void> => {
          const worker = await starting;
          while (worker && next < jobs.length && !signal?.aborted) {
            const position = next++;
            await run(jobs[position], worker, position);
            if (++done === jobs.length) resolve();
          }
        };
        if (jobs.length === 0) resolve();
        for (const worker of workers) work(worker).catch(reject);
        // A further worker is worth starting if, at the pace so far, the jobs that wait will take twice as long as its start.
        review = setInterval(() => {
          const elapsed = performance.now() - begun;
          const left = (elapsed / next) * (jobs.length - next);
          if (workers.length >= most || elapsed < startUp / 4 || left <= 2 * startUp) return;
          workers.push(unlessFailed(startWorker()));
          work(workers[workers.length - 1]).catch(reject);
        }, REVIEW_MS);
      });
      await unlessAborted(finished).finally(() => {
        next = jobs.length;
        clearInterval(review);
      });
    },
    async close() {
      signal?.removeEventListener("abort", abort);
      closing ??= Promise.all(sessions.map((session) => session.close()));
      await closing;
    },
  };
}

/** Makes one call, in a worker of its own if the target is a file. */
export async function callOnce<Api extends Methods<Api>, Name extends keyof Api & string>(
  service: Service<undefined, Api>,
  target: Target,
  method: Name,
  argument: Parameters<Api[Name]>[0],
  { subject, ...options }: ExecutorOptions & { subject?: string },
): Promise<Awaited<ReturnType<Api[Name]>>> {
  const { python, timeout, signal } = parseExecutorOptions(options);
  const executor = createExecutor(service, target, undefined, { python, timeout, signal, workers: 1, brief: true });
  return executor.call(method, argument, { subject }).finally(executor.close);
}
