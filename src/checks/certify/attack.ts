import type { Outcome } from "../../contract/finding.js";
import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { analyzeIfFixed } from "../../worst-case/analyze.js";
import { cycleCandidate, cycleHorizon } from "../../worst-case/attack/cycles.js";
import { searchWalls } from "../../worst-case/attack/walls.js";
import { CLOSED } from "../../worst-case/bounds.js";
import { type BoundedClaim, firstProvedStep, isOneStep, normalizeClaim } from "../../worst-case/claim.js";
import { allowance } from "../../worst-case/confirm.js";
import type { Coverage } from "../../worst-case/identify.js";
import type { Place } from "../../worst-case/long/range.js";
import type { Question } from "../../worst-case/question.js";
import { type Code, codeAt } from "../../worst-case/run.js";
import { type Attained, attempt, searchTextbook } from "../../worst-case/search.js";
import { replayWitness } from "./witness.js";

/** Steps after the claim's first at which the exact worst case is always found, and those that follow while it rises. */
const NEAR_HORIZONS = [0, 1, 2, 4, 9];
const FAR_HORIZONS = [19, 39];
/** The exact worst case takes seconds at this horizon, and is found there only if its trend points to a breach. */
const FARTHEST_EXACT = 100;
/** A ratio that gains less than this share over a doubling has levelled off. */
const LEAST_RISE = 1e-3;
/** Functions that can be built for any horizon are tried at doublings up to this one. */
const FARTHEST_BUILT = 8192;
/** A measure below the square of this many roundoffs of the start may be only the code's rounding. */
const LEAST_ROUNDOFFS = 1e4;

/** The exact worst case at one horizon, as shares of the bound. */
export interface ExactRatio {
  steps: number;
  upper: number;
  lower: number;
}

/** Looks for a function that breaks a bound, for fixed-step code at one κ and setting. */
export class Attack {
  readonly exact: ExactRatio[] = [];
  private readonly subject: ResolvedSubject;
  private readonly claim: BoundedClaim;
  private readonly code: Code;
  private readonly mu: number;
  private readonly coverage: Coverage;
  private readonly first: number;

  constructor(subject: ResolvedSubject, claim: BoundedClaim, place: Place, coverage: Coverage) {
    this.subject = subject;
    this.claim = claim;
    this.code = codeAt(subject, place);
    this.mu = place.mu;
    this.coverage = coverage;
    this.first = firstProvedStep(claim);
  }

  /** A refutation, if what `find` reaches at this horizon breaks the bound when it is run again from its record. */
  private tryAt(
    steps: number,
    find: (question: Question, allowed: number) => Attained | undefined,
  ): Outcome | undefined {
    const normal = normalizeClaim(this.claim, this.code, steps, this.mu);
    const allowed = normal ? 2 ** normal.logBounds[steps] : Number.POSITIVE_INFINITY;
    if (!normal || !Number.isFinite(allowed) || isOneStep(this.claim)) return undefined;
    const { question } = normal;
    const { precision } = this.coverage;
    // These searches also give the code gradients that belong to no function, which it may refuse.
    const found = tryRunning(() => find(question, allowed));
    const tolerance = CLOSED + 10 * allowance(precision, steps);
    const floor = (LEAST_ROUNDOFFS * UNIT_ROUNDOFF[precision]) ** 2;
    if (!found || !(found.value > Math.max(allowed * (1 + tolerance), floor))) return undefined;
    const { subject: _, ...settings } = this.code;
    const outcome = replayWitness(this.subject, {
      ...settings,
      witness: found.witness,
      question,
      claim: this.claim,
      tolerance,
    });
    return outcome.verdict === "refuted" ? outcome : undefined;
  }

  exactlyAt(steps: number): Outcome | undefined {
    if (steps > FARTHEST_EXACT || this.exact.some((known) => known.steps === steps)) return undefined;
    return this.tryAt(steps, (question, allowed) => {
      const analysis = analyzeIfFixed(this.code, question);
      if (!analysis) return undefined;
      const { upper, lower, witness } = analysis;
      this.exact.push({ steps, upper: upper / allowed, lower: lower / allowed });
      return { value: lower, witness };
    });
  }

  /** Follows the exact worst case to longer horizons while its ratio to the bound rises. */
  exactly(): Outcome | undefined {
    const rise = (): number => {
      const [before, last] = this.exact.slice(-2);
      return last ? (last.lower - before.lower) / Math.log2(last.steps / before.steps) : 0;
    };
    const isRising = (): boolean => rise() > LEAST_RISE * (this.exact.at(-1)?.lower ?? 0);
    for (const later of [...NEAR_HORIZONS, ...FAR_HORIZONS]) {
      if (FAR_HORIZONS.includes(later) && !isRising()) return undefined;
      const refutation = this.exactlyAt(this.first + later);
      if (refutation) return refutation;
    }
    const last = this.exact.at(-1);
    // Where it would pass 1 if each doubling added as much as the last, and a tenth more.
    return last && isRising()
      ? this.exactlyAt(Math.ceil(1.1 * last.steps * 2 ** ((1 - last.lower) / rise())))
      : undefined;
  }

  private atDoublings(last: number, find: (question: Question) => Attained | undefined): Outcome | undefined {
    for (let steps = Math.min(16, last); ; steps = Math.min(2 * steps, last)) {
      const refutation = steps >= this.first ? this.tryAt(steps, find) : undefined;
      if (refutation || steps === last) return refutation;
    }
  }

  /** Tries functions that cost little at any horizon: a wall after a slope, a cycle, and the worst quadratic. */
  cheaply(): Outcome | undefined {
    const { code, claim } = this;
    if (claim.class === "smooth-convex")
      return this.atDoublings(FARTHEST_BUILT, (question) => searchWalls(code, question));
    if (claim.class === "quadratic") return this.atDoublings(256, (question) => searchTextbook(code, question));
    const longest =
      claim.class === "smooth-strongly-convex" && normalizeClaim(claim, code, cycleHorizon(this.mu), this.mu);
    if (!longest) return undefined;
    const witness = cycleCandidate(code, longest.question, this.coverage.precision);
    return this.atDoublings(longest.question.steps, (question) => attempt(code, question, witness));
  }
}
