import type { Finding } from "../contract/finding.js";

/** One task as data, which any worker or shard can run. */
export interface Job {
  subject: string;
  check: string;
  id: string;
  seed: number;
  /** The job's batch in a long campaign, counted from 0. */
  batch: number;
  /** The subject cannot be run at all, for this reason. */
  fault?: string;
}

/** The kind of check under which faults of a subject as a whole are reported. */
export const SUBJECT_CHECK = "subject";

export function errorFinding(job: Job, message: string): Finding {
  const { subject, check } = job;
  return {
    subject,
    check,
    id: job.id,
    verdict: "inconclusive",
    statement: "could not be run",
    details: [message],
    error: true,
  };
}
