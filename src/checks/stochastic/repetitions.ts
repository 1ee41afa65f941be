import type { Oracle } from "../../contract/subject.js";
import type { RunEnd } from "../../execute/drive.js";
import { createRandom, type Random } from "../../math/random.js";
import type { RandomProblem } from "../../problems/stochastic/oracles.js";
import type { ResolvedClaim } from "../../subjects/resolved.js";
import { isSlow, realCode } from "../sampling/surrogate.js";
import type { MeasuredRun, SampledSubject } from "../sampling/trial.js";
import { type Curve, runStacked } from "./stack.js";

export type Watch = (value: number, t: number) => boolean | undefined;

/** A stack is tried after this many runs, and then holds as many again as have been made. */
const RUNS_BEFORE_STACKING = 4;
/** A stack has no more coordinates than the search's own largest problems. The other two limits bound its memory. */
const LARGEST_STACK = { coordinates: 512, draws: 2 ** 22, iterates: 2 ** 19 };

/** One run, with what it asked of the random stream and what it got. */
interface Original {
  requests: ((random: Random) => number)[];
  draws: number[];
  curve: Curve;
  until: number;
}

const drawUniform = (random: Random): number => random.uniform();
const drawNormal = (random: Random): number => random.normal();

function recording(random: Random, { requests, draws }: Original): Random {
  const draw = (request: Original["requests"][number]): number => {
    const value = request(random);
    if (draws.length < LARGEST_STACK.draws) {
      requests.push(request);
      draws.push(value);
    }
    return value;
  };
  return {
    uniform: () => draw(drawUniform),
    normal: () => draw(drawNormal),
    integer: (min, max) => draw((stream) => stream.integer(min, max)),
  };
}

/** Gives these numbers, and then those of the stream. */
function replaying(draws: readonly number[], random: Random): Random {
  let used = 0;
  return {
    uniform: () => draws[used++] ?? random.uniform(),
    normal: () => draws[used++] ?? random.normal(),
    integer: (min, max) => draws[used++] ?? random.integer(min, max),
  };
}

/**
 * Independent runs that continue one random stream. Slow code that treats coordinates alike makes many of them at once,
 * side by side in one vector. Each gets the noise that it would have had alone, and each stack holds a run that was
 * first made alone, which must come out the same.
 */
export class Repetitions {
  private readonly subject: SampledSubject;
  private readonly claim: ResolvedClaim;
  private readonly problem: RandomProblem;
  private readonly run: MeasuredRun;
  private stackable: boolean;
  private made = 0;
  private original?: Original;
  private waiting: Curve[] = [];
  private stream: Random;

  constructor(subject: SampledSubject, claim: ResolvedClaim, problem: RandomProblem, run: MeasuredRun, seed: number) {
    this.subject = subject;
    this.claim = claim;
    this.problem = problem;
    this.run = run;
    this.stream = createRandom(seed);
    this.stackable = isSlow(subject) && !subject.solve;
  }

  /**
   * Makes one more run. Give `until` only if `watch` ends the run at that step, or sooner on a number that is not
   * finite.
   */
  next(watch: Watch, until?: number): RunEnd["ending"] {
    if (this.original?.until !== until) [this.original, this.waiting] = [undefined, []];
    if (this.original && this.waiting.length === 0) this.stack(this.original);
    this.made++;
    const curve = this.waiting.shift();
    if (curve) return curve.some(({ value, t }) => watch(value, t)) ? "stopped" : "horizon";
    if (this.stackable && until !== undefined && this.made >= RUNS_BEFORE_STACKING) return this.record(watch, until);
    return this.run.start(watch, this.oracleOn(this.stream)).ending;
  }

  private oracleOn(random: Random): Oracle {
    return this.problem.oracle(random, Boolean(this.run.hyper.reshuffle));
  }

  private record(watch: Watch, until: number): RunEnd["ending"] {
    const original: Original = { requests: [], draws: [], curve: [], until };
    const code = this.run.code();
    const noting: Watch = (value, t) => {
      if (original.curve.length < LARGEST_STACK.iterates) original.curve.push({ t, value });
      return watch(value, t);
    };
    const { ending } = this.run.start(noting, this.oracleOn(recording(this.stream, original)), code);
    // A surrogate is fast as it is.
    this.stackable = code === realCode(this.subject) && ending !== "cut-off";
    if (this.stackable) this.original = original;
    return ending;
  }

  private stack({ requests, draws, curve, until }: Original): void {
    const { subject, claim, problem, run } = this;
    const room = Math.min(
      LARGEST_STACK.coordinates / problem.x0.length,
      LARGEST_STACK.draws / draws.length,
      LARGEST_STACK.iterates / curve.length,
    );
    const count = Math.min(this.made, Math.floor(room) - 1);
    const fresh = Array.from({ length: count }, () => requests.map((request) => request(this.stream)));
    const oracles = [draws, ...fresh].map((numbers) => this.oracleOn(replaying(numbers, this.stream)));
    const [again = [], ...curves] =
      count > 0 ? runStacked(realCode(subject), claim, problem, run.conditions, oracles, until) : [];
    const same = ({ t, value }: Curve[number], k: number): boolean =>
      t === again[k].t && Math.abs(value - again[k].value) <= run.allowance(value, t);
    if (again.length === curve.length && curve.every(same)) this.waiting = curves;
    else {
      this.stackable = false;
      this.original = undefined;
      // The runs that follow get the numbers that the stack took.
      this.stream = replaying(fresh.flat(), this.stream);
    }
  }
}
