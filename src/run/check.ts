import type { Finding } from "../contract/finding.js";
import { VERSION } from "../contract/package.js";
import type { Results } from "../contract/results.js";
import { DEFAULT_SEED } from "../math/random.js";
import { defaultTarget, type Target } from "../subjects/target.js";
import { conclude, isFailure } from "./conclude.js";
import { hireCrew } from "./crews.js";
import { type CheckOptions, campaignOf, type Execution, type Work } from "./options.js";
import { takeShard } from "./shards.js";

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

export async function runCampaign(target: Target, campaign: Work, options: Execution): Promise<Results> {
  const { signal, onProgress } = options;
  const crew = await hireCrew(target, campaign, options);
  try {
    const { jobs, shard } = takeShard(crew.jobs, options.shard, target, campaign, options);
    const found: Finding[] = [];
    let [next, done] = [0, 0];
    const work = async (): Promise<void> => {
      while (next < jobs.length && !signal?.aborted) {
        const position = next++;
        const job = jobs[position];
        const finding = await crew.run(job);
        if (signal?.aborted) return;
        // Of the rounds that pass, only the first is shown.
        const shown = isFailure(finding) || (job.batch === 0 && job.seed === campaign.seed);
        found[position] = shown ? finding : { ...finding, plots: undefined, certificate: undefined, claim: undefined };
        done++;
        onProgress?.(done, jobs.length, finding);
      }
    };
    const aborted = new Promise((resolve) => signal?.addEventListener("abort", resolve, { once: true }));
    await Promise.race([Promise.all(Array.from({ length: crew.size }, work)), aborted]);

    const seed = campaign.seed ?? DEFAULT_SEED;
    const command = ["check", ...(typeof target === "string" ? [target] : []), "--seed", String(seed)];
    if (done < jobs.length)
      return { ...newResults(command, seed, found.filter(Boolean)), ...(shard && { shard }), partial: true };
    return shard ? { ...newResults(command, seed, found), shard } : newResults(command, seed, conclude(found));
  } finally {
    await crew.close();
  }
}
