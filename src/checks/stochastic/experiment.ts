import * as z from "zod";
import { type ClassName, splitClass } from "../../contract/classes.js";
import { Tally } from "../../math/mean-test.js";
import { createRandom } from "../../math/random.js";
import { FAMILIES, plainSpec } from "../../problems/spec.js";
import { buildRandomProblem } from "../../problems/stochastic/build.js";
import type { RandomProblem } from "../../problems/stochastic/oracles.js";
import { type RandomSpec, randomSpecSchema } from "../../problems/stochastic/spec.js";
import type { ResolvedClaim } from "../../subjects/resolved.js";
import { tapped } from "../sampling/agreement.js";
import type { Sizes } from "../sampling/horizon-sweep.js";
import type { RateInput } from "../sampling/rate-check.js";
import { realCode } from "../sampling/surrogate.js";
import {
  type ClaimTrial,
  type MeasuredRun,
  measuredRun,
  positionsSchema,
  type SampledSubject,
  stepsSchema,
} from "../sampling/trial.js";
import type { Budget } from "./effort.js";
import { Repetitions } from "./repetitions.js";

export type RandomTrial = ClaimTrial<RandomSpec>;
/** A user's own property hands over its problem ready built. */
export type AnyTrial = ClaimTrial<RandomSpec | RandomProblem>;

export const randomTrialSchema = z.object({
  problem: randomSpecSchema,
  positions: positionsSchema,
  steps: stepsSchema,
});

/** Independent runs of one trial. They continue one random stream, so the seed fixes them all. */
export class Experiment {
  readonly problem: RandomProblem;
  readonly run: MeasuredRun;
  /** The measure after the last step, over the runs that `finish` has made. */
  readonly final = new Tally();
  readonly repetitions: Repetitions;
  /** Where a surrogate has made the runs, compares one with the code itself, up to step `until`. */
  readonly confirm: (until?: number) => void;

  constructor(subject: SampledSubject, claim: ResolvedClaim, trial: AnyTrial, seed: number) {
    this.problem = "oracle" in trial.problem ? trial.problem : buildRandomProblem(trial.problem);
    this.run = measuredRun(subject, claim, this.problem, trial);
    let confirmed = -1;
    this.confirm = (until = trial.steps) => {
      if (until > confirmed) subject.surrogate?.confirm(this.problem, trial, until);
      confirmed = Math.max(confirmed, until);
    };
    this.repetitions = new Repetitions(subject, claim, this.problem, this.run, seed);
  }

  /** Makes one more run, and gives the measure at its end, which is infinite if the run ran away. */
  finish(): number {
    let last = 0;
    this.repetitions.next((value) => {
      last = value;
      return Number.isNaN(value);
    }, this.run.conditions.steps);
    if (Number.isNaN(last)) last = Number.POSITIVE_INFINITY;
    this.final.add(last);
    return last;
  }

  /** The mean measure at the end, once there have been this many runs. */
  meanOf(runs: number): number {
    while (this.final.count < runs && Number.isFinite(this.final.mean)) this.finish();
    return Number.isNaN(this.final.mean) ? Number.POSITIVE_INFINITY : this.final.mean;
  }
}

/** In this many dimensions, one run's error varies a quarter as much as in one, for twice the cost. */
export const WIDTH = 16;
const TERMS = 16;
const SAMPLED_STEPS = 4;

/** A small κ keeps the start short, so that the noise has the last word within an affordable horizon. */
export function hardSizes(name: ClassName): Sizes {
  return { scale: 1, radius: 1, shift: 0.5, kappa: splitClass(name).base === "lipschitz-strongly-convex" ? 1 : 4 };
}

/** A simple problem of the base class, widened and given noise. */
export function withNoise(name: ClassName, trial: ClaimTrial, noise: number, width = WIDTH): RandomTrial {
  const dimension = trial.problem.dimension > 1 ? trial.problem.dimension : width;
  return {
    ...trial,
    problem: { ...trial.problem, class: name, dimension, sampling: { noise, law: "skewed", terms: TERMS } },
  };
}

/** The gradients that one step of a claim takes on a plain problem. */
export function gradientsPerStep(subject: SampledSubject, claim: ResolvedClaim): number {
  if (claim.count !== "iterations" || !subject.method) return 1;
  const plain = plainSpec(claim.class, FAMILIES[splitClass(claim.class).base][0], hardSizes(claim.class));
  const trial = withNoise(claim.class, { problem: plain, positions: {}, steps: SAMPLED_STEPS }, 1, 1);
  const problem = buildRandomProblem(trial.problem);
  let calls = 0;
  const oracle = tapped(problem.oracle(createRandom(0)), (_, g) => {
    calls++;
    return g;
  });
  measuredRun(realCode(subject), claim, problem, trial).start(() => false, oracle);
  return calls / SAMPLED_STEPS;
}

export type ExpectedRateInput = RateInput<{ seed: number; budget: Budget }>;
