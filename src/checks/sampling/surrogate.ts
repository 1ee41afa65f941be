import type { Subject } from "../../contract/subject.js";
import { isHalf } from "../../contract/subject.js";
import { formatCount } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import type { Problem } from "../../problems/problem.js";
import { isInherited } from "../../subjects/inheritance.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import { isBuiltIn } from "../../subjects/settings.js";
import { agrees } from "./agreement.js";
import { type Model, modelsOf } from "./models.js";
import type { ClaimTrial, MeasuredRun, SampledSubject, Surrogate } from "./trial.js";

// A step through a pipe or in a tensor library costs a hundred times what one in plain JavaScript does. Such code gets
// the same search, run on a model of it, and the runs on which the verdict rests are repeated on the code itself.

/** The code did not do what its model did. */
class Departure extends Error {}

/** Each new kind of input is tried on the code for this many steps, which shows a branch on the input. */
const OPENING_STEPS = 24;
/** Settings closer than this share of their range are one kind of input. */
const POSITION_GRAIN = 1 / 4;

/** Inputs are of one kind if they have the same dimension, and sizes of the same orders of magnitude. */
function kindOf(problem: Problem, { positions }: Omit<ClaimTrial, "problem">, run: MeasuredRun): string {
  const sizes = [...Object.values(problem.constants), run.scope.gap0 as number];
  return [
    problem.x0.length,
    ...sizes.map((size) => Math.round(Math.log10(size))),
    ...Object.values(positions).map((position) => Math.round(position / POSITION_GRAIN)),
  ].join();
}

class CheckedModel implements Surrogate {
  readonly real: ResolvedSubject;
  readonly builtIn?: ResolvedSubject;
  private readonly claim: ResolvedClaim;
  private readonly model: Model;
  private readonly kinds = new Set<string>();
  /** What made each run that has yet to be repeated on the code itself. */
  private readonly unconfirmed = new WeakMap<object, Subject>();
  private confirmed = 0;

  constructor(real: ResolvedSubject, claim: ResolvedClaim, model: Model) {
    this.real = real;
    this.builtIn = model.builtIn;
    this.claim = claim;
    this.model = model;
  }

  codeFor(problem: Problem, trial: Omit<ClaimTrial, "problem">, run: MeasuredRun): Subject {
    const code = this.model.codeFor(problem, trial.positions, run.conditions);
    if (!code) return this.real;
    const kind = kindOf(problem, trial, run);
    if (!this.kinds.has(kind)) this.require(agrees(this.real, code, this.claim, problem, trial, OPENING_STEPS));
    this.kinds.add(kind);
    this.unconfirmed.set(trial, code);
    return code;
  }

  confirm(problem: Problem, trial: Omit<ClaimTrial, "problem">, until = trial.steps): void {
    const code = this.unconfirmed.get(trial);
    if (code) this.require(agrees(this.real, code, this.claim, problem, trial, until));
    this.unconfirmed.delete(trial);
  }

  require(agreed: boolean): void {
    if (!agreed) throw new Departure();
    this.confirmed++;
  }

  describe(): string[] {
    if (this.confirmed === 0) return [];
    const runs = formatCount(this.confirmed, "run");
    return [`The search ran on ${this.model.name}. The code itself gave the same in ${runs}, the closest included.`];
  }
}

/** Whether a step is likely to be costly. This decides how the runs are made, and never which are made. */
export function isSlow(subject: ResolvedSubject): boolean {
  return !isBuiltIn(subject) && (subject.remote === true || precisionOf(subject) !== "float64");
}

/** The code under test, whatever is being run in its place. */
export function realCode(subject: SampledSubject): ResolvedSubject {
  return subject.surrogate?.real ?? subject;
}

/** The built-in of which a claim is a theorem, if slow code has so far been seen to follow it. */
export function followedBuiltIn(subject: SampledSubject, claim: ResolvedClaim): ResolvedSubject | undefined {
  return isInherited(subject, claim) ? subject.surrogate?.builtIn : undefined;
}

/**
 * Runs a search on each model of slow code in turn, until one is never seen to depart from it, and failing that on the
 * code itself. A search starts afresh each time, so nothing learnt from a wrong model is kept.
 */
export function searchWithSurrogate<T>(
  subject: ResolvedSubject,
  claim: ResolvedClaim,
  search: (subject: SampledSubject) => T,
): T {
  const precision = precisionOf(subject);
  // A solver's line search is chaotic, and bfloat16's rounding would hide any departure.
  const comparable = !subject.solve && !isHalf(precision);
  for (const model of isSlow(subject) && comparable ? modelsOf(subject) : []) {
    try {
      return search({ ...subject, precision, surrogate: new CheckedModel(subject, claim, model) });
    } catch (error) {
      // An error that is the code's own comes again below, at the run where it would have come with no model.
      if (!(error instanceof Departure || error instanceof InputError)) throw error;
    }
  }
  return search(subject);
}
