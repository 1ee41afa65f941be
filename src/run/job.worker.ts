import type { MessagePort } from "node:worker_threads";
import type { Finding } from "../contract/finding.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { heartbeat, vitalSigns } from "../subjects/heartbeat.js";
import { divertOutput } from "../subjects/output.js";
import { loadTarget, needsChildProcess, resolveEntries } from "../subjects/target.js";
import { type Job, Workload } from "./jobs.js";
import type { Work } from "./options.js";

export interface Request {
  /** A file or a built-in's name; the whole catalogue if absent. */
  target?: string;
  campaign: Work;
  port: MessagePort;
  /** If absent, the request is for the plan. */
  job?: Job;
}

/** A thread that may be terminated must not own a child process, so it hands such a target back. */
export type Plan = Job[] | "needs-child-process";

let workload: Promise<Workload | undefined> | undefined;

async function load({ target, campaign }: Request): Promise<Workload | undefined> {
  const declared = await loadTarget(target ?? OPTIMIZERS);
  return declared.some(needsChildProcess) ? undefined : new Workload(resolveEntries(declared), campaign);
}

divertOutput();
process.exit = (code) => {
  throw new Error(`it called process.exit(${code ?? ""})`);
};

export default async function serve(request: Request): Promise<Plan | Finding> {
  request.port.postMessage(vitalSigns);
  workload ??= load(request);
  const loaded = await workload;
  heartbeat();
  if (!loaded) return "needs-child-process";
  return request.job ? loaded.run(request.job) : loaded.plan();
}
