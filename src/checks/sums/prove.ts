import type { Outcome } from "../../contract/finding.js";
import { describeProved } from "../../contract/proved.js";
import { stamp } from "../../contract/stored.js";
import type { Subject } from "../../contract/subject.js";
import { Crash } from "../../execute/blame.js";
import { untimed } from "../../execute/heartbeat.js";
import { settingOf } from "../../problems/parts/setting.js";
import { landmarksOf, stepsOf } from "../../problems/parts/steps.js";
import { CLOSED } from "../../worst-case/bounds.js";
import { CERTIFICATE_FORMAT } from "../../worst-case/certificate.js";
import { analyzeSum } from "../../worst-case/sums/analyze.js";
import type { SumCase } from "../../worst-case/sums/case.js";
import { caveatsOf, describeSumSettings } from "../../worst-case/sums/explain.js";
import { formulasOn } from "../../worst-case/sums/formulate.js";
import { toleranceOf } from "../../worst-case/sums/model.js";
import { TooManyAnswers } from "../../worst-case/sums/probe.js";
import { judge, type SumBoundClaim } from "./judge.js";
import { longestHorizon, type SumTrial, settingAt } from "./trial.js";

export interface Proofs {
  /** The horizons at which the bound is proved at every one of the settings. */
  horizons: number[];
  cases: SumCase[];
  /** A worst problem on which the code breaks the bound. */
  broken?: SumTrial;
  /** Why the next horizon has no proof. It is absent if every one that was tried has. */
  obstacle?: string;
}

/** Unless the user asks for more, this many of the first steps are proved, and one more that is twice as far. */
const PROVED_STEPS = 6;
/** Each horizon is a solve of its own, and past this one they would take minutes. `worst-case` goes further. */
const MOST_PROVED_STEPS = 24;

function horizonsOf(subject: Subject, claim: SumBoundClaim, asked?: number): number[] {
  const longest = Math.min(
    ...landmarksOf(claim).map((positions) => longestHorizon(subject, claim, MOST_PROVED_STEPS, positions)),
  );
  const steps = stepsOf(claim, Math.min(longest, asked ?? longest));
  if (asked) return steps;
  const first = steps.slice(0, PROVED_STEPS).filter((t) => t <= 4 * PROVED_STEPS);
  const further = steps.find((t) => t >= 2 * PROVED_STEPS && t <= 4 * PROVED_STEPS && !first.includes(t));
  return further ? [...first, further] : first;
}

/** Solves the exact worst case at short horizons, which either proves the bound there or gives a problem that breaks it. */
export function proveBound(subject: Subject, claim: SumBoundClaim, asked?: number): Proofs {
  const proofs: Proofs = { horizons: [], cases: [] };
  for (const steps of horizonsOf(subject, claim, asked)) {
    const cases: SumCase[] = [];
    for (const positions of landmarksOf(claim)) {
      const setting = settingAt(claim, steps, positions);
      try {
        const {
          proved,
          witness: instance,
          reason,
          status,
        } = untimed(() => analyzeSum(subject, setting.question, 1, false));
        if (judge(subject, claim, setting, instance).breach)
          return { ...proofs, broken: { steps, positions, instance } };
        if (!proved && status === "lower-bound") return { ...proofs, obstacle: `the code ${reason}` };
        const bound = proved && formulasOn(setting, proved.model)[1].bound(claim.bound, steps);
        // The solver's offset sets the scale only for a bound that has none of its own.
        const size = bound && bound > 0 ? bound : Math.abs(proved ? proved.upper + proved.offset : 0);
        const slack = proved ? (CLOSED + 10 * toleranceOf(proved.model)) * size : 0;
        if (proved && proved.upper <= (bound as number) + slack) cases.push(proved);
        else
          proofs.obstacle ??= proved
            ? `at step ${steps} the class's inequalities do not imply the bound`
            : `at step ${steps} the code ${reason}`;
      } catch (error) {
        if (error instanceof TooManyAnswers) return proofs;
        if (error instanceof Crash) return { ...proofs, obstacle: `the code throws on a probe: ${error.reason}` };
        throw error;
      }
    }
    if (proofs.obstacle) continue;
    proofs.horizons.push(steps);
    proofs.cases.push(...cases);
  }
  return proofs;
}

/** Adds to a bound that holds what is proved of it, or else why nothing is. */
export function withProofs(subject: Subject, held: Outcome, { horizons, cases, obstacle }: Proofs): Outcome {
  const unproved = obstacle ? [`${horizons.length > 0 ? "No more" : "Nothing"} is proved: ${obstacle}.`] : [];
  if (horizons.length === 0) return { ...held, details: [...held.details, ...unproved] };
  const last = cases.filter(({ question }) => question.steps === horizons.at(-1));
  const kappa = [
    ...new Set(last.flatMap(({ question }) => (settingOf(question).scope.kappa as number | undefined) ?? [])),
  ];
  const proved = {
    steps: horizons.findLastIndex((t, i) => t === i + 1) + 1,
    kappa: kappa.sort((a, b) => a - b),
    horizons,
  };
  const settings = last.map(({ question }) => describeSumSettings(question)).filter(Boolean);
  const scope = `Proved on the whole class ${describeProved({ ...proved, kappa: [] })}${settings.length > 0 ? `, with ${settings.join("; or ")}` : ""}.`;
  const certificate = stamp(CERTIFICATE_FORMAT, { subject: subject.name, cases: [], proofs: [], sums: cases });
  return { ...held, details: [...held.details, scope, ...unproved, ...caveatsOf(cases)], proved, certificate };
}
