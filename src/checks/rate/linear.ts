import { describeMeasure } from "../../contract/claim.js";
import { classSymbols } from "../../contract/classes.js";
import type { Plot } from "../../contract/plot.js";
import { formatCount, formatNumber, formatSlope } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { describeRunaway } from "../sampling/describe.js";
import { fitPowerLaw } from "../sampling/power-law.js";
import type { RateInput, RateResult } from "../sampling/rate-check.js";
import { FACTOR_TOLERANCE } from "../sampling/trend.js";
import { boundCurve } from "./bound-curve.js";
import { type Decay, FEWEST_STEPS, slowestDecay } from "./decay.js";
import { fitExponent } from "./exponent.js";
import { searchForCycle } from "./single-problem.js";

/** Nesterov's steps grow as κ^0.511 between κ = 100 and 6,400, and as κ^0.54 between 25 and 100. */
const KAPPA_TOLERANCE = 0.05;
/** A run must last several times √κ for its factor to show, which takes this budget at κ = 6,400. */
const AMPLE_BUDGET = 50_000;
/** A run whose ln(error) falls by less than this in all is no evidence of a rate. */
const LEAST_FALL = 0.02;
/** Such a run is made again at this length. */
const PATIENT_STEPS = 2 ** 16;
/** A fall per step of under this over κ is that of gradient descent with the step 5e-6/L, which nobody means. */
const STALLED = 1e-5;
/** The steepest slope that is taken for a power of t where a linear rate is claimed, and the slope that is asked of it. */
const POWER = { steepest: -4, asked: -10 };

function plotDecay(input: RateInput, { errors, fitted, logFactor }: Decay, kappa: number): Plot {
  const last = Math.min(errors.length - 1, Math.ceil(-40 / Math.min(logFactor, -1e-9)));
  const x = [...new Set(Array.from({ length: 41 }, (_, i) => Math.max(1, Math.round((i * last) / 40))))];
  // The fit is to the late steps of the whole run, which may lie beyond those shown.
  const late = x.filter((t) => 5 * t >= errors.length);
  const line = late.length > 1 && fitted ? late : x.slice(x.length / 2);
  const y = line.map((t) => (line === late && fitted ? fitted(t) : errors[last] * Math.exp(logFactor * (t - last))));
  return {
    title: `The slowest problem found, κ = ${kappa}`,
    x: { label: "steps t", scale: "linear" },
    y: { label: describeMeasure(input.claim), scale: "log" },
    series: [
      { label: "measured", role: "measured", x, y: x.map((t) => errors[t]) },
      ...boundCurve(input, x, kappa, true),
      {
        label: `fitted factor ${formatNumber(Math.exp(logFactor))}`,
        role: "fit",
        x: line,
        y,
      },
    ],
  };
}

function judgeFactor(input: RateInput, kappa: number): RateResult {
  const { claim } = input;
  let decay = slowestDecay(input, kappa, 2, kappa === 10);
  const isStalled = ({ logFactor }: Decay): boolean => -logFactor * kappa < STALLED;
  const isFaint = ({ geometric, logFactor, steps }: Decay): boolean => geometric && -logFactor * steps < LEAST_FALL;
  if (isFaint(decay) && !isStalled(decay) && !input.steps)
    decay = slowestDecay({ ...input, steps: PATIENT_STEPS }, kappa, 2);
  const { logFactor, error, problem, errors } = decay;
  const where = `on the ${problem.describe()}`;
  if (logFactor === Number.POSITIVE_INFINITY)
    return { verdict: "refuted", details: [`${describeRunaway(decay)} ${where}.`] };
  if (logFactor === Number.NEGATIVE_INFINITY) {
    const details = [
      `At κ = ${kappa} it ends within ${FEWEST_STEPS} steps on every hard problem, too fast to fit a factor.`,
    ];
    return { verdict: claim.tight ? "refuted" : "holds", details };
  }
  const plots = [plotDecay(input, decay, kappa)];
  if (!decay.geometric) {
    const details = [`The error does not fall geometrically over ${formatCount(errors.length - 1, "step")} ${where}.`];
    return { verdict: "refuted", details, plots };
  }
  if (isFaint(decay)) {
    const seen = `the error falls by ${formatNumber(-100 * Math.expm1(logFactor * decay.steps), 2)}% in ${formatCount(decay.steps, "step")} ${where}`;
    return isStalled(decay)
      ? { verdict: "refuted", details: [`It has stalled: ${seen}.`], plots }
      : {
          verdict: "inconclusive",
          details: [`Too little happens to show a rate: ${seen}. Try a larger --steps.`],
          plots,
        };
  }
  const claimed = claim.factor === undefined ? undefined : parseFormula(claim.factor).evaluate(decay.scope);
  const share = claimed === undefined ? 1 : logFactor / Math.log(claimed);
  const margin = claimed === undefined ? 0 : (2 * error) / -Math.log(claimed);
  const slower = claimed !== undefined && claimed < 1 && share + margin < 1 - FACTOR_TOLERANCE;
  const faster = share - margin > 1 + FACTOR_TOLERANCE;
  const [low, estimate, high] = [-2, 0, 2].map((errors) => Math.exp(logFactor + errors * error));
  const against = claimed === undefined ? "" : `, against the claimed ${formatNumber(claimed, 5)}`;
  return {
    verdict: slower || (faster && claim.tight) ? "refuted" : "holds",
    details: [
      `At κ = ${kappa} the error is multiplied by ${formatNumber(estimate, 5)} at each step${against}.`,
      ...(slower ? [`That is too slow, ${where}.`] : []),
      ...(faster ? [`That is faster than claimed${claim.tight ? ", and the claim is marked tight" : ""}.`] : []),
    ],
    rate: { kind: "factor", estimate, interval: [low, high], claimed },
    plots,
  };
}

export function fitFactor(input: RateInput): RateResult {
  if (!classSymbols(input.claim.class).includes("kappa")) {
    // Without a κ the worst problem changes with the horizon, so only the envelope can show a linear rate.
    const result = fitExponent({ ...input, claim: { ...input.claim, tight: false } }, POWER.asked);
    const [fit] = result.details;
    return result.verdict === "refuted" || (result.rate?.estimate ?? POWER.asked) > POWER.steepest
      ? { ...result, verdict: "refuted", details: [fit, "That is a power of t, not a linear rate."], rate: undefined }
      : result;
  }
  const kappas = [100, 10, ...(input.budget >= AMPLE_BUDGET && input.claim.factor ? [6400] : [])];
  const results = kappas.map((kappa) => judgeFactor(input, kappa));
  const refutation = results.find(({ verdict }) => verdict === "refuted") ?? searchForCycle(input);
  return refutation ?? results.find(({ verdict }) => verdict !== "holds") ?? results[0];
}

/** Fits how the steps that it takes to gain a factor of e, which are −1/ln r, grow with κ. */
export function fitKappaExponent(input: RateInput, claimed: number): RateResult {
  const kappas = input.budget >= AMPLE_BUDGET ? [100, 400, 1600, 6400] : [36, 72, 144];
  const decays = kappas.map((kappa) => slowestDecay(input, kappa, kappas.length));
  const failed = decays.find(({ logFactor, geometric }) => !geometric || logFactor >= 0);
  if (failed)
    return { verdict: "refuted", details: [`It does not converge linearly on the ${failed.problem.describe()}.`] };
  if (decays.some(({ logFactor }) => logFactor === Number.NEGATIVE_INFINITY)) {
    return { verdict: input.claim.tight ? "refuted" : "holds", details: ["It ends in a few steps, whatever κ is."] };
  }
  const steps = decays.map(({ logFactor }) => -1 / logFactor);
  const { estimate, error, line } = fitPowerLaw(kappas, steps, 3);
  const margin = 2 * error;
  const wrong =
    estimate - margin > claimed + KAPPA_TOLERANCE ||
    (input.claim.tight && estimate + margin < claimed - KAPPA_TOLERANCE);
  return {
    verdict: wrong ? "refuted" : "holds",
    details: [
      `From κ = ${kappas[0]} to ${kappas.at(-1)} the steps needed grow as κ^${formatSlope(estimate, 3)}, against the claimed κ^${claimed}.`,
    ],
    rate: { kind: "kappa-exponent", estimate, interval: [estimate - margin, estimate + margin], claimed },
    plots: [
      {
        title: "Steps against the condition number",
        x: { label: "condition number κ", scale: "log" },
        y: { label: "steps to divide the error by e", scale: "log" },
        series: [{ label: "measured", role: "measured", x: kappas, y: steps }, line],
      },
    ],
  };
}
