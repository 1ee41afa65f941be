import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isMainThread, MessageChannel, Worker } from "node:worker_threads";
import { packagePath } from "../../contract/package.js";
import { heartbeat, TICK_MS, vitalSigns } from "../../execute/heartbeat.js";
import { isBuiltInTarget } from "../../subjects/target.js";
import { openSession, type Service, type Session, stalled, type Watchdog, type WorkerInit } from "./service.js";

let interrupter: Worker | undefined;
/** The time limit of each call in progress. */
const limits = new Set<{ seconds: number }>();
/** Calls take turns, so that stopping one does not strand another that was waiting for a promise. */
let turns: Promise<unknown> = Promise.resolve();

/** The inspector can stop only the main thread, and a subject that waits at a breakpoint has not hung. */
async function canInterrupt(): Promise<boolean> {
  return isMainThread && process.features.inspector && !(await import("node:inspector")).url();
}

/** Stopping a subject unwinds the whole stack, so the work must start with none of the caller's frames below it. */
async function freshStack(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  await once(port1, "message");
  port1.close();
}

/** Runs `work` in this thread. If it goes `seconds` without a heartbeat, it is abandoned and `onStall` is thrown. */
async function withWatchdog<T>(seconds: number, work: () => Promise<T>, onStall: () => Error): Promise<T> {
  if (!(await canInterrupt())) return work();
  interrupter ??= new Worker(packagePath("dist", "interrupter.worker.js"), { workerData: vitalSigns, execArgv: [] });
  const thread = interrupter;
  const announce = (): void => thread.postMessage(Math.max(0, ...[...limits].map((limit) => limit.seconds)));
  const limit = { seconds };
  const ended = new AbortController();
  // The thread is not blocked for as long as its timers run.
  const turning = setInterval(heartbeat, TICK_MS);
  limits.add(limit);
  announce();
  try {
    const stopped = once(thread, "message", { signal: ended.signal }).then(() => Promise.reject(onStall()));
    return await Promise.race([stopped, freshStack().then(work)]);
  } finally {
    ended.abort();
    clearInterval(turning);
    limits.delete(limit);
    announce();
    thread.unref();
  }
}

/** Opens a service in this process, as built-ins allow and as subjects given in code require. */
export function inThisProcess(service: Service<unknown, unknown>, init: WorkerInit, timeout: number): Session {
  const watchdog: Watchdog = (subject, work) => {
    const watched = (): ReturnType<typeof work> => withWatchdog(timeout, work, () => stalled(subject, timeout));
    // Untimed work may take hours.
    if (service.untimed) return watched();
    const turn = turns.then(watched);
    turns = turn.catch(() => {});
    return turn;
  };
  const session = openSession(service, init, init.target && !isBuiltInTarget(init.target) ? watchdog : undefined);
  let latest: Promise<unknown> = Promise.resolve();
  return {
    ready: session.ready,
    call(call, emit) {
      // A signal takes two turns of the event loop to arrive.
      latest = session.call(call, emit).finally(() => nextTurn().then(nextTurn));
      return latest;
    },
    close: () => latest.then(session.close, session.close),
  };
}
