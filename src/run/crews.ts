import { setImmediate as nextTurn } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { MessageChannel } from "node:worker_threads";
import { availableCores } from "../contract/cores.js";
import type { Finding } from "../contract/finding.js";
import { packagePath } from "../contract/package.js";
import { InputError, messageOf } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { isFileTarget, isPythonTarget, openTarget, type Target } from "../subjects/target.js";
import { DEFAULT_TIMEOUT } from "../subjects/transport/launch.js";
import type { Plan, Request } from "./job.worker.js";
import { errorFinding, type Job, Workload } from "./jobs.js";
import type { Execution, Work } from "./options.js";

/** Whatever runs jobs: this thread, or a pool of others. */
export interface Crew {
  jobs: Job[];
  /** How many jobs it can run at once. */
  size: number;
  run(job: Job): Promise<Finding>;
  close(): Promise<void>;
}

/** A subject file may import a large library. */
const LOADING_TIMEOUT = 60;
/** Each thread costs about 70 MB. */
const MOST_DEFAULT_WORKERS = 8;

async function thisThread(target: Target, campaign: Work, execution: Execution): Promise<Crew> {
  const { entries, failureOf, close } = await openTarget(target, execution);
  try {
    const workload = new Workload(entries, campaign);
    const run = async (job: Job): Promise<Finding> => {
      const finding = await workload.run(job);
      // Lets a signal through, so that a child that Ctrl-C has ended is not blamed. It takes two turns to arrive.
      await nextTurn();
      await nextTurn();
      // A check may take an error for a lawful refusal, which the death of a child process is not.
      const failure = failureOf(job.subject);
      return failure ? errorFinding(job, failure) : finding;
    };
    return { jobs: workload.plan(), size: 1, run, close };
  } catch (error) {
    await close();
    throw error;
  }
}

class Stalled extends Error {}

async function workerThreads(
  target: string | undefined,
  campaign: Work,
  execution: Execution,
  size: number,
): Promise<Crew | undefined> {
  const { Tinypool } = await import("tinypool");
  const filename = pathToFileURL(packagePath("dist", "job.worker.js")).href;
  const pool = new Tinypool({
    filename,
    minThreads: size,
    maxThreads: size,
    env: process.env as Record<string, string>,
  });
  // An error that a subject throws from a timer, between jobs, only costs its thread, which the pool replaces.
  pool.on("error", () => {});
  const timeout = execution.timeout ?? DEFAULT_TIMEOUT;
  const guarded = target !== undefined && isFileTarget(target);

  const ask = async (job?: Job): Promise<unknown> => {
    let pulses = new Int32Array(1);
    const { port1, port2: port } = new MessageChannel();
    port1.once("message", (signs) => {
      pulses = signs;
    });
    const controller = new AbortController();
    let [seen, since] = [0, Date.now()];
    const watchdog = setInterval(() => {
      if (Atomics.load(pulses, 0) !== seen) [seen, since] = [Atomics.load(pulses, 0), Date.now()];
      const limit = seen === 0 ? Math.max(LOADING_TIMEOUT, timeout) : timeout;
      if (guarded && Date.now() - since > 1000 * limit) controller.abort(new Stalled(`${limit} s`));
    }, 100);
    try {
      return await pool.run({ target, campaign, port, job } satisfies Request, {
        signal: controller.signal,
        transferList: [port] as never,
      });
    } catch (error) {
      throw controller.signal.aborted ? controller.signal.reason : error;
    } finally {
      clearInterval(watchdog);
      port1.close();
    }
  };

  // Every thread loads the target at once, rather than on its first job.
  const plans = Array.from({ length: size }, () => ask() as Promise<Plan>);
  const plan = await Promise.any(plans).catch(async ({ errors: [error] }) => {
    await pool.destroy();
    throw new InputError(
      error instanceof Stalled ? `${target} did not finish loading in ${error.message}.` : messageOf(error),
    );
  });
  if (plan === "needs-child-process") {
    await pool.destroy();
    return undefined;
  }
  const stopped = new Map<string, string>();
  return {
    jobs: plan,
    size,
    close: () => pool.destroy(),
    async run(job) {
      try {
        if (!stopped.has(job.subject)) return (await ask(job)) as Finding;
      } catch (error) {
        const what =
          error instanceof Stalled
            ? `did not return for ${error.message}, so it was stopped. If one step is really that slow, raise --timeout.`
            : `brought down its thread: ${messageOf(error)}`;
        stopped.set(job.subject, `${job.subject} ${what}`);
      }
      return errorFinding(job, stopped.get(job.subject) as string);
    },
  };
}

/** A file always runs in other threads, which can be stopped. Subjects given in code can only run in this one. */
export async function hireCrew(target: Target, campaign: Work, execution: Execution): Promise<Crew> {
  const named = typeof target === "string";
  const { claim, runs, seeds, steps, dimension } = campaign;
  const oneJob = claim !== undefined && !runs && !seeds;
  const size = execution.workers ?? (oneJob ? 1 : Math.min(MOST_DEFAULT_WORKERS, availableCores()));
  // Only another thread can be interrupted in the middle of a long job.
  const worthThreads = size > 1 || Boolean(runs ?? steps ?? dimension);
  const threaded = isFileTarget(target) ? !isPythonTarget(target) : worthThreads && (named || target === OPTIMIZERS);
  const crew = threaded ? await workerThreads(named ? target : undefined, campaign, execution, size) : undefined;
  return crew ?? thisThread(target, campaign, execution);
}
