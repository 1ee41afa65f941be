import type { Finding } from "../contract/finding.js";
import { DISCOVER } from "../contract/library.js";
import { VERSION } from "../contract/package.js";
import type { Results } from "../contract/results.js";
import type { RunIdentity, ShardLabel } from "../contract/shards.js";
import { groupBy } from "../math/group-by.js";
import { InputError } from "../math/input-error.js";
import { DEFAULT_SEED } from "../math/random.js";
import { defaultTarget, type Target } from "../subjects/target.js";
import { conclude, isFailure } from "./conclude.js";
import { createExecutor, type Executor, type Worker } from "./executor/executor.js";
import type { Service } from "./executor/service.js";
import { errorFinding, type Job } from "./jobs.js";
import { type CheckOptions, campaignOf, type Execution, type Work } from "./options.js";
import { takeShard, WHOLE } from "./shards.js";

export function newResults(command: string[], seed: number, findings: Finding[]): Results {
  return { command, seed, versions: { ratecheck: VERSION, node: process.versions.node }, findings };
}

/**
 * Runs every check that applies to the target's subjects. A subject that cannot be run gives findings marked `error`,
 * and only a target that cannot be loaded at all makes the promise reject.
 */
export async function check(target: Target = defaultTarget(), options: CheckOptions = {}): Promise<Results> {
  return runCampaign(target, campaignOf(options), options);
}

/** Refuses bad input, and runs no job. */
export async function identifyCheck(target: Target = defaultTarget(), options: CheckOptions): Promise<RunIdentity> {
  const campaign = campaignOf(options);
  const executor = createExecutor(checkService, target, campaign, { ...options, workers: 1, brief: true });
  const jobs = await executor.call("plan", undefined).finally(executor.close);
  return (await takeShard(jobs, WHOLE, target, campaign, options)).shard as ShardLabel;
}

interface CheckMethods {
  plan(): Job[];
  run(job: Job): Promise<Finding>;
}

export const checkService: Service<Work, CheckMethods> = {
  worker: "check",
  async open({ entries }, campaign) {
    const workload = new (await import("./workload.js")).Workload(entries, campaign);
    return {
      plan: () => workload.plan(),
      async run(job) {
        const finding = await workload.run(job);
        // Of the rounds that pass, only the first is shown.
        const shown = isFailure(finding) || (job.batch === 0 && job.seed === campaign.seed);
        return shown ? finding : { ...finding, plots: undefined, certificate: undefined, claim: undefined };
      },
    };
  },
};

/** Puts each job's finding at its position in `found`. */
async function runJobs(
  executor: Executor<CheckMethods>,
  jobs: readonly Job[],
  found: Finding[],
  { signal, onProgress }: Execution,
  bySubject: boolean,
): Promise<void> {
  /** For each subject that had to be stopped, the first of its jobs at which it was. */
  const stops = new Map<string, { position: number; message: string }>();
  const spoiled = (job: Job, position: number): Finding | undefined => {
    const stop = stops.get(job.subject);
    return stop && stop.position <= position ? errorFinding(job, stop.message) : undefined;
  };
  let done = 0;
  const runJob = async (position: number, worker: Worker<CheckMethods>): Promise<void> => {
    const job = jobs[position];
    const finding =
      spoiled(job, position) ??
      (await worker.call("run", job, { subject: job.subject }).catch((error) => {
        if (!(error instanceof InputError)) throw error;
        if (!spoiled(job, position)) stops.set(job.subject, { position, message: error.message });
        return errorFinding(job, error.message);
      }));
    if (signal?.aborted) return;
    found[position] = finding;
    onProgress?.(++done, jobs.length, finding);
  };
  const turns = groupBy([...jobs.keys()], (position) => (bySubject ? jobs[position].subject : position));
  await executor.forEach(turns, async (positions, worker) => {
    for (const position of positions) if (!signal?.aborted) await runJob(position, worker);
  });
  // What other workers finished meanwhile is dropped, so that the findings are those of one worker.
  for (const [position, job] of jobs.entries()) found[position] = spoiled(job, position) ?? found[position];
}

/** The arguments that repeat a campaign, but for `hyper` and `claim`, which no gate takes. */
function commandOf(
  target: Target,
  { seed = DEFAULT_SEED, subject, only, runs, steps, dimension, seeds }: Work,
): string[] {
  const given = Object.entries({ seed, subject, only, runs, steps, dimension, seeds });
  const flags = given.flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, String(value)]));
  return ["check", ...(typeof target === "string" ? [target] : []), ...flags];
}

export async function runCampaign(target: Target, campaign: Work, options: Execution): Promise<Results> {
  const { seed = DEFAULT_SEED, claim, runs, seeds, steps, dimension } = campaign;
  const command = commandOf(target, campaign);
  const executor = createExecutor(checkService, target, campaign, {
    ...options,
    workers: options.workers ?? (claim && !runs && !seeds ? 1 : undefined),
    eager: true,
    brief: !(runs ?? steps ?? dimension),
  });
  const found: Finding[] = [];
  let shard: ShardLabel | undefined;
  try {
    const plan = await takeShard(await executor.call("plan", undefined), options.shard, target, campaign, options);
    shard = plan.shard;
    // A discovered class's jobs share their plain runs, so one worker takes all of them.
    await runJobs(executor, plan.jobs, found, options, typeof target === "string" && target.startsWith(DISCOVER));
    return shard ? { ...newResults(command, seed, found), shard } : newResults(command, seed, conclude(found, command));
  } catch (error) {
    if (!options.signal?.aborted) throw error;
    return { ...newResults(command, seed, found.filter(Boolean)), ...(shard && { shard }), partial: true };
  } finally {
    await executor.close();
  }
}
