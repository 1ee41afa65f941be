import type { Check } from "../checks/check.js";
import { describeSumClaim } from "../checks/sums/statement.js";
import { describeClaim } from "../contract/claim.js";
import type { Finding, Outcome } from "../contract/finding.js";
import { describeHyper, type HyperSpec } from "../contract/hyper.js";
import { parseData } from "../contract/stored.js";
import { formatCount } from "../math/format.js";
import { isInherited } from "../subjects/inheritance.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn } from "../subjects/settings.js";
import { isInheritedSum } from "../subjects/sum-claims.js";
import { digestsOf, driftsOf } from "./digest.js";
import { layerScoresOf } from "./layer-scores.js";
import { compareQuality, type Quality, qualityOf } from "./quality.js";
import type { RecordedRun } from "./recorded-run.js";
import { recordedPrecision, recordedRuns } from "./recorded-runs.js";
import { type Snapshot, snapshotSchema } from "./snapshot.js";

export const BASELINE_CHECK = "baseline";
export const BASELINE_STATEMENT = "behaves as its baseline records";

/** What the gate asks of a run. */
export interface Gating {
  snapshots: readonly Snapshot[];
  /** Attach a fresh snapshot to the outcome of each subject that is new or has changed. */
  record: boolean;
}

/** Changed runs that a finding names. */
const LISTED = 3;

function promisesOf(subject: ResolvedSubject): string[] {
  const own = isBuiltIn(subject) ? [] : subject.claims.filter((claim) => !isInherited(subject, claim));
  const onSums = isBuiltIn(subject) ? [] : subject.sumClaims.filter((claim) => !isInheritedSum(subject, claim));
  const promise = (statement: string, hyper: HyperSpec): string =>
    [statement, describeHyper(hyper)].filter(Boolean).join(", with ");
  const like = subject.reference
    ? [`like ${subject.reference.name}${subject.convention ? ` (${subject.convention})` : ""}`]
    : [];
  return [
    ...like,
    ...(subject.invariances ?? []).map((name) => `${name} invariance`),
    ...own.map((claim) => promise(describeClaim(claim), claim.hyper)),
    ...onSums.map((claim) => promise(describeSumClaim(claim), claim.hyper)),
  ];
}

function snapshotOf(subject: ResolvedSubject, runs: readonly RecordedRun[], quality: Quality): Snapshot {
  const precision = recordedPrecision(subject, runs);
  return {
    name: subject.name,
    promises: promisesOf(subject),
    precision,
    runs: digestsOf(runs, precision),
    worstCases: Object.fromEntries(quality.worstCases.map(({ key, upper }) => [key, upper])),
    scores: quality.scores,
    ...(quality.layerScores && { layerScores: quality.layerScores }),
  };
}

function compare(subject: ResolvedSubject, before: Snapshot | undefined, record: boolean): Outcome {
  const statement = BASELINE_STATEMENT;
  const runs = recordedRuns(subject);
  if (!before) {
    const snapshot = record ? snapshotOf(subject, runs, qualityOf(subject)) : undefined;
    return {
      verdict: "inconclusive",
      change: "new",
      statement: "is new to the baseline",
      details: ["New: the baseline has no record of it."],
      snapshot,
    };
  }

  const shared = runs.filter(({ plan }) => Object.hasOwn(before.runs, plan.label));
  const drifts = driftsOf(shared, before);
  // These are runs that ratecheck has gained since the baseline was recorded, and no change in the subject.
  const gained = runs.filter((run) => (run.optional || run.added) && !shared.includes(run));
  const [was, is] = [
    [...before.promises, ...Object.keys(before.runs)],
    [...promisesOf(subject), ...runs.filter((run) => !gained.includes(run)).map(({ plan }) => plan.label)],
  ];
  const declarations = [
    ...was.filter((text) => !is.includes(text)).map((text) => `No longer covered: ${text}.`),
    ...is.filter((text) => !was.includes(text)).map((text) => `Newly covered: ${text}.`),
  ];
  if (drifts.length === 0 && declarations.length === 0) {
    const details = [
      `Unchanged, up to ${before.precision} rounding, in ${formatCount(shared.length, "recorded run")}.`,
    ];
    const unchanged: Outcome = { verdict: "holds", change: "unchanged", statement, details, tried: shared.length };
    if (gained.length === 0) return unchanged;
    const labels = gained.map(({ plan }) => plan.label).join("; ");
    details.push(`Not in the baseline: ${labels}.`);
    unchanged.statement += `; --update ${record ? "adds" : "would add"} ${formatCount(gained.length, "new run")}`;
    if (!record) return unchanged;
    const all = { ...before.runs, ...digestsOf(gained, before.precision) };
    const layerScores = before.layerScores ?? layerScoresOf(subject);
    return { ...unchanged, snapshot: { ...before, runs: all, ...(layerScores && { layerScores }) } };
  }

  const quality = qualityOf(subject);
  const { worse, sentence, plot } = compareQuality(before, quality);
  const broken = drifts.find(({ broke }) => broke);
  const regressed = worse || broken !== undefined;
  const places = drifts.slice(0, LISTED).map(({ label, where }) => `the run with ${label} (${where})`);
  const summary = broken ? `It no longer gives finite values with ${broken.label}.` : sentence;
  return {
    verdict: regressed ? "refuted" : "inconclusive",
    change: regressed ? "regressed" : "changed",
    // Beside any mark but a cross, the usual statement would read as true.
    statement: regressed ? statement : "differs from its baseline",
    details: [
      `${regressed ? "Regressed." : "Changed, but no worse."} ${summary}`,
      ...(drifts.length > 0
        ? [
            `${drifts.length} of ${shared.length} recorded runs differ: ${places.join("; ")}${drifts.length > LISTED ? "; …" : "."}`,
          ]
        : []),
      ...declarations,
    ],
    tried: runs.length,
    plots: [plot],
    ...(regressed && { counterexample: before }),
    ...(record && { snapshot: snapshotOf(subject, runs, quality) }),
  };
}

export function vanished({ name }: { name: string }): Finding {
  const details = ["Vanished: the baseline has it, and the target does not."];
  return {
    subject: name,
    check: BASELINE_CHECK,
    id: BASELINE_CHECK,
    verdict: "inconclusive",
    change: "vanished",
    statement: "is no longer in the target",
    details,
  };
}

/** Compares a subject with its own past. Only the gate plans it. */
export function baselineCheck({ snapshots, record }: Gating): Check {
  return {
    name: BASELINE_CHECK,
    plan: (subject) => [
      {
        id: BASELINE_CHECK,
        run: () =>
          compare(
            subject,
            snapshots.find(({ name }) => name === subject.name),
            record,
          ),
      },
    ],
    replay: (subject, counterexample) =>
      compare(subject, parseData("The counterexample", snapshotSchema, counterexample), false),
  };
}
