import { speaksOfHorizonOnly } from "../../contract/claim.js";
import { parseFormula } from "../../math/formula.js";
import { MeanTest } from "../../math/mean-test.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { type BoundClaim, boundIsNaN } from "../sampling/claims.js";
import { breachLevel, EVIDENCE_LIMIT } from "../sampling/rounding.js";
import { type AnyTrial, Experiment, type RandomTrial } from "./experiment.js";

/** A bound holds once the mean is surely under this many times it. Without a margin, a tight one never would. */
export const MARGIN = 1.03;
/** Where the runs are spent first, a mean that gives no sign of being above 1 holds within this wider margin. */
const WIDEST_MARGIN = 1.1;
/** "Surely": by this many standard errors. Only the decision to hold leans on the normal law. */
const CONFIDENCE = 3;
/** Fewer runs than this say too little about their own spread. */
const FEWEST_RUNS = 12;
/** The gradients after which a run that counts iterations is cut off. */
const MOST_CALLS = { perRun: 2 ** 14, perStep: 64 };

/** Runs of one trial, read as multiples of the bound. If the claim is true, each has a mean of at most 1. */
export class RatioExperiment extends Experiment {
  /** Some step has been evidence: its bound was finite, and large enough to tell from rounding. */
  evident = false;
  /** Makes one more run, up to step `until`, and pushes each step of which the bound speaks to `watch`. */
  readonly read: (until: number, watch: (ratio: number, t: number, value: number, bound: number) => void) => void;

  constructor(subject: ResolvedSubject, claim: BoundClaim, trial: AnyTrial, seed: number) {
    super(subject, claim, trial, seed);
    // An epoch of SVRG takes some 20κ gradients, and κ goes up to a million.
    const { perRun, perStep } = MOST_CALLS;
    this.run.conditions.maxCalls = claim.count === "iterations" ? perRun + perStep * trial.steps : trial.steps + 2;
    const formula = parseFormula(claim.bound);
    const boundAt = formula.compile(this.run.scope, ["t", "previous"]);
    const horizonOnly = speaksOfHorizonOnly(claim.bound);
    const stepwise = formula.symbols.has("previous");
    const variables = new Float64Array(2);
    this.read = (until, watch) => {
      const assess = (value: number, t: number): void => {
        variables[0] = t;
        const bound = boundAt(variables);
        if (Number.isNaN(bound) && !Number.isNaN(value)) throw boundIsNaN(subject, claim, t, this.problem);
        if (bound === Number.POSITIVE_INFINITY) return;
        const allowance = this.run.allowance(bound, t);
        const evidence = allowance <= EVIDENCE_LIMIT * bound;
        this.evident ||= evidence;
        const ratio = value / breachLevel(bound, allowance);
        watch(Number.isNaN(ratio) ? Number.POSITIVE_INFINITY : ratio, t, value, bound);
      };
      let latest = -1;
      const ending = this.repetitions.next((value, t) => {
        if (t > until) return true;
        const spoken = !horizonOnly && t >= (claim.from ?? 1) && !(stepwise && latest < 0);
        if (spoken || Number.isNaN(value)) assess(value, t);
        [variables[1], latest] = [value, t];
        return Number.isNaN(value) || (t === until && !subject.solve);
      }, until);
      const isShort = subject.method !== undefined && ending === "cut-off" && claim.count === "iterations";
      if (horizonOnly && !isShort && latest > 0 && !Number.isNaN(variables[1])) assess(variables[1], trial.steps);
    };
  }
}

/** A step of a trial at which the bound may be broken. */
export interface Candidate<T = RandomTrial> {
  trial: T;
  t: number;
  ratio: number;
}

/** The step, from `from` on, at which a few runs come closest to the bound. Its ratio is a guess, and a high one. */
export function screen<T extends AnyTrial>(
  experiment: RatioExperiment,
  trial: T,
  runs: number,
  from = 0,
): Candidate<T> {
  const means = new Float64Array(trial.steps + 1);
  for (let run = 0; run < runs; run++) {
    experiment.read(trial.steps, (ratio, t) => {
      means[t] += ratio / runs;
    });
  }
  let t = trial.steps;
  for (let step = t; step >= 0; step--) {
    if (means[step] >= means[t] && (step >= from || means[step] === Number.POSITIVE_INFINITY)) t = step;
  }
  return { trial, t: means[t] > 0 ? t : trial.steps, ratio: means[t] };
}

export interface Decision {
  verdict: "refuted" | "holds" | "undecided";
  test: MeanTest;
}

/** Repeats until the mean of `sample` is shown to be above 1 or under the margin, or the runs are spent. */
export function decide(sample: () => number, alpha: number, maxRuns: number): Decision {
  const test = new MeanTest(alpha);
  while (test.count < maxRuns) {
    test.add(sample());
    if (test.rejected) return { verdict: "refuted", test };
    const [low, high] = [-1, 1].map((side) => test.mean + side * CONFIDENCE * test.standardError);
    // A mean that looks to be inside the margin and above 1 is given every chance to be refuted.
    if (test.count >= FEWEST_RUNS && high <= MARGIN && (low <= 1 || test.count + 1 >= maxRuns)) {
      return { verdict: "holds", test };
    }
  }
  const isUnsuspected = test.mean - test.standardError <= 1 && marginOf(test) <= WIDEST_MARGIN;
  return { verdict: isUnsuspected ? "holds" : "undecided", test };
}

/** How many times the bound the mean is surely under. */
export function marginOf(test: MeanTest): number {
  return Math.max(MARGIN, test.mean + CONFIDENCE * test.standardError);
}

/** Tests the bound at one step, on fresh runs. A method with no iterate there is read at its latest one. */
export function testStep(experiment: RatioExperiment, t: number, alpha: number, limit: number): Decision {
  const sample = (): number => {
    let latest = 0;
    experiment.read(t, (ratio) => {
      latest = ratio;
    });
    return latest;
  };
  return decide(sample, alpha, Math.max(FEWEST_RUNS, limit / (t + SETUP_STEPS)));
}

/** Starting a run costs about as much as this many steps. */
export const SETUP_STEPS = 4;
