import { describeMeasure } from "../../contract/claim.js";
import { classSymbols, splitClass } from "../../contract/classes.js";
import type { Plot } from "../../contract/plot.js";
import { formatCount, formatNumber } from "../../math/format.js";
import { parseFormula, type Scope } from "../../math/formula.js";
import { regress } from "../../math/regression.js";
import { buildProblem } from "../../problems/build.js";
import type { Problem } from "../../problems/problem.js";
import { type GeneratedSpec, plainSpec } from "../../problems/spec.js";
import { precisionOf } from "../../subjects/precision.js";
import { LONGEST_HORIZON } from "../sampling/budget.js";
import { measuredRun } from "../sampling/trial.js";
import { fitExponent } from "./exponent.js";
import { boundCurve, type RateInput, type RateResult, sizesFor } from "./rate.js";

/** How far the logarithm of a fitted factor may lie from the true one, as a share of it. */
const FACTOR_TOLERANCE = 0.02;
/** Nesterov's steps grow as κ^0.511 between κ = 100 and 6,400, and as κ^0.54 between 25 and 100. */
const KAPPA_TOLERANCE = 0.05;
/** With the minimiser at 0, the error can fall this far without underflow. */
const DEEPEST = { float64: 1e-100, float32: 1e-50, bfloat16: 1e-50 };
/** A method that keeps terms the size of x₀, or compares values, may stall below this share of its first error. */
const SURE_DEPTH = { float64: 1e-22, float32: 1e-9, bfloat16: 1e-2 };
/** From [T/4, T/2] to [T/2, T] the fall in ln(error) doubles under a linear rate, and stays level under a power. */
const LEAST_DOUBLING = 1.6;
/** Fewer steps than this to reach the depth is finite termination, or as good as. */
const FEWEST_STEPS = 12;

interface Decay {
  problem: Problem;
  scope: Scope;
  errors: number[];
  /** ln of the factor, with its standard error. −Infinity if it ends too fast to fit; +Infinity if it is not finite. */
  logFactor: number;
  error: number;
  geometric: boolean;
  fitted?: (t: number) => number;
}

/** Quadratics at both ends of the spectrum and inside it, and the start from which steepest descent zigzags. */
function hardProblems({ subject, claim }: RateInput, kappa: number): Problem[] {
  const quadratic = (strength: number, changes: Partial<GeneratedSpec> = {}): Problem => {
    const terms = [{ family: "quadratic" as const, strength, spread: kappa, width: 1 }];
    const problem = plainSpec(claim.class, "quadratic", { ...sizesFor(subject, kappa), terms, ...changes });
    return buildProblem(problem);
  };
  const zigzag = { dimension: 2, tilt: Math.min(1, Math.log(kappa) / Math.log(1e6)) };
  const cycle = plainSpec(claim.class, "piecewise-quadratic", sizesFor(subject, kappa));
  const curved = splitClass(claim.class).base === "quadratic" ? [] : [buildProblem(cycle)];
  return [quadratic(1), quadratic(0), quadratic(1, zigzag), quadratic(1, { dimension: 12 }), ...curved];
}

/** Fits ln e_t = a + t·ln r + c·ln t. Tuned momentum has a power of t in front, which would bias r by 3%. */
function fitDecay({ subject, claim, positions }: RateInput, problem: Problem, steps: number): Decay {
  const precision = precisionOf(subject);
  const run = measuredRun(subject, claim, problem, { positions, steps });
  let errors: number[] = [];
  let first: number | undefined;
  const end = run.start((value, t) => {
    first ??= value;
    while (errors.length <= t) errors.push(value);
    return !(value > DEEPEST[precision] * first && value < Number.POSITIVE_INFINITY);
  });
  const decay = { problem, scope: run.scope, errors, error: 0, geometric: true };
  if (!errors.every(Number.isFinite)) return { ...decay, logFactor: Number.POSITIVE_INFINITY };
  // The error may oscillate, so the fit is to the largest error from each step on.
  errors = [...errors];
  for (let t = errors.length - 2; t >= 0; t--) errors[t] = Math.max(errors[t], errors[t + 1]);
  const unsure = errors.findIndex((error) => error <= SURE_DEPTH[precision] * (first ?? 0));
  const stalled = unsure >= 0 && !(errors[errors.length - 1] < errors[Math.floor(0.9 * errors.length) - 1] / 2);
  if (stalled || (unsure >= 0 && end.ending === "returned")) errors.length = unsure;
  if (errors.at(-1) === 0) errors.pop();
  const last = errors.length - 1;
  if (last < FEWEST_STEPS) return { ...decay, logFactor: Number.NEGATIVE_INFINITY };
  const window = errors.map((_, t) => t).slice(Math.ceil(last / 5));
  const { coefficients, standardErrors } = regress(
    [window.map(() => 1), window, window.map(Math.log)],
    window.map((t) => Math.log(errors[t])),
  );
  const [a, logFactor, c] = coefficients;
  const quarter = Math.floor(last / 4);
  const fall = (from: number): number => Math.log(errors[from] / errors[2 * from]);
  const geometric = unsure >= 0 || (fall(2 * quarter) > LEAST_DOUBLING * fall(quarter) && fall(2 * quarter) > 1e-9);
  const fitted = (t: number): number => Math.exp(a + logFactor * t) * t ** c;
  return { ...decay, errors: decay.errors.slice(0, last + 1), logFactor, error: standardErrors[1], geometric, fitted };
}

function slowestDecay(input: RateInput, kappa: number, runs: number): Decay {
  const problems = hardProblems(input, kappa);
  const steps =
    input.steps ?? Math.max(128, Math.min(LONGEST_HORIZON, Math.floor(input.budget / (runs * problems.length))));
  const slowness = ({ geometric, logFactor }: Decay): number => (geometric ? logFactor : Math.max(logFactor, 0));
  return problems
    .map((problem) => fitDecay(input, problem, Math.max(steps, 4 * FEWEST_STEPS)))
    .reduce((slowest, decay) =>
      slowness(decay) > slowness(slowest) + 1e-4 * Math.abs(slowest.logFactor || 0) || slowest.logFactor === -Infinity
        ? decay
        : slowest,
    );
}

function plotDecay(input: RateInput, { errors, fitted, logFactor }: Decay, kappa: number): Plot {
  const last = Math.min(errors.length - 1, Math.ceil(-40 / Math.min(logFactor, -1e-9)));
  const x = [...new Set(Array.from({ length: 41 }, (_, i) => Math.max(1, Math.round((i * last) / 40))))];
  const late = x.slice(x.length / 2);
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
        x: late,
        y: late.map(fitted ?? (() => 0)),
      },
    ],
  };
}

function judgeFactor(input: RateInput, kappa: number): RateResult {
  const { claim } = input;
  const decay = slowestDecay(input, kappa, 2);
  const { logFactor, error, problem, errors } = decay;
  const where = `on the ${problem.describe()}`;
  if (logFactor === Number.POSITIVE_INFINITY) return { verdict: "refuted", details: [`It is not finite ${where}.`] };
  if (logFactor === Number.NEGATIVE_INFINITY) {
    const details = [
      `At κ = ${kappa} it ends within ${FEWEST_STEPS} steps on every hard problem, too fast to fit a factor.`,
    ];
    return { verdict: claim.tight ? "refuted" : "holds", details };
  }
  const plots = [plotDecay(input, decay, kappa)];
  if (!decay.geometric || logFactor >= 0) {
    const details = [`The error does not fall geometrically over ${formatCount(errors.length - 1, "step")} ${where}.`];
    return { verdict: "refuted", details, plots };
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
    const result = fitExponent({ ...input, claim: { ...input.claim, tight: false } }, -10);
    const [fit] = result.details;
    return result.verdict === "refuted"
      ? { ...result, details: [fit, "That is a power of t, not a linear rate."], rate: undefined }
      : result;
  }
  const [main, small] = [100, 10].map((kappa) => judgeFactor(input, kappa));
  return main.verdict === "holds" && small.verdict !== "holds" ? small : main;
}

/** Fits how the steps that it takes to gain a factor of e, which are −1/ln r, grow with κ. */
export function fitKappaExponent(input: RateInput, claimed: number): RateResult {
  // A run must last several times √κ for its factor to show.
  const kappas = input.budget >= 50_000 ? [100, 400, 1600, 6400] : [36, 72, 144];
  const decays = kappas.map((kappa) => slowestDecay(input, kappa, kappas.length));
  const failed = decays.find(({ logFactor, geometric }) => !geometric || logFactor >= 0);
  if (failed)
    return { verdict: "refuted", details: [`It does not converge linearly on the ${failed.problem.describe()}.`] };
  if (decays.some(({ logFactor }) => logFactor === Number.NEGATIVE_INFINITY)) {
    return { verdict: input.claim.tight ? "refuted" : "holds", details: ["It ends in a few steps, whatever κ is."] };
  }
  const steps = decays.map(({ logFactor }) => -1 / logFactor);
  const { coefficients, standardErrors } = regress([kappas.map(() => 1), kappas.map(Math.log)], steps.map(Math.log));
  const [intercept, estimate] = coefficients;
  const margin = 2 * standardErrors[1];
  const wrong =
    estimate - margin > claimed + KAPPA_TOLERANCE ||
    (input.claim.tight && estimate + margin < claimed - KAPPA_TOLERANCE);
  return {
    verdict: wrong ? "refuted" : "holds",
    details: [
      `From κ = ${kappas[0]} to ${kappas.at(-1)} the steps needed grow as κ^${formatNumber(estimate, 3)}, against the claimed κ^${claimed}.`,
    ],
    rate: { kind: "kappa-exponent", estimate, interval: [estimate - margin, estimate + margin], claimed },
    plots: [
      {
        title: "Steps against the condition number",
        x: { label: "condition number κ", scale: "log" },
        y: { label: "steps to divide the error by e", scale: "log" },
        series: [
          { label: "measured", role: "measured", x: kappas, y: steps },
          {
            label: `fitted slope ${formatNumber(estimate, 3)}`,
            role: "fit",
            x: kappas,
            y: kappas.map((kappa) => Math.exp(intercept) * kappa ** estimate),
          },
        ],
      },
    ],
  };
}
