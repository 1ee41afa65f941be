import { withOwedClaims } from "../compare/sums/inheritance.js";
import type { Finding } from "../contract/finding.js";
import type { Shard } from "../contract/options.js";
import type { Results } from "../contract/results.js";
import type { Horizon, RunIdentity, ShardLabel } from "../contract/shards.js";
import { parseStored, readJson } from "../contract/stored.js";
import { DEFAULT_SEED } from "../math/random.js";
import { pickSubject, recordedSubject, subjectOf, type Target } from "../subjects/target.js";
import { CERTIFICATE_FORMAT, type Certificate } from "../worst-case/certificate.js";
import type { AnyWorstCase as WorstCase } from "../worst-case/finding.js";
import { findingOf } from "../worst-case/finding.js";
import { joinCurves, WORST_CASE_CHECK } from "../worst-case/join-curves.js";
import type { LinearRate } from "../worst-case/linear-rate.js";
import { verify } from "../worst-case/verify.js";
import {
  type WorstCaseOptions as Asked,
  type EveryStepOptions,
  everyStepOf,
  validateOptions,
  withoutHorizon,
  worstCaseOf,
} from "../worst-case/worst-case.js";
import { newResults } from "./check.js";
import { callOnce, createExecutor } from "./executor/executor.js";
import { type ExecutorOptions, withoutExecutorOptions } from "./executor/options.js";
import type { Service } from "./executor/service.js";
import { takeShard, WHOLE } from "./shards.js";

export interface WorstCaseOptions extends Asked, ExecutorOptions {}

/** The same question at several horizons. */
interface CurveOptions extends Omit<Asked, "steps"> {
  steps: { first: number; last: number };
  shard?: Shard;
}

interface Curve {
  cases: WorstCase[];
  /** The figures of each case. */
  horizons: Horizon[];
  shard?: ShardLabel;
  partial?: true;
}

interface WorstCaseMethods {
  plan(options: CurveOptions): number[];
  solve(asked: Asked): WorstCase;
  solveEveryStep(asked: EveryStepOptions): LinearRate;
  verify(asked: { certificate: Certificate; subject?: string }): Finding;
}

/** A built-in is solved within a second at this horizon, so Ctrl-C can wait for it. */
const BRIEF_STEPS = 50;

/** The proof of a claim is named as the claim's own finding was. */
function namesOf(certificate: Certificate): Pick<Finding, "check" | "id"> {
  const claim = certificate.claim ?? certificate.sumChains?.[0]?.claim;
  return claim ? { check: "bound", id: claim.id ?? "claim" } : { check: WORST_CASE_CHECK, id: "certificate" };
}

export const worstCaseService: Service<undefined, WorstCaseMethods> = {
  worker: "worst-case",
  untimed: true,
  open: ({ entries }) => ({
    plan({ steps: { first, last }, subject }) {
      subjectOf(pickSubject(entries, subject));
      return Array.from({ length: last - first + 1 }, (_, i) => first + i);
    },
    solve: (asked) => worstCaseOf(withOwedClaims(subjectOf(pickSubject(entries, asked.subject))), asked),
    solveEveryStep: (asked) => everyStepOf(subjectOf(pickSubject(entries, asked.subject)), asked),
    verify({ certificate, subject: name }) {
      const subject = recordedSubject(entries, certificate.subject, name);
      return { subject: subject.name, ...namesOf(certificate), ...verify(certificate, subject) };
    },
  }),
};

/**
 * How bad the measure can be after `steps` steps of the real code, over the whole class, with L = R = 1. A fixed-step
 * method gets a proved upper bound and a function that attains it. Other code gets a search, and a lower bound only.
 */
export function worstCase(target: Target, options: WorstCaseOptions): Promise<WorstCase>;
/** The lowest factor per step of the squared distance that one potential proves for every step. */
export function worstCase(target: Target, options: EveryStepOptions & ExecutorOptions): Promise<LinearRate>;
export async function worstCase(
  target: Target,
  options: WorstCaseOptions | (EveryStepOptions & ExecutorOptions),
): Promise<WorstCase | LinearRate> {
  if (options.steps === "all") {
    const asked = withoutExecutorOptions(options);
    withoutHorizon(asked);
    return callOnce(worstCaseService, target, "solveEveryStep", asked, options);
  }
  const asked = withoutExecutorOptions(options);
  validateOptions(asked);
  return callOnce(worstCaseService, target, "solve", asked, options);
}

/** The worst case at each of a shard's horizons. Aborting gives those that were finished, marked `partial`. */
export async function worstCaseCurve(target: Target, options: CurveOptions & ExecutorOptions): Promise<Curve> {
  const curve = withoutExecutorOptions(options);
  const { steps: range, shard: _, ...settings } = curve;
  validateOptions({ ...settings, steps: range.last });
  const executor = createExecutor(worstCaseService, target, undefined, {
    ...options,
    workers: options.workers ?? (range.first === range.last ? 1 : undefined),
    brief: range.last <= BRIEF_STEPS,
  });
  const solved: WorstCase[] = [];
  let shard: ShardLabel | undefined;
  let partial: true | undefined;
  try {
    const plan = await takeShard(await executor.call("plan", curve), curve.shard, target, settings, options);
    shard = plan.shard;
    await executor.forEach(plan.jobs, async (steps, worker, position) => {
      solved[position] = await worker.call("solve", { ...settings, steps }, { subject: settings.subject });
    });
  } catch (error) {
    if (!options.signal?.aborted) throw error;
    partial = true;
  } finally {
    await executor.close();
  }
  const cases = solved.filter(Boolean);
  const horizons = cases.map(({ question: { steps }, status, upper, lower }) => ({ steps, status, upper, lower }));
  return { cases, horizons, shard: shard && { ...shard, horizons }, partial };
}

/** Refuses bad input, and solves nothing. */
export async function identifyCurve(target: Target, options: CurveOptions & ExecutorOptions): Promise<RunIdentity> {
  const { steps, ...settings } = withoutExecutorOptions(options);
  validateOptions({ ...settings, steps: steps.last });
  const horizons = await callOnce(worstCaseService, target, "plan", { ...settings, steps }, options);
  return (await takeShard(horizons, WHOLE, target, settings, options)).shard as ShardLabel;
}

/** A shard keeps one finding for each horizon, which `merge` joins. */
export function curveResults(command: string[], seed: number | undefined, { cases, shard, partial }: Curve): Results {
  const pieces = cases.map((worst) => ({ ...findingOf(worst), certificate: worst.certificate }));
  return { ...newResults(command, seed ?? DEFAULT_SEED, shard ? pieces : joinCurves(pieces)), shard, partial };
}

/**
 * Verifies a certificate, given as a path or as JSON: `certified` if it proves its bound, `holds` if that is for
 * L = G = R = 1 alone, and `refuted` if not. With a target, the code must also still have the coefficients that the
 * certificate covers.
 */
export async function verifyCertificate(
  source: string | object,
  target?: Target,
  options: ExecutorOptions & { subject?: string } = {},
): Promise<Finding> {
  const [label, json] = typeof source === "string" ? [source, await readJson(source)] : ["The certificate", source];
  const certificate = parseStored(label, CERTIFICATE_FORMAT, json);
  if (!target) return { subject: certificate.subject, ...namesOf(certificate), ...verify(certificate) };
  return callOnce(worstCaseService, target, "verify", { certificate, subject: options.subject }, options);
}
