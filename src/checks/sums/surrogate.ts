// A step through a pipe costs several times what the problem does, and a library's step far more. Fixed-step code of
// that kind gets the same search, run on its coefficients, and the code itself repeats the run that came out worst.
import type { Subject } from "../../contract/subject.js";
import { better } from "../../math/evolution.js";
import { InputError } from "../../math/input-error.js";
import type { Random } from "../../math/random.js";
import type { Instance } from "../../problems/parts/instance.js";
import { Unanswerable } from "../../problems/parts/part-class.js";
import type { Setting } from "../../problems/parts/setting.js";
import { isRandom } from "../../problems/parts/sum.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { NotFixedStep } from "../../worst-case/probe.js";
import { type Reached, searchSum } from "../../worst-case/sums/search.js";
import { Coefficients } from "./coefficients.js";

/** Reading and screening the coefficients of a shorter run would cost more than it saves. */
const SHORTEST = 16;
/** Besides the worst problem, one in so many is repeated on the code. */
const CONFIRMED_EVERY = 24;

export interface Search<Reading extends Reached> {
  setting: Setting;
  runs: number;
  random: Random;
  known?: Reached[];
  refines?: boolean;
  /** Reads a run of the code itself. */
  score(instance: Instance): Reading;
  /** Reads the runs of other code in the same way, and records nothing. */
  scoreOf(code: Subject): (instance: Instance) => Reading;
  /** This is given each reading of the coefficients, once the code has been seen to follow them. */
  keep?(reading: Reading): void;
}

function onCoefficients<Reading extends Reached>(subject: Subject, search: Search<Reading>): Reached | undefined {
  const { setting, runs, random, known = [], refines } = search;
  const coefficients = new Coefficients(subject, setting);
  const score = search.scoreOf(coefficients.code);
  const readings: Reading[] = [];
  const worst = searchSum(
    setting,
    (instance) => readings[readings.push(score(instance)) - 1],
    runs,
    random,
    known,
    refines,
  );
  const real = search.score(worst.instance);
  if (real.value === Number.POSITIVE_INFINITY) return real;
  const repeated = [worst, ...readings.filter(({ value }, k) => k % CONFIRMED_EVERY === 0 && Number.isFinite(value))];
  const isFollowed = repeated.every(({ instance }) => coefficients.areFollowedOn(instance));
  if (worst.value === Number.POSITIVE_INFINITY || !isFollowed) return undefined;
  for (const reading of readings) search.keep?.(reading);
  return known.reduce(better, real);
}

/** Runs `searchSum` on slow code's coefficients, and afresh on the code itself if that is seen to leave them. */
export function searchWithSurrogate<Reading extends Reached>(
  subject: ResolvedSubject,
  search: Search<Reading>,
): Reached {
  const { setting, runs, random, known, refines, score } = search;
  if (subject.remote && setting.question.steps >= SHORTEST && !setting.parts.some(isRandom)) {
    try {
      const reached = onCoefficients(subject, search);
      if (reached) return reached;
    } catch (error) {
      // An error that is the code's own comes again below.
      if (![NotFixedStep, InputError, Unanswerable].some((kind) => error instanceof kind)) throw error;
    }
  }
  return searchSum(setting, score, runs, random, known, refines);
}
