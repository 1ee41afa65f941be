import { mismatchWith, observe } from "../compare/match.js";
import { conventionsOf, type Variant } from "../compare/variants.js";
import type { Precision } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { planOf, type Scenario } from "../scenarios/recorded.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { commonBugsOf } from "./common-bugs.js";
import { recognitions } from "./recognise.js";
import type { Recognition } from "./recognise-rule.js";

/** A recognition in which `fixed` holds only the values that stay the same when the given settings change. */
export interface Reading extends Recognition {
  /** The keys whose values are neither as given nor constant. */
  varying: string[];
}

const COUNTS = ["steps", "warmupSteps", "patience", "periodFactor"];
/** The rate and L grow and the rest shrink, which keeps a decay rate below 1 and a floor below its peak. */
const GROWTH = 1.25;
const SHRINKAGE = 0.9;

function withOtherSettings({ hyper, problem, ...scenario }: Scenario): Scenario {
  const vary = (key: string, value: number): number => {
    if (key === "learningRate") return value * GROWTH;
    return Number.isInteger(value) && value > (COUNTS.includes(key) ? 0 : 1) ? value + 1 : value * SHRINKAGE;
  };
  const entries = Object.entries(hyper).map(([key, value]) => [
    key,
    typeof value === "number" ? vary(key, value) : value,
  ]);
  const known = problem && { ...problem, known: { ...problem.known, L: problem.known.L * GROWTH ** 2 } };
  return { ...scenario, hyper: Object.fromEntries(entries), problem: known };
}

/**
 * One run cannot tell a constant from a value that the code derives, such as η(1 − β) in damped momentum.
 * A second run, with every setting changed, can.
 */
export function readConstants(subject: ResolvedSubject, found: Recognition, precision: Precision): Reading {
  const { builtIn, variant, values, fixed, probe } = found;
  const other = withOtherSettings(probe);
  const [first, second] = [probe, other].map((scenario) => observe(subject, scenario));
  const fits = (guess: Variant, runs = [second]): boolean =>
    tryRunning(() => !mismatchWith(guess, runs, { precision, opaque: true })) ?? false;
  const numbers = Object.keys(values).filter((key) => typeof values[key] === "number");
  /** The options, with every number but these read from `hyper`. */
  const keeping = (keys: string[]): Variant["options"] =>
    Object.fromEntries(
      Object.entries(variant.options ?? {}).filter(([key]) => keys.includes(key) || !numbers.includes(key)),
    );
  /** A method's rate counts as a constant if it is a constant over L. */
  const staysIn = (guess: Variant, key: string): boolean =>
    [values[key], ...(probe.problem && key === "learningRate" ? [values[key] / GROWTH ** 2] : [])].some((value) =>
      fits({ ...guess, options: { ...guess.options, [key]: value } }),
    );

  if (fits({ ...variant, options: keeping(fixed) })) return { ...found, varying: [] };
  const again = tryRunning(() => recognitions(subject, [builtIn], other, precision).next().value);
  const notGiven = numbers.filter((key) => fixed.includes(key) || again?.fixed.includes(key));
  const constants = notGiven.filter((key) => again && staysIn(again.variant, key));
  const varying = notGiven.filter((key) => !constants.includes(key));
  if (varying.length === 0) return { ...found, fixed: constants, varying };

  const options = keeping(constants);
  const bug = conventionsOf(builtIn.subject)
    .flatMap((form) => commonBugsOf(subject, { ...form, options, notes: variant.notes }, planOf(probe).hyper))
    .find((guess) => fits(guess, [first, second]));
  if (!bug) return { ...found, fixed: constants, varying };
  const toggled = Object.entries(bug.options ?? {}).filter(([key, value]) => value !== options?.[key]);
  // A key that stood in for the bug, such as a warm-up's floor, may not be read at all.
  const isRead = (key: string): boolean => !fits({ ...bug, options: { ...bug.options, [key]: probe.hyper[key] } });
  const used = [
    ...Object.entries(values).filter(([key]) => !varying.includes(key)),
    ...varying.filter((key) => key in probe.hyper && isRead(key)).map((key) => [key, probe.hyper[key]]),
    ...toggled,
  ];
  return {
    ...found,
    variant: bug,
    values: Object.fromEntries(used) as Reading["values"],
    fixed: constants,
    varying: [],
  };
}
