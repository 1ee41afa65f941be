import fc from "fast-check";
import { isStronglyConvex, splitClass } from "../../contract/classes.js";
import { drawnKeys } from "../../contract/hyper.js";
import { createRandom, deriveSeed, logUniform } from "../../math/random.js";
import { problemSpecs } from "../../problems/arbitraries.js";
import { FAMILIES, plainSpec } from "../../problems/spec.js";
import { withSampling } from "../../problems/stochastic/arbitraries.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Effort } from "../check.js";
import type { BoundClaim } from "../sampling/claims.js";
import {
  compassSearch,
  positionCoordinate,
  type SearchCoordinate,
  shapeCoordinates,
  sizeCoordinate,
} from "../sampling/compass-search.js";
import { HorizonSweep } from "../sampling/horizon-sweep.js";
import { drawPositions, MAX_SHIFT } from "../sampling/ranges.js";
import type { ClaimTrial } from "../sampling/trial.js";
import type { Budget } from "./effort.js";
import { hardSizes, type RandomTrial, WIDTH, withNoise } from "./experiment.js";
import { followTrend, type Heading } from "./heading.js";
import { type Candidate, RatioExperiment, SETUP_STEPS, screen } from "./ratio.js";

const STEPS_PER_RANDOM_PROBLEM = 1000;
const RANDOM_HORIZON = 64;
const RANDOM_DIMENSION = 24;
/** The sweep reaches a horizon in about this many times its steps, and then its best problem must be tested. */
const SWEEP_COST = 80;
/** Nemirovski's function has a coordinate for each step. */
const LONGEST_LIPSCHITZ_HORIZON = 128;

const LIPSCHITZ_LENGTHENING = 8;
/** A ratio that grows at least as this power of the horizon, over the last two spans of 4×, shows a wrong exponent. */
const LEAST_GROWTH = 0.2;
/** A ratio at which some thirty runs refute a bound. */
const CLEARLY_BROKEN = 2;
/** The longest horizon of a candidate that is refined, its runs at each try, and the part of the budget that it gets. */
const REFINED = { horizon: 16, runs: 4, thrift: 8 };
/** The range of the noise that is searched, as σ/(LR) or σ/G. */
const NOISES = [1e-4, 1e4];

const noiseCoordinate: SearchCoordinate = {
  range: [Math.log(NOISES[0]), Math.log(NOISES[1])],
  get: (trial) => Math.log((trial as RandomTrial).problem.sampling.noise),
  set(trial, value) {
    const { problem } = trial as RandomTrial;
    return { ...trial, problem: { ...problem, sampling: { ...problem.sampling, noise: Math.exp(value) } } };
  },
};

/** Where the candidates of horizons 1, 2, 4, … would reach a ratio of 1, if they are growing steadily. */
function crossingOf(candidates: readonly Candidate[]): number {
  const [first, middle, last] = [-5, -3, -1].map((index) => candidates.at(index));
  if (!first || !middle || !last) return Number.POSITIVE_INFINITY;
  const [early, late] = [middle.ratio / first.ratio, last.ratio / middle.ratio].map((gain) => Math.log2(gain) / 2);
  if (!(early + late >= 2 * LEAST_GROWTH && late >= LEAST_GROWTH / 2)) return Number.POSITIVE_INFINITY;
  return last.trial.steps * last.ratio ** (-2 / (early + late));
}

/**
 * Looks for the problems on which a bound on an expectation is most likely to fail. It proves nothing: its candidates are
 * then tested on fresh runs, so that choosing them cannot raise a false alarm.
 */
export class CandidateSearch {
  tried = 0;
  longest = 0;
  evident = false;
  /** Where the worst expected error would pass the bound, if it is on its way there and that is too long to run. */
  heading?: Heading;
  private readonly subject: ResolvedSubject;
  private readonly claim: BoundClaim;
  private readonly effort: Effort;
  private readonly budget: Budget;

  constructor(subject: ResolvedSubject, claim: BoundClaim, effort: Effort, budget: Budget) {
    this.subject = subject;
    this.claim = claim;
    this.effort = effort;
    this.budget = budget;
  }

  /** Every trial sees the same noise, so that a small change to it makes a small change to its ratio. */
  private screen(trial: RandomTrial, runs: number, from?: number): Candidate {
    const experiment = new RatioExperiment(this.subject, this.claim, trial, deriveSeed(this.effort.seed, "search"));
    const candidate = screen(experiment, trial, runs, from);
    this.tried++;
    this.evident ||= experiment.evident;
    if (experiment.evident) this.longest = Math.max(this.longest, trial.steps);
    return candidate;
  }

  /** Groups of candidates, simplest first, each with its best candidate first. */
  *groups(): Generator<Candidate[]> {
    const byRatio = (candidates: Candidate[]): Candidate[] => candidates.sort((a, b) => b.ratio - a.ratio);
    const seen: Candidate[][] = [];
    if (!this.effort.furtherBatch) {
      seen.push(byRatio(this.plain([1, 8], [0.01, 1, 100], [1, 100, 0.01])));
      yield seen[0];
      for (const candidates of this.tuned()) {
        seen.push(byRatio(candidates));
        yield candidates;
      }
    }
    seen.push(byRatio(this.random()));
    yield seen[seen.length - 1];
    if (!this.effort.furtherBatch) yield byRatio(seen.flatMap((group) => this.refined(group)));
  }

  /**
   * Turns every coordinate of a group's best short candidate, over the ranges that deterministic claims get. A wide
   * problem keeps the score from following the luck of its few runs.
   */
  private refined(group: readonly Candidate[]): Candidate[] {
    const start = group.find(({ trial }) => trial.steps <= REFINED.horizon && trial.problem.kind === "generated");
    if (!start || !(start.ratio > 0)) return [];
    const dimension = this.effort.dimension ?? Math.max(WIDTH, start.trial.problem.dimension);
    const wide = { ...start.trial, problem: { ...start.trial.problem, dimension } };
    const coordinates = [
      noiseCoordinate,
      ...drawnKeys(this.claim.hyper).map(positionCoordinate),
      ...(isStronglyConvex(this.claim.class) ? [sizeCoordinate("kappa")] : []),
      sizeCoordinate("scale"),
      sizeCoordinate("radius"),
      ...shapeCoordinates(wide),
    ];
    const tries = this.budget.steps / (REFINED.thrift * REFINED.runs * (wide.steps + SETUP_STEPS));
    const score = (trial: ClaimTrial): number => this.screen(trial as RandomTrial, REFINED.runs).ratio;
    const { trial } = compassSearch(wide, coordinates, score, Math.min(8 * coordinates.length, tries), 2);
    return [this.screen(trial as RandomTrial, 4 * REFINED.runs)];
  }

  /** The simplest family at its steepest and at the curvature σ/(R√T), over sizes that show a missing factor. */
  private plain(horizons: number[], noises: number[], sizes: number[]): Candidate[] {
    const name = this.claim.class;
    const [family] = FAMILIES[splitClass(name).base];
    const random = createRandom(deriveSeed(this.effort.seed, "plain"));
    const scalings = sizes.flatMap((size) => [{ scale: size }, ...(size === 1 ? [] : [{ radius: size }])]);
    return horizons.flatMap((steps) =>
      noises.flatMap((noise) =>
        scalings.flatMap((scaling) =>
          [...new Set([1, Math.min(1, noise / Math.sqrt(steps))])].map((strength) => {
            const terms = [{ family, strength, spread: 1, width: 1 }];
            const problem = plainSpec(name, family, { ...hardSizes(name), ...scaling, terms });
            const trial = { problem, positions: drawPositions(this.claim, random), steps };
            return this.screen(withNoise(name, trial, noise), 2);
          }),
        ),
      ),
    );
  }

  /** Problems tuned to each horizon, first under much noise and then under little. A growing ratio is followed. */
  private *tuned(): Generator<Candidate[]> {
    const name = this.claim.class;
    const { base } = splitClass(name);
    const cap = base.startsWith("lipschitz") ? LONGEST_LIPSCHITZ_HORIZON : Number.POSITIVE_INFINITY;
    const usual = Math.min(cap, 2 ** Math.round(Math.log2(this.budget.steps / SWEEP_COST)));
    for (const [noise, horizon] of [
      [1, this.effort.steps ?? usual],
      [0.001, usual / 8],
    ]) {
      const candidates = new Map<ClaimTrial, Candidate>();
      const score = (trial: ClaimTrial): number => {
        const candidate = this.screen(withNoise(name, trial, noise, noise === 1 ? WIDTH : 1), 1, trial.steps / 2);
        return candidates.set(trial, candidate) && candidate.ratio;
      };
      const sweep = new HorizonSweep(base, hardSizes(name), {}, score, 0);
      const best: Candidate[] = [];
      const rivals: RandomTrial[][] = [];
      const extend = (steps: number): void => {
        const found = sweep.next(steps).map(({ trial }) => candidates.get(trial) as Candidate);
        best.push(found[0]);
        rivals.push(found.map(({ trial }) => trial));
      };
      for (let steps = 1; best.at(-1)?.trial.steps !== horizon; steps = Math.min(2 * steps, horizon)) {
        extend(steps);
      }
      const longest = this.effort.steps ?? Math.min(LIPSCHITZ_LENGTHENING * cap, this.budget.limit / SWEEP_COST);
      for (let steps = 2 * horizon; ; steps *= 2) {
        const crossing = crossingOf(best);
        if (crossing > longest || steps > longest || (best.at(-1)?.ratio ?? 0) > CLEARLY_BROKEN) break;
        extend(steps);
      }
      if (noise === 1 && !((best.at(-1)?.ratio ?? 0) > 1)) {
        this.heading = followTrend(this.subject, this.claim, rivals, extend, longest, this.effort.seed);
      }
      yield best;
    }
  }

  private random(): Candidate[] {
    const { seed, steps, dimension, runs = Math.ceil(this.budget.steps / STEPS_PER_RANDOM_PROBLEM) } = this.effort;
    const name = this.claim.class;
    const maxShift = MAX_SHIFT[precisionOf(this.subject)];
    const specs = withSampling(name, problemSpecs(name, { dimension, maxDimension: RANDOM_DIMENSION, maxShift }));
    const random = createRandom(deriveSeed(seed, "horizons"));
    return fc.sample(specs, { seed, numRuns: runs, unbiased: true }).map((problem) => {
      const horizon = steps ?? Math.floor(logUniform(random, 1, RANDOM_HORIZON + 1));
      const trial = { problem, positions: drawPositions(this.claim, random), steps: horizon };
      return this.screen(trial, Math.max(2, Math.ceil(RANDOM_HORIZON / (horizon + SETUP_STEPS))));
    });
  }
}
