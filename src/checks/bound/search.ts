import fc from "fast-check";
import { isStronglyConvex } from "../../contract/classes.js";
import { drawnKeys } from "../../contract/hyper.js";
import { MAX_STEPS } from "../../contract/limits.js";
import { parseFormula } from "../../math/formula.js";
import { createRandom, deriveSeed, logUniform } from "../../math/random.js";
import { problemSpecs } from "../../problems/arbitraries.js";
import { buildProblem } from "../../problems/build.js";
import { constantsOf } from "../../problems/generated.js";
import { plainSpec } from "../../problems/spec.js";
import { precisionOf } from "../../subjects/precision.js";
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
import { Memory } from "../sampling/memory.js";
import { drawPositions, ENVELOPE_SIZES, MAX_SHIFT } from "../sampling/ranges.js";
import { shrink } from "../sampling/shrink.js";
import {
  boundAtHorizon,
  extrapolate,
  geometricHeading,
  type Heading,
  LEAST_RISE,
  ratioOf,
  settledSlope,
} from "../sampling/trend.js";
import type { ClaimTrial, SampledSubject } from "../sampling/trial.js";
import { judge, type Reading } from "./judge.js";

const DEFAULT_RUNS = 100;
/** One random problem in this many is repeated in full on code that has a surrogate. */
const CONFIRMED_EVERY = 4;
/** Libraries commonly stop after 1,000 iterations. */
const LEAST_OVERTIME = 1500;
/** The longest run that a search makes unasked. */
const FARTHEST_HORIZON = 2 ** 21;
/** A ratio that grows as a power of t above this, and has all but stopped bending, will pass 1 in the end. */
const GROWTH = { least: 0.02, steadiness: 0.95 };
/** At this ‖x*‖/R, float32 rounding stays under a few percent of a bound of 1/t for this many steps. */
const FAR_IN_FLOAT32 = { shift: 100, steps: 128 };
/** A trend that points past the bound is followed for this many more doublings, in case it is a transient. */
const FURTHER_DOUBLINGS = 3;

/** The sweep, and the searches that start from its problems, are the same for every seed. */
const UNSEEDED_READINGS = new Memory<Reading>();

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
  /** The trial of the envelope's last point. */
  private farthest?: ClaimTrial;
  readonly horizon: number;
  private readonly readings = new WeakMap<ClaimTrial, Reading>();
  /** The runs on which the verdict rests, each with the step at which it ended. */
  readonly decisive = new Map<ClaimTrial, number>();
  private closest?: ClaimTrial;
  private closestRandom?: Scored;
  /** Whether the runs now being made are the same for every seed. */
  private isUnseeded = false;
  private readonly candidates: Scored[] = [];
  private readonly budget: number;
  readonly subject: SampledSubject;
  private readonly claim: BoundClaim;
  private readonly effort: Effort;

  constructor(subject: SampledSubject, claim: BoundClaim, effort: Effort) {
    this.subject = subject;
    this.claim = claim;
    this.effort = effort;
    this.budget = stepBudget(subject);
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
    const { subject, claim } = this;
    const read = (): Reading => judge(subject, claim, buildProblem(trial.problem), trial);
    // A surrogate must see each run that it may be asked to confirm.
    const isUnseeded = this.isUnseeded && !subject.surrogate;
    const reading = isUnseeded ? UNSEEDED_READINGS.recall([subject, claim], trial, read) : read();
    if (reading.ratio > this.ratio) this.closest = trial;
    this.note(reading);
    this.readings.set(trial, reading);
    if (reading.breach) this.broken = trial;
    return reading;
  }

  /** Where a surrogate made the run, repeats it on the code itself. A counterexample is simplified first. */
  private confirm(trial: ClaimTrial): void {
    const until = this.readings.get(trial)?.end?.steps;
    if (until === undefined || this.broken) return;
    this.decisive.set(trial, until);
    this.subject.surrogate?.confirm(buildProblem(trial.problem), trial, until);
  }

  /** The ratio at the horizon itself: many bounds are attained at t = 1, which would hide every later step. */
  private readonly score = (trial: ClaimTrial): number => {
    if (this.broken) return Number.POSITIVE_INFINITY;
    const { breach, pressure } = this.run(trial);
    return breach ? Number.POSITIVE_INFINITY : pressure;
  };

  /** Searches, and leaves the simplest counterexample in `broken` if there is one. */
  complete(): this {
    const { subject, claim, effort } = this;
    this.randomProblems();
    if (subject.solve && !effort.furtherBatch) this.answers();
    if (!effort.furtherBatch || this.broken) {
      // The sweep's problems are the simplest, so its counterexample is preferred to a random one.
      const random = this.broken;
      this.broken = undefined;
      this.extremeProblems();
      this.broken ??= random;
    }
    if (!effort.furtherBatch && !this.broken) this.mixedCurvatures();
    if (!effort.furtherBatch && !this.broken && precisionOf(subject) === "float32") this.farFromOrigin();
    if (this.broken) {
      const breachOf = (trial: ClaimTrial): number | undefined =>
        judge(subject, claim, buildProblem(trial.problem), trial).breach?.t;
      this.broken = shrink(this.broken, breachOf, 4 * this.budget);
    } else if (this.closest) this.confirm(this.closest);
    return this;
  }

  private randomProblems(): void {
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
      if (index % CONFIRMED_EVERY === 0) this.confirm(trial);
      const cheap = trial.steps * problem.dimension <= this.budget / 200;
      if (cheap && score > (closest?.score ?? 0)) closest = { trial, score };
    }
    this.closestRandom = closest;
    if (closest) this.candidates.push(closest);
  }

  /** Other runs cut a solver off at their horizon. These let it finish, so that its answer is judged too. */
  private answers(): void {
    const specs = problemSpecs(this.claim.class, { maxDimension: 4, maxShift: 1 });
    for (const [index, spec] of fc.sample(specs, { seed: this.effort.seed, numRuns: 3, unbiased: true }).entries()) {
      const problem = { ...spec, scale: 10 ** index, radius: 10, kappa: 10 };
      if (!this.broken)
        this.run({ problem, positions: {}, steps: 16 ** index, overtime: Math.max(this.budget, LEAST_OVERTIME) });
    }
  }

  /**
   * A step that becomes too long late in a run does no harm in a steep direction that has already converged exactly. On a
   * rotated quadratic, the rounding of a flat direction keeps the steep one alive for as long as the run lasts.
   */
  private mixedCurvatures(): void {
    if (this.claim.class.includes("lipschitz")) return;
    const terms = [{ family: "quadratic" as const, strength: 1, spread: this.horizon, width: 1 }];
    const changes = { ...ENVELOPE_SIZES, kappa: 1 + this.horizon, dimension: 2, rotated: true, terms };
    const trial = { problem: plainSpec(this.claim.class, "quadratic", changes), positions: {}, steps: this.horizon };
    this.run(trial);
    this.confirm(trial);
  }

  /** Random problems lie near the origin in float32, where a fault that grows with ‖x‖ is hidden. Short runs can go further. */
  private farFromOrigin(): void {
    const sizes = { ...ENVELOPE_SIZES, shift: FAR_IN_FLOAT32.shift };
    const sweep = new HorizonSweep(this.claim.class, sizes, {}, this.score, this.budget / 400);
    let worst: Scored[] = [];
    for (let steps = 1; steps <= Math.min(this.horizon, FAR_IN_FLOAT32.steps) && !this.broken; steps *= 2)
      worst = sweep.next(steps);
    for (const { trial } of worst) this.confirm(trial);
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

  /** Where the envelope passes the bound, if its ratio is rising and its slope or its factor has settled. */
  heading(): Heading | undefined {
    const { envelope, farthest, claim } = this;
    if (!farthest) return undefined;
    const last = envelope[envelope.length - 1];
    const boundAt = boundAtHorizon(claim, constantsOf(farthest.problem), 1, farthest.positions);
    const power = envelope.length < 6 ? undefined : settledSlope(envelope);
    const [a, b, c] = envelope.slice(-3).map(ratioOf);
    if (power === undefined || !(b > LEAST_RISE * a && c > LEAST_RISE * b)) return geometricHeading(envelope, boundAt);
    if (!parseFormula(claim.bound).symbols.has("gap0")) return extrapolate(last, { power, logFactor: 0 }, boundAt);
    // Under a power of t, the first gap of the worst problem changes with the horizon, so only the ratio is followed.
    const growth = this.growth();
    return growth && { last, power, logFactor: 0, crossing: growth.crossing };
  }

  /** Adds the worst simple problem at this horizon to the envelope, and gives each template's worst. */
  private extend(sweep: HorizonSweep, steps: number): Scored[] {
    const worst = sweep.next(steps);
    const [{ trial }] = worst;
    this.confirm(trial);
    const last = this.readings.get(trial)?.last;
    // Past the reach of the Lipschitz classes' hard instance, the worst found is no envelope.
    const outgrown = this.claim.class.includes("lipschitz") && steps > LONGEST_NEMIROVSKI;
    if (last && !this.broken && !outgrown && last.t > (this.envelope.at(-1)?.t ?? 0)) {
      this.envelope.push(last);
      this.farthest = trial;
    }
    return worst;
  }

  /** Tunes simple problems to each horizon, and then turns every other coordinate of the closest ones. */
  private extremeProblems(): void {
    this.isUnseeded = true;
    const sweep = new HorizonSweep(this.claim.class, ENVELOPE_SIZES, {}, this.score, this.budget / 100);
    for (let steps = 1; !this.broken; steps = Math.min(2 * steps, this.horizon)) {
      const worst = this.extend(sweep, steps);
      if (this.broken || (worst[0].score === 0 && this.envelope.length > 0 && steps > 64)) break;
      if (steps === 1) this.candidates.push(...worst);
      else if (Math.log2(steps) % 2 === 0 || steps === 2) this.candidates.push(...worst.slice(0, 2));
      if (steps === this.horizon) break;
    }
    const beyond = Math.ceil(1.5 * (this.growth()?.crossing ?? Number.POSITIVE_INFINITY));
    const affordable = beyond > this.horizon && beyond <= Math.min(FARTHEST_HORIZON, 10 * this.budget);
    if (affordable && !this.broken) this.confirm(sweep.next(beyond)[0].trial);
    for (let more = 1; more <= FURTHER_DOUBLINGS && !affordable && !this.broken && this.heading(); more++)
      this.extend(sweep, Math.min(MAX_STEPS, this.horizon * 2 ** more));
    const crossing = this.heading()?.crossing ?? Number.POSITIVE_INFINITY;
    if (!affordable && !this.broken && crossing <= Math.min(FARTHEST_HORIZON, 10 * this.budget))
      this.confirm(sweep.next(crossing)[0].trial);
    const share = this.budget / (3 * this.candidates.length);
    for (const { trial } of this.candidates) {
      this.isUnseeded = trial !== this.closestRandom?.trial;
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
      if (tries > coordinates.length && !this.broken)
        this.confirm(compassSearch(trial, coordinates, this.score, tries, 2).trial);
    }
  }
}
