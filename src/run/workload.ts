import { goneFrom } from "../audit/baseline.js";
import { auditChecks } from "../audit/checks.js";
import type { Check, Task } from "../checks/check.js";
import { CHECKS, CLAIM_CHECKS } from "../checks/index.js";
import type { Finding } from "../contract/finding.js";
import { BASELINE_CHECK, baselineCheck, vanished } from "../gate/baseline-check.js";
import { InputError, messageOf, suggest } from "../math/input-error.js";
import { DEFAULT_SEED, deriveSeed } from "../math/random.js";
import { listingOf } from "../subjects/equations.js";
import { validateClaim } from "../subjects/plain-claims.js";
import { resolveClaims } from "../subjects/resolve.js";
import type { ResolvedClaim, ResolvedSubject } from "../subjects/resolved.js";
import { refuseMisspeltSettings } from "../subjects/schema.js";
import { resolveSumClaim } from "../subjects/sum-claims.js";
import type { Entry } from "../subjects/target.js";
import { errorFinding, type Job, SUBJECT_CHECK } from "./jobs.js";
import type { Work } from "./options.js";

/** A campaign longer than this is cut into jobs, so that workers and shards can share one claim. */
const RUNS_PER_BATCH = 1000;

export function findCheck(name: string): Check {
  const checks = [...CHECKS, baselineCheck({ snapshots: [], record: false })];
  const check = checks.find((candidate) => candidate.name === name);
  const names = checks.map((candidate) => candidate.name);
  if (!check) throw new InputError(`There is no check "${name}". ${suggest(name, names)}`);
  return check;
}

function withHyper(subject: ResolvedSubject, { hyper }: Work): ResolvedClaim[] {
  if (!hyper) return [...subject.claims];
  refuseMisspeltSettings(subject.name, hyper);
  const faults: unknown[] = [];
  const claims = subject.claims.flatMap((claim) => {
    const changed = { ...claim, hyper: { ...claim.hyper, ...hyper } };
    try {
      validateClaim(subject.name, changed);
      return [changed];
    } catch (fault) {
      faults.push(fault);
      return [];
    }
  });
  if (claims.length === 0 && faults.length > 0) throw faults[0];
  return claims;
}

function tasksOf(subject: ResolvedSubject, campaign: Work): Map<string, Map<string, Task>> {
  const { claim, hyper, only, gating, auditing } = campaign;
  let tested = subject;
  if (claim) {
    refuseMisspeltSettings(subject.name, { ...claim.hyper, ...hyper });
    tested = {
      ...subject,
      inherited: [],
      ...resolveClaims(subject, [{ ...claim, hyper: { ...claim.hyper, ...hyper } }]),
    };
  } else if (hyper) {
    const sumClaims = subject.sumClaims.map((each) =>
      resolveSumClaim(subject, { ...each, hyper: { ...each.hyper, ...hyper } }),
    );
    tested = { ...subject, claims: withHyper(subject, campaign), sumClaims };
  }
  const all = auditing ? auditChecks(subject, auditing) : CHECKS;
  const checks = (claim || hyper ? CLAIM_CHECKS : all).filter(({ name }) => only?.includes(name) ?? true);
  if (gating) checks.push(baselineCheck(gating));
  return new Map(checks.map((check) => [check.name, new Map(check.plan(tested).map((task) => [task.id, task]))]));
}

/** The jobs of one campaign on one loaded target. */
export class Workload {
  private readonly entries: readonly Entry[];
  private readonly campaign: Work;
  /** Classes that only an audit's baseline still has. Each is a job, so that some shard reports it. */
  private readonly gone: string[];
  private readonly tasks = new Map<string, ReturnType<typeof tasksOf>>();

  constructor(entries: readonly Entry[], campaign: Work) {
    const { subject, only, auditing } = campaign;
    const names = entries.map(({ name }) => name);
    const gone = auditing ? goneFrom(auditing.target, names, auditing.recorded) : [];
    this.gone = gone.filter((name) => name === (subject ?? name));
    if (subject !== undefined && !names.includes(subject) && !gone.includes(subject)) {
      throw new InputError(`The target has no subject "${subject}". ${suggest(subject, names)}`);
    }
    only?.forEach(findCheck);
    this.entries = entries.filter(({ name }) => name === (subject ?? name) && (campaign.among?.includes(name) ?? true));
    this.campaign = campaign;
  }

  private tasksFor(entry: Entry): ReturnType<typeof tasksOf> {
    if ("error" in entry) throw new InputError(entry.error);
    const tasks = this.tasks.get(entry.name) ?? tasksOf(entry.subject, this.campaign);
    this.tasks.set(entry.name, tasks);
    return tasks;
  }

  plan(): Job[] {
    const { seed = DEFAULT_SEED, seeds = 1, runs = 1 } = this.campaign;
    const jobs: Job[] = [];
    for (const entry of this.entries) {
      const whole = { subject: entry.name, check: SUBJECT_CHECK, seed, batch: 0 };
      try {
        const before = jobs.length;
        for (const [check, tasks] of this.tasksFor(entry)) {
          for (const { id, divisible, unseeded } of tasks.values()) {
            const batches = divisible ? Math.ceil(runs / RUNS_PER_BATCH) : 1;
            for (let round = 0; round < (unseeded ? 1 : seeds); round++) {
              for (let batch = 0; batch < batches; batch++)
                jobs.push({ ...whole, check, id, seed: seed + round, batch });
            }
          }
        }
        if (jobs.length === before) jobs.push({ ...whole, id: "no-tasks" });
      } catch (error) {
        jobs.push({ ...whole, id: "invalid", fault: messageOf(error) });
      }
    }
    return [
      ...jobs,
      ...this.gone.map((subject) => ({ subject, check: BASELINE_CHECK, id: BASELINE_CHECK, seed, batch: 0 })),
    ];
  }

  async run(job: Job): Promise<Finding> {
    const { subject, check, id, batch } = job;
    if (job.fault) return errorFinding(job, job.fault);
    if (this.gone.includes(subject)) return vanished({ name: subject });
    if (check === SUBJECT_CHECK)
      return { subject, check, id, verdict: "skipped", statement: "no check applies", details: ["No check applies."] };
    try {
      const entry = this.entries.find(({ name }) => name === subject);
      const task = entry && this.tasksFor(entry).get(check)?.get(id);
      if (!entry || !task) throw new InputError(`${subject} is different each time that its file is loaded.`);
      const { steps, dimension, runs } = this.campaign;
      const outcome = await task.run({
        seed: deriveSeed(job.seed, check, id, batch),
        runs: runs && task.divisible ? Math.min(RUNS_PER_BATCH, runs - batch * RUNS_PER_BATCH) : runs,
        steps,
        dimension,
        furtherBatch: batch > 0,
        gating: this.campaign.gating !== undefined,
      });
      const equations = "subject" in entry ? listingOf(entry.subject) : undefined;
      return { subject, check, id, ...outcome, ...(equations && { equations }) };
    } catch (error) {
      const message = messageOf(error);
      return errorFinding(job, message.includes(subject) ? message : `${subject}: ${message}`);
    }
  }
}
