import fc from "fast-check";
import { isStronglyConvex } from "../../contract/classes.js";
import { drawnKeys } from "../../contract/hyper.js";
import { createRandom, deriveSeed, logUniform } from "../../math/random.js";
import { problemSpecs } from "../../problems/arbitraries.js";
import { buildProblem } from "../../problems/build.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Effort } from "../check.js";
import { affordableHorizon, stepBudget } from "../sampling/budget.js";
import type { BoundClaim, Step } from "../sampling/claims.js";
import {
  compassSearch,
  positionCoordinate,
  type Scored,
  shapeCoordinates,
  sizeCoordinate,
} from "../sampling/compass-search.js";
import { HorizonSweep, LONGEST_NEMIROVSKI } from "../sampling/horizon-sweep.js";
import { drawPositions, ENVELOPE_SIZES, MAX_SHIFT } from "../sampling/ranges.js";
import type { ClaimTrial } from "../sampling/trial.js";
import { judge, type Reading } from "./judge.js";

const DEFAULT_RUNS = 100;
/** Libraries commonly stop after 1,000 iterations. */
const LEAST_OVERTIME = 1500;
/** The longest run that a search makes unasked. */
const FARTHEST_HORIZON = 2 ** 21;
/** A ratio that grows as a power of t above this, and has all but stopped bending, will pass 1 in the end. */
const GROWTH = { least: 0.02, steadiness: 0.95 };

/** Looks for a problem on which the bound fails, and remembers the one that came closest. */
export class Search {
  tried = 0;
  longest = 0;
  ratio = 0;
  /** The latest step at which any run gave an iterate. */
  reached = 0;
  /** Whether a `solve` subject was ever seen to return a point. */
  returned = false;
  /** Once this is set, nothing more is run. */
  broken?: ClaimTrial;
  readonly envelope: Step[] = [];
  readonly horizon: number;
  private readonly lastSteps = new WeakMap<ClaimTrial, Step>();
  private readonly candidates: Scored[] = [];
  private readonly budget: number;
  private readonly subject: ResolvedSubject;
  private readonly claim: BoundClaim;
  private readonly effort: Effort;

  constructor(subject: ResolvedSubject, claim: BoundClaim, effort: Effort) {
    this.subject = subject;
    this.claim = claim;
    this.effort = effort;
    this.budget = stepBudget(subject, claim);
    this.horizon =
      effort.steps ?? Math.min(FARTHEST_HORIZON, Math.max(affordableHorizon(this.budget), 2 * (claim.from ?? 0)));
  }

  note({ ratio, last, end }: Reading): void {
    this.reached = Math.max(this.reached, end?.steps ?? 0);
    this.returned ||= end?.ending === "returned";
    this.tried++;
    this.ratio = Math.max(this.ratio, ratio);
    this.longest = Math.max(this.longest, last.t);
  }

  private run(trial: ClaimTrial): Reading {
    const reading = judge(this.subject, this.claim, buildProblem(trial.problem), trial);
    this.note(reading);
    this.lastSteps.set(trial, reading.last);
    if (reading.breach) this.broken = trial;
    return reading;
  }

  /** The ratio at the horizon itself: many bounds are attained at t = 1, which would hide every later step. */
  private readonly score = (trial: ClaimTrial): number => {
    if (this.broken) return Number.POSITIVE_INFINITY;
    const { breach, pressure } = this.run(trial);
    return breach ? Number.POSITIVE_INFINITY : pressure;
  };

  randomProblems(): void {
    const { seed, steps, dimension, runs = Math.min(DEFAULT_RUNS, Math.ceil(this.budget / 40)) } = this.effort;
    const random = createRandom(deriveSeed(seed, "horizons"));
    const specs = problemSpecs(this.claim.class, { dimension, maxShift: MAX_SHIFT[precisionOf(this.subject)] });
    let closest: Scored | undefined;
    for (const [index, problem] of fc.sample(specs, { seed, numRuns: runs, unbiased: true }).entries()) {
      const longest = Math.max(1, Math.min(this.horizon, this.budget / (4 * problem.dimension)));
      const drawn = Math.floor(index < 4 ? longest : logUniform(random, 1, longest + 1));
      const trial = { problem, positions: drawPositions(this.claim, random), steps: steps ?? drawn };
      const score = this.score(trial);
      if (this.broken) return;
      const cheap = trial.steps * problem.dimension <= this.budget / 200;
      if (cheap && score > (closest?.score ?? 0)) closest = { trial, score };
    }
    if (closest) this.candidates.push(closest);
  }

  /** Other runs cut a solver off at their horizon. These let it finish, so that its answer is judged too. */
  answers(): void {
    const specs = problemSpecs(this.claim.class, { maxDimension: 4, maxShift: 1 });
    for (const [index, spec] of fc.sample(specs, { seed: this.effort.seed, numRuns: 3, unbiased: true }).entries()) {
      const problem = { ...spec, scale: 10 ** index, radius: 10, kappa: 10 };
      if (!this.broken)
        this.run({ problem, positions: {}, steps: 16 ** index, overtime: Math.max(this.budget, LEAST_OVERTIME) });
    }
  }

  /** Where the envelope's ratio is heading, if it is still rising as a steady power of t. */
  growth(): { power: number; crossing: number } | undefined {
    if (this.envelope.length < 6) return undefined;
    const [a, b, c] = this.envelope.slice(-3).map(({ t, value, bound }) => ({ t, ratio: value / bound }));
    const [earlier, power] = [
      Math.log(b.ratio / a.ratio) / Math.log(b.t / a.t),
      Math.log(c.ratio / b.ratio) / Math.log(c.t / b.t),
    ];
    const steady = earlier > GROWTH.least && power > GROWTH.steadiness * earlier && power < earlier / GROWTH.steadiness;
    return steady ? { power, crossing: c.t * c.ratio ** (-1 / power) } : undefined;
  }

  /** Tunes simple problems to each horizon, and then turns every other coordinate of the closest ones. */
  extremeProblems(): void {
    const sweep = new HorizonSweep(this.claim.class, ENVELOPE_SIZES, {}, this.score, this.budget / 100);
    for (let steps = 1; !this.broken; steps = Math.min(2 * steps, this.horizon)) {
      const worst = sweep.next(steps);
      if (this.broken || (worst[0].score === 0 && this.envelope.length > 0 && steps > 64)) break;
      const last = this.lastSteps.get(worst[0].trial) as Step;
      // Past the reach of the Lipschitz classes' hard instance, the worst found is no envelope.
      const outgrown = this.claim.class.includes("lipschitz") && steps > LONGEST_NEMIROVSKI;
      if (!outgrown && last.t > (this.envelope.at(-1)?.t ?? 0)) this.envelope.push(last);
      if (steps === 1) this.candidates.push(...worst);
      else if (Math.log2(steps) % 2 === 0 || steps === 2) this.candidates.push(...worst.slice(0, 2));
      if (steps === this.horizon) break;
    }
    const beyond = Math.ceil(1.5 * (this.growth()?.crossing ?? Number.POSITIVE_INFINITY));
    const affordable = beyond > this.horizon && beyond <= Math.min(FARTHEST_HORIZON, 10 * this.budget);
    if (affordable && !this.broken) sweep.next(beyond);
    const share = this.budget / (3 * this.candidates.length);
    for (const { trial } of this.candidates) {
      const sizes = [
        sizeCoordinate("scale"),
        sizeCoordinate("radius"),
        ...(isStronglyConvex(this.claim.class) ? [sizeCoordinate("kappa")] : []),
      ];
      const coordinates = [
        ...drawnKeys(this.claim.hyper).map(positionCoordinate),
        ...sizes,
        ...shapeCoordinates(trial),
      ];
      const tries = Math.min(16 * coordinates.length, share / (trial.steps * (1 + trial.problem.dimension / 32) + 4));
      if (tries > coordinates.length && !this.broken) compassSearch(trial, coordinates, this.score, tries, 2);
    }
  }
}
