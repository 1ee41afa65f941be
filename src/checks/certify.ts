import * as z from "zod";
import { describeBound } from "../contract/claim.js";
import { claimSchema, hyperSchema } from "../contract/claim-schema.js";
import type { Outcome } from "../contract/finding.js";
import { drawnKeys } from "../contract/hyper.js";
import type { Series } from "../contract/plot.js";
import { parseData, stamp } from "../contract/stored.js";
import { formatNumber } from "../math/format.js";
import { parseFormula } from "../math/formula.js";
import { InputError } from "../math/input-error.js";
import { norm } from "../math/vector.js";
import type { ResolvedClaim, ResolvedSubject } from "../subjects/resolved.js";
import { analyzeModel, roundingOf } from "../worst-case/analyze.js";
import { CLOSED } from "../worst-case/bounds.js";
import { CERTIFICATE_FORMAT, type ProvedCase } from "../worst-case/certificate.js";
import { type BoundedClaim, evaluateClaim, normalizeClaim } from "../worst-case/claim.js";
import { describeCases, describeCoverage } from "../worst-case/explain.js";
import { identify } from "../worst-case/identify.js";
import { faultOf, isWorstCaseClass, questionSchema, UNIT } from "../worst-case/question.js";
import { attain, type Code, describeSettings } from "../worst-case/run.js";
import { describeWitness, memberOf, witnessSchema } from "../worst-case/witness.js";
import { ENVELOPE_SIZES } from "./sampling/ranges.js";

/** What the exact worst case adds to a bound that sampling could not break. */
export type Certification =
  | { verdict: "certified"; details: string[]; certificate: unknown; series: Series[] }
  | { verdict: "refuted"; outcome: Outcome }
  | { verdict: "holds"; reason: string };

/** Steps after the claim's first. They are few and short, so that a claim costs about a tenth of a second. */
const HORIZONS = [0, 1, 2, 4, 9];
const HORIZONS_OF_EACH_SETTING = [0, 1, 4];
const LATEST_FIRST_STEP = 20;
/** κ, and the position in each hyperparameter's range: the ends and the middle. */
const SETTINGS = [
  { kappa: ENVELOPE_SIZES.kappa, position: 0.5 },
  { kappa: 2, position: 0 },
  { kappa: 10, position: 1 },
];

const counterexampleSchema = z.object({
  witness: witnessSchema,
  question: questionSchema,
  claim: claimSchema.refine(({ bound }) => bound !== undefined, "it has no bound"),
  hyper: hyperSchema,
  position: z.number().min(0).max(1),
  seed: z.int(),
  /** The relative excess that rounding could explain. */
  tolerance: z.number().min(CLOSED),
});
type Counterexample = z.infer<typeof counterexampleSchema>;

/** Whether a counterexample of the bound check came from here. */
export function isWitnessCounterexample(counterexample: unknown): boolean {
  return typeof counterexample === "object" && counterexample !== null && "witness" in counterexample;
}

/** Runs the subject on a stored witness, and compares it with the claim's own formula. */
export function replayWitness(subject: ResolvedSubject, input: unknown): Outcome {
  const counterexample: Counterexample = parseData("The counterexample", counterexampleSchema, input);
  const { witness, tolerance } = counterexample;
  const claim = counterexample.claim as BoundedClaim;
  const { metric, iterate, window, count } = claim;
  const question = { ...counterexample.question, metric, iterate, window, count };
  if (question.class !== claim.class) throw new InputError("The counterexample is damaged: it names two classes.");
  const code: Code = { ...counterexample, subject };
  const { x0, gap } = memberOf(question, witness);
  const units = question.start.distance === 1 ? UNIT : { length: norm(x0), curvature: 1 };
  const measured = attain(code, question, witness, units);
  const allowed = evaluateClaim(claim, code, question, units, gap(x0));
  const ratio = measured / allowed;
  const broken = measured > allowed * (1 + tolerance);
  const constants = [question.class === "lipschitz-convex" ? "G = 1" : "L = 1", `R = ${formatNumber(units.length)}`];
  if (question.mu > 0) constants.push(`μ = ${formatNumber(question.mu)}`);
  const details = [
    `${broken ? "Broken" : "Not broken"} at step ${question.steps}: the measure is ${formatNumber(ratio, 7)} times the bound.`,
    `Worst problem of the class: ${[describeWitness(question, witness), ...constants, describeSettings(code, question)].filter(Boolean).join(", ")}.`,
  ];
  const outcome = { statement: describeBound(claim), details, claim, ratio };
  return broken ? { ...outcome, verdict: "refuted", counterexample } : { ...outcome, verdict: "holds" };
}

function uncertified(because: string): Certification {
  return { verdict: "holds", reason: `Not certified: ${because}.` };
}

function certified(claim: BoundedClaim, name: string, cases: (ProvedCase & { allowed: number })[]): Certification {
  const ratios = cases.map(({ upper, allowed }) => upper / allowed);
  const closest = Math.max(...ratios);
  const slack =
    closest > 1 - CLOSED
      ? `The bound is tight there: the exact worst case meets it to within ${formatNumber(CLOSED)}.`
      : `The exact worst case there is at most ${formatNumber(closest)} of the bound.`;
  const shown = cases.filter(({ position, question }) => position === SETTINGS[0].position && question.start.gap === 0);
  const stored = cases.map(({ allowed: _, witness: __, ...proved }) => proved);
  const [x, y] = [shown.map(({ question }) => question.steps), shown.map(({ upper }) => upper)];
  return {
    verdict: "certified",
    details: [describeCases(cases), slack, describeCoverage(cases)],
    certificate: stamp(CERTIFICATE_FORMAT, { subject: name, claim, cases: stored }),
    series: shown.length > 0 ? [{ label: "exact worst case", role: "worst-case", x, y }] : [],
  };
}

function certify(subject: ResolvedSubject, claim: BoundedClaim, hyper: Code["hyper"], seed: number): Certification {
  const first = Math.max(1, claim.from ?? 1);
  if (first > LATEST_FIRST_STEP) return uncertified(`the bound starts after step ${LATEST_FIRST_STEP}`);
  const strong = claim.class.includes("strongly");
  const varies = strong || drawnKeys(hyper).length > 0;
  const cases: (ProvedCase & { allowed: number })[] = [];
  let doubt: Certification | undefined;
  for (const { kappa, position } of varies ? SETTINGS : SETTINGS.slice(0, 1)) {
    const code: Code = { subject, hyper, position, seed };
    const horizons = (varies ? HORIZONS_OF_EACH_SETTING : HORIZONS).map((later) => first + later);
    for (const steps of horizons) {
      const normal = normalizeClaim(claim, code, steps, strong ? 1 / kappa : 0);
      if (!normal) return uncertified("the formula is not a·R² + b·gap0 in units that rescale with L, G and R");
      const { question, allowed } = normal;
      const fault = faultOf(question);
      if (fault) return uncertified(fault);
      const found = identify(code, question, steps === horizons.at(-1));
      if (!found.model) return uncertified(`the code ${found.reason}`);
      const { model, coverage } = found;
      if (!coverage.rescales) return uncertified("the code's steps do not rescale with L, G and R");
      if (!model.regular && (claim.iterate ?? "last") !== "last")
        return uncertified("the code does not give one iterate a step");
      const { proved, lower, witness, reason } = analyzeModel(code, question, model, coverage);
      const tolerance = CLOSED + roundingOf(coverage, model);
      if (lower > allowed * (1 + tolerance)) {
        const outcome = replayWitness(subject, { witness, question, claim, hyper, position, seed, tolerance });
        if (outcome.verdict === "refuted") return { verdict: "refuted", outcome };
      }
      if (proved && proved.upper <= allowed * (1 + CLOSED)) cases.push({ ...proved, allowed });
      else if (!proved) return uncertified(`the code ${reason}`);
      else
        doubt ??= uncertified(
          `at step ${steps} the bound proved is ${formatNumber(proved.upper / allowed, 8)} times this one`,
        );
    }
  }
  return doubt ?? certified(claim, subject.name, cases);
}

/**
 * Proves a bound for a fixed-step method at a few horizons, or finds the function that breaks it. The proof is at
 * L = G = R = 1, so it counts only if both the code and the formula rescale.
 * `series` is the exact worst case at R = 1 and the middle settings, unless the bound depends on the first gap.
 */
export function certifyClaim(subject: ResolvedSubject, resolved: ResolvedClaim, seed: number): Certification {
  const { bound, metric, iterate, window, count, from } = resolved;
  if (bound === undefined) return uncertified("there is no bound");
  if (!isWorstCaseClass(resolved.class)) return uncertified(`there is no exact worst case on ${resolved.class}`);
  if (parseFormula(bound).symbols.has("previous")) return uncertified("the bound is on one step, not on a run");
  try {
    return certify(
      subject,
      { class: resolved.class, bound, metric, iterate, window, count, from },
      resolved.hyper,
      seed,
    );
  } catch (error) {
    // The probe's gradients belong to no real function, so code that refuses them is not at fault.
    if (error instanceof InputError)
      return uncertified(`the code could not be probed (${error.message.replace(/\.$/, "")})`);
    throw error;
  }
}
