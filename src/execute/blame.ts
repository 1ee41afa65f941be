import { MissingOracle, OPTIONAL_ORACLES } from "../contract/missing-oracle.js";
import type { Point, Subject } from "../contract/subject.js";
import { InputError, messageOf } from "../math/input-error.js";

/** The subject's own code threw, as opposed to breaking the contract of its shape or bringing its program down. */
export class Crash extends InputError {
  /** When the code threw, such as "at step 3 of a run with zero gradients". */
  readonly when: string;
  readonly reason: string;

  constructor(subject: Subject, when: string, cause: unknown) {
    super(`${subject.name} threw ${when}: ${messageOf(cause)}`, { cause });
    this.when = when;
    this.reason = messageOf(cause);
  }
}

/** Which oracle the code crashed for want of, if any. JavaScript that calls an absent one gets a `TypeError`. */
export function missingOracleOf(error: unknown): string | undefined {
  const cause = error instanceof Crash && error.cause;
  if (cause instanceof MissingOracle) return cause.oracle;
  const name = /(\w+) is not a function/.exec(Object(cause).message)?.[1];
  return OPTIONAL_ORACLES.find((each) => each === name);
}

/** Turns whatever a subject threw into a message that names the subject. */
export function blameSubject(subject: Subject, error: unknown, when: string): InputError {
  if (error instanceof InputError && error.message.startsWith(subject.name)) return error;
  return new Crash(subject, when, error);
}

/** Checks that what a subject handed over is a vector of the right length. `verb` says how it did so. */
export function requirePoint(subject: Subject, x: unknown, length: number, verb: string): Point {
  const isArray = Array.isArray(x) || ArrayBuffer.isView(x);
  const point = x as Point;
  if (isArray && point.length === length && (length === 0 || typeof point[0] === "number")) return point;
  let found =
    x instanceof Promise
      ? "a promise"
      : x === undefined || x === null
        ? String(x)
        : typeof x === "object"
          ? "an object"
          : `a ${typeof x}`;
  if (isArray) found = point.length === length ? "an array of non-numbers" : `a vector of length ${point.length}`;
  throw new InputError(`${subject.name} ${verb} ${found}, where a vector of length ${length} was expected.`);
}

export function blamed<T>(subject: Subject, when: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw blameSubject(subject, error, when);
  }
}

/**
 * Runs the code, and gives undefined if it throws. A child process that has died is reported by the next run that must
 * succeed.
 */
export function tryRunning<T>(run: () => T): T | undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
