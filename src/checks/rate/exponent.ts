import { splitClass } from "../../contract/classes.js";
import type { Series } from "../../contract/plot.js";
import { formatCount, formatPower, formatSlope } from "../../math/format.js";
import { buildProblem } from "../../problems/build.js";
import { precisionOf } from "../../subjects/precision.js";
import { affordableHorizon } from "../sampling/budget.js";
import { describeRunaway } from "../sampling/describe.js";
import { HorizonSweep, LONGEST_NEMIROVSKI } from "../sampling/horizon-sweep.js";
import { plotWorstErrors } from "../sampling/plots.js";
import { AWKWARD_POSES, type Pose, sizesFor } from "../sampling/ranges.js";
import type { RateInput, RateResult } from "../sampling/rate-check.js";
import { EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { EXPONENT_TOLERANCE, fitSlope, OUTRUNNING, type Slope, settlesSlower } from "../sampling/slope.js";
import { settledSlope } from "../sampling/trend.js";
import { type ClaimTrial, measuredRun } from "../sampling/trial.js";
import { boundCurve } from "./bound-curve.js";
import { fitHardEnvelope, needsHarderProblems } from "./hard-envelope.js";
import { Witnesses } from "./witnesses.js";

/** While local slopes have not settled, the horizon may grow this many times longer. */
const LENGTHENING = 8;
/** While local slopes steepen at every doubling, the horizon may grow this many times longer. */
const TRANSIENT_LENGTHENING = 128;
/** An awkward pose starts on this much less of the budget, and is lengthened only while its slope is too slow. */
const AWKWARD_THRIFT = 8;
/**
 * An awkward pose can have a long transient, so there a slope that misses by less than this must have settled beyond
 * doubt.
 */
const AWKWARD_TOLERANCE = 0.2;
/** Past the reach of Nemirovski's function, another problem is the worst only if it tops the claimed decay by this. */
const OVERTAKING = 1.25;
/** Up to this horizon a surrogate is confirmed on the easy problems too, since code may fail once it has converged. */
const LONGEST_FULLY_CONFIRMED = 128;

/** The horizons at which the exact worst case is set beside the envelope, and at which its own slope is read. */
const EXACT_HORIZONS = { compared: [8, 16], fitted: [4, 8, 16, 32] };

/** A refutation, if the exact worst case pulls away from the simple problems and settles on a slower rate than is claimed. */
function slowerWorstCase(
  { claim }: RateInput,
  witnesses: Witnesses,
  claimed: number,
  horizons: number[],
  sampled: number[],
): RateResult | undefined {
  const { compared, fitted } = EXACT_HORIZONS;
  const solved = new Map(compared.map((t) => [t, witnesses.exact(t)]));
  const [near, far] = compared.map((t) => (solved.get(t)?.value ?? Number.NaN) / sampled[horizons.indexOf(t)]);
  if (!(far > OUTRUNNING * Math.max(1, near))) return undefined;
  const found = fitted.map((t) => solved.get(t) ?? witnesses.exact(t));
  const worst = found.map((exact) => exact?.value ?? Number.NaN);
  if (!worst.every((value) => value > 0)) return undefined;
  const slope = fitSlope(fitted, worst);
  if (!settlesSlower(slope, claimed)) return undefined;
  const { estimate, interval, limit, line } = slope;
  return {
    verdict: "refuted",
    details: [
      `The exact worst case falls as t^${formatSlope(estimate)} over ${line.x[0]} to ${formatCount(fitted[3], "step")}, and its slopes are levelling off at ${formatSlope(limit)}.`,
      `That is slower than t^${claimed}.`,
      `Worst problem at that horizon: ${found[3]?.problem}.`,
    ],
    rate: { kind: "exponent", estimate, interval, claimed },
    plots: [plotWorstErrors(claim, [{ label: "exact worst case", role: "measured", x: fitted, y: worst }, line])],
  };
}

/** Fits the exponent of the worst-case envelope: at each horizon, the error on the problem made worst for it. */
export function fitExponent(input: RateInput, claimed: number): RateResult {
  let result = fitEnvelope(input, claimed);
  if (result.verdict === "refuted") return result;
  if (needsHarderProblems(input, result)) {
    const hard = fitHardEnvelope(input, claimed);
    if (hard.verdict !== "holds") return hard;
    if (!input.claim.tight && (result.verdict === "holds" || !result.rate)) result = hard;
  }
  if (result.verdict !== "holds") return result;
  const brief = {
    ...input,
    claim: { ...input.claim, tight: false },
    budget: input.budget / AWKWARD_THRIFT,
    steps: undefined,
  };
  for (const pose of AWKWARD_POSES) {
    const awkward = fitEnvelope(brief, claimed, pose);
    if (awkward.verdict === "refuted") return awkward;
  }
  return result;
}

function fitEnvelope(input: RateInput, claimed: number, pose?: Pose): RateResult {
  const { subject, claim, positions, budget } = input;
  const { base } = splitClass(claim.class);
  let evidence = false;
  let runaway = "";
  let latestReturn: number | undefined;
  let hardest: (() => string) | undefined;
  const witnesses = pose ? undefined : Witnesses.of(input);
  const errorAt = (trial: ClaimTrial): number => {
    const problem = buildProblem(trial.problem);
    const run = measuredRun(subject, claim, problem, trial);
    let error = 0;
    const end = run.start((value) => {
      error = value;
      return Number.isNaN(value);
    });
    if (!(error < Number.POSITIVE_INFINITY)) {
      runaway = describeRunaway(run);
      return Number.POSITIVE_INFINITY;
    }
    // A solver that has returned is judged as of the step at which it did.
    const returned = end.ending === "returned" && end.steps < trial.steps - 1;
    if (returned) latestReturn = Math.max(latestReturn ?? 0, end.steps);
    if (returned || run.allowance(error, trial.steps) > EVIDENCE_LIMIT * error) return 0;
    evidence = true;
    // Without convexity, it is the first gap that is bounded, and not the distance.
    return base === "smooth" ? error / problem.gap(problem.x0) : error;
  };
  // Strong convexity shows soonest in a Lipschitz class when μ is as large as it can be.
  const kappa = base === "lipschitz-strongly-convex" ? 1 : 100;
  const sweep = new HorizonSweep(claim.class, sizesFor(subject, kappa, pose), positions, errorAt, budget / 100);
  const planned = Math.max(16, input.steps ?? 2 * affordableHorizon(budget));
  const [horizons, worst]: number[][] = [[], []];
  const meets = (slope: number): boolean =>
    slope <= claimed + EXPONENT_TOLERANCE && !(claim.tight && slope < claimed - EXPONENT_TOLERANCE);
  // A search that is catching up on the worst problem can give equal local slopes, so the fit must agree with them.
  const isLasting = ({ estimate, interval: [steepest] }: Slope, slopes: number[]): boolean =>
    Math.min(estimate, ...slopes) > claimed + AWKWARD_TOLERANCE ||
    !(meets(steepest) || meets(settledSlope(horizons.map((t, i) => ({ t, value: worst[i] }))) ?? claimed));
  // One horizon at which the search fell short bends two local slopes, in opposite ways, so all three must agree.
  const fails = (fitted: Slope): boolean => {
    if (fitted.limit === undefined) return false;
    const slopes = [fitted.limit, ...fitted.local];
    const side = Math.sign(fitted.limit - claimed);
    return (
      (!pose || isLasting(fitted, slopes)) &&
      slopes.every((value) => !meets(value) && Math.sign(value - claimed) === side)
    );
  };
  let slope: Slope | undefined;
  let vanished = false;
  // A slope that is still steepening is a transient, and one-dimensional runs are cheap enough to see it out.
  const isTransient = (): boolean =>
    !pose && !input.steps && slope !== undefined && slope.local[2] < slope.local[1] && slope.local[1] < slope.local[0];
  for (let steps = 1; steps <= (isTransient() ? TRANSIENT_LENGTHENING : LENGTHENING) * planned; steps *= 2) {
    evidence = false;
    const found = sweep.next(steps);
    const [{ trial, score }] = found;
    for (const { trial } of steps <= LONGEST_FULLY_CONFIRMED ? found : found.slice(0, 1))
      subject.surrogate?.confirm(buildProblem(trial.problem), trial);
    if (score === Number.POSITIVE_INFINITY) {
      const problem = buildProblem(trial.problem).describe();
      return {
        verdict: "refuted",
        details: [`${runaway} within ${formatCount(steps, "step")} on the ${problem}.`],
      };
    }
    vanished = !evidence;
    if (vanished) break;
    const outgrown = base.startsWith("lipschitz") && steps > LONGEST_NEMIROVSKI;
    const foretold = worst[worst.length - 1] * (steps / horizons[horizons.length - 1]) ** claimed;
    if (!outgrown || score > OVERTAKING * foretold) {
      const wall = witnesses?.wall(steps);
      const isWorse = wall !== undefined && wall.value > score;
      hardest = () => (isWorse ? wall.problem : buildProblem(trial.problem).describe());
      horizons.push(steps);
      worst.push(isWorse ? wall.value : score);
    }
    slope = horizons.length >= 4 ? fitSlope(horizons, worst) : undefined;
    if (slope && steps >= planned && (meets(slope.estimate) || fails(slope))) break;
    if (slope?.limit !== undefined && steps >= (pose ? 1 : LENGTHENING) * planned && meets(slope.limit)) break;
  }
  const last = horizons.at(-1) ?? 0;
  if (!slope && latestReturn !== undefined) {
    return {
      verdict: "inconclusive",
      details: [`It returns within ${formatCount(latestReturn, "step")}, too soon to fit a slope.`],
    };
  }
  if (!slope) {
    const details = [
      `The error is lost in rounding within ${formatCount(2 * last || 1, "step")}, too soon to fit a slope.`,
    ];
    const rough = precisionOf(subject) === "bfloat16";
    return { verdict: rough ? "skipped" : claim.tight ? "inconclusive" : "holds", details };
  }

  const outrun = witnesses && meets(slope.estimate) && slowerWorstCase(input, witnesses, claimed, horizons, worst);
  if (outrun) return outrun;

  const { estimate, interval, limit, line } = slope;
  const details = [
    `The worst error falls as ${formatPower(estimate, interval)} over ${line.x[0]} to ${formatCount(last, "step")}.`,
  ];
  let verdict: RateResult["verdict"] = "holds";
  if (!meets(estimate) && limit !== undefined && meets(limit)) {
    details.push(`Its local slopes are heading for ${formatSlope(limit)}.`);
  } else if (!meets(estimate)) {
    const faster = estimate < claimed;
    verdict = fails(slope) || (faster && vanished) ? "refuted" : "inconclusive";
    const settled = faster ? `faster than t^${claimed}, which was claimed to be tight` : `slower than t^${claimed}`;
    details.push(
      verdict === "refuted" ? `That is ${settled}.` : "Its local slopes have not settled; try a larger --steps.",
    );
  } else if (estimate < claimed - EXPONENT_TOLERANCE) details.push(`That is faster than the claimed t^${claimed}.`);
  if (verdict === "refuted" && hardest) details.push(`Worst problem at that horizon: ${hardest()}.`);

  const measured: Series = { label: "worst found", role: "measured", x: horizons, y: worst };
  return {
    verdict,
    details,
    rate: { kind: "exponent", estimate, interval, claimed },
    plots: [plotWorstErrors(claim, [measured, ...(pose ? [] : boundCurve(input, horizons, kappa, false)), line])],
  };
}
