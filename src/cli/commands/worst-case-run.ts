import { setImmediate as nextTurn } from "node:timers/promises";
import type { ShardLabel } from "../../contract/shards.js";
import { InputError } from "../../math/input-error.js";
import { DEFAULT_SEED } from "../../math/random.js";
import { newResults } from "../../run/check.js";
import { runUntilInterrupted } from "../../run/interruptible.js";
import { columnsOf, saveCurveCertificate } from "../../run/merge-curve.js";
import { takeShard } from "../../run/shards.js";
import { defaultTarget, pickSubject, withSubjects } from "../../subjects/target.js";
import { findingOf } from "../../worst-case/finding.js";
import { joinCurves } from "../../worst-case/join-curves.js";
import { questionOf, type WorstCase, worstCaseOf } from "../../worst-case/worst-case.js";
import { deliver, withProgress } from "../campaign.js";
import type { WorstCaseFlags } from "./worst-case.js";

/** Says whether it finished. Ctrl-C ends the subject's program, which spoils the horizon in hand, so that is dropped. */
function solveRemotely(
  horizons: readonly number[],
  solve: (horizon: number) => WorstCase,
  solved: WorstCase[],
): Promise<boolean> {
  return withProgress(async ({ signal }) => {
    for (const horizon of horizons) {
      const solving = Promise.resolve(horizon).then(solve);
      // A signal takes two turns to arrive.
      await solving.catch(() => {}).then(() => nextTurn().then(nextTurn));
      if (signal?.aborted) return false;
      solved.push(await solving);
    }
    return true;
  });
}

export async function runWorstCase(named: string | undefined, flags: WorstCaseFlags): Promise<void> {
  const { steps, certificate, shard: part, json, verbose, results, report, ...options } = flags;
  questionOf({ ...options, steps: steps.last });
  const target = named ?? defaultTarget();
  if (typeof target !== "string") throw new InputError("Name a subject file or a built-in.");

  const horizons = Array.from({ length: steps.last - steps.first + 1 }, (_, i) => steps.first + i);
  const { python, ...identity } = options;
  const worst: WorstCase[] = [];
  let label: ShardLabel | undefined;
  let finished = true;
  await withSubjects(target, options, async (subjects) => {
    const subject = pickSubject(subjects, options.subject);
    const { jobs, shard } = takeShard(horizons, part, target, identity, options);
    const solve = (horizon: number): WorstCase => worstCaseOf(subject, { ...options, steps: horizon });
    label = shard;
    finished = subject.remote
      ? await solveRemotely(jobs, solve, worst)
      : runUntilInterrupted(() => {
          for (const horizon of jobs) worst.push(solve(horizon));
        });
  }).catch((error) => {
    // A program that Ctrl-C has ended is not at fault.
    if (finished) throw error;
  });

  const solved = worst.map(({ question: { steps }, status, upper, lower }) => ({ steps, status, upper, lower }));
  const shard = label && { ...label, horizons: solved };
  const pieces = worst.map((one) => ({ ...findingOf(one), certificate: one.certificate }));
  const findings = shard ? pieces : joinCurves(pieces);
  const figures = steps.isRange ? columnsOf(solved) : worst[0];
  const settings = Object.entries(identity).flatMap(([key, value]) => [
    `--${key}`,
    typeof value === "object" ? JSON.stringify(value) : `${value}`,
  ]);
  const command = [
    "worst-case",
    target,
    "--steps",
    steps.isRange ? `${steps.first}..${steps.last}` : `${steps.last}`,
    ...settings,
  ];
  const found = {
    ...newResults(command, options.seed ?? DEFAULT_SEED, findings),
    shard,
    partial: !finished || undefined,
  };
  let file: string | undefined;
  try {
    // A shard's proofs stay in its findings, for `merge`. Any file that it is asked for is a copy.
    const copy = shard ? structuredClone(found) : found;
    // An interrupted run must not replace the certificate of a finished one.
    if (finished && (!shard || certificate)) file = await saveCurveCertificate(copy, certificate);
  } finally {
    await deliver(found, target, flags, { ...figures, certificate: file });
  }
}
