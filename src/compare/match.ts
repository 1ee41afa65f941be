import { definitionOf } from "../algorithms/shared/definition.js";
import { optionsOff } from "../algorithms/shared/options.js";
import { callsAny, factorizes } from "../algorithms/shared/reading.js";
import { isRule } from "../algorithms/shared/rule.js";
import type { Convention, Subject, UpdateRule } from "../contract/subject.js";
import { Crash, tryRunning } from "../execute/blame.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { executeUnlessRefused } from "../execute/recorded.js";
import { formatNumber } from "../math/format.js";
import { InputError } from "../math/input-error.js";
import type { Vector } from "../math/vector.js";
import { TEXTBOOK_METHODS } from "../optimizers/methods/textbook.js";
import { isDriven } from "../scenarios/recipes.js";
import { describeCoordinate, planOf, type Scenario } from "../scenarios/recorded.js";
import { exercisedOptions } from "../scenarios/settings.js";
import { precisionsOf } from "../subjects/precision.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn, ownSettings } from "../subjects/settings.js";
import { methodForms } from "./method-forms.js";
import {
  changeAt,
  conditionOf,
  type Difference,
  differenceBeyondRounding,
  firstDifference,
  memoryOf,
  type Rounding,
  UNSEEN_CONDITION,
} from "./rounding.js";
import { executeVariant, legitimateForms, type Variant } from "./variants.js";

/** One run of the subject. It is made on first asking, and once. */
export interface Observation {
  scenario: Scenario;
  /** Differences that disturbed runs could not excuse. Variants that act alike here need not each try again. */
  confirmed: Set<string>;
  /** Gives the run, or nothing if the subject refused settings that it may refuse. */
  result(): { plan: RecordedPlan; trace: Trace } | undefined;
}

/** With `onCrash`, a run in which the code throws is handed to it and gives nothing, so that the others can go on. */
export function observe(subject: Subject, scenario: Scenario, onCrash?: (crash: Crash) => void): Observation {
  let known: { value: ReturnType<Observation["result"]> } | undefined;
  const run = (): ReturnType<Observation["result"]> => {
    const plan = planOf(scenario);
    try {
      const trace = executeUnlessRefused(subject, plan);
      return trace && { plan, trace };
    } catch (error) {
      if (!onCrash || !(error instanceof Crash)) throw error;
      onCrash(error);
      return undefined;
    }
  };
  return {
    scenario,
    confirmed: new Set(),
    result() {
      known ??= { value: run() };
      return known.value;
    },
  };
}

/** The forms of its reference that a subject may take. */
export function acceptedVariants(subject: ResolvedSubject, reference: ResolvedSubject): Variant[] {
  const given = Object.keys(optionsOff(exercisedOptions(subject)));
  const forms = legitimateForms(reference, subject.convention, ownSettings(subject), given);
  return isDriven(subject) ? methodForms(subject, reference, forms) : forms;
}

export interface Mismatch {
  variant: Variant;
  /** The position of the observation that shows the mismatch. */
  position: number;
  difference: Difference;
}

export interface Standard extends Pick<Rounding, "precision" | "constants"> {
  /** The reference is the user's, so its decay rates may be written into its code. */
  opaque?: boolean;
}

/** A factorisation magnifies rounding by a Gram matrix's condition number, which is up to about this on noisy gradients. In float32 so much would hide real faults, and disturbed runs are left to show it. */
const GRAM_CONDITION = 1e4;

/** Books write a method with sums such as (1 + δ)x − δx′, where δ may be √κ or the number of steps. */
const EXTRAPOLATION = 1e4;

export function roundingFor(
  { code }: Variant,
  plan: RecordedPlan,
  { precision, constants, opaque }: Standard,
): Rounding {
  const isFactored = factorizes(definitionOf(code));
  const least = isFactored && precision === "float64" ? GRAM_CONDITION : opaque || isFactored ? UNSEEN_CONDITION : 0;
  const condition = Math.max(conditionOf(plan), least);
  const extrapolation = plan.problem && precision === "float64" ? EXTRAPOLATION : 1;
  return { precision, constants, condition, extrapolation, memory: memoryOf(plan, precision) };
}

/** Five Newton–Schulz iterations in bfloat16 leave any entry out by a few hundredths of the largest. */
const PRODUCT_ROUNDINGS = 4;

/** A matrix product in float32 or less errs in each entry by a share of the largest step, however small its own. */
function mixedLevel({ code }: Variant, expected: Trace, { precision }: Standard): number {
  const definition = definitionOf(code);
  if (precision === "float64" || !isRule(definition) || !callsAny(definition.statements(), "matmul", "alongAxis"))
    return 0;
  const largest = (most: number, row: Vector, t: number): number =>
    row.reduce((size, _, i) => Math.max(size, Math.abs(changeAt(expected, t, i)) || 0), most);
  return PRODUCT_ROUNDINGS * expected.rows.reduce(largest, 0);
}

/** A built-in rule that keeps x in float32. One that reads x₀ − x, as Prodigy does, magnifies that rounding at each step. */
function inFloat32(variant: Variant): Variant {
  const { code } = variant;
  if (!code.create || !isRule(definitionOf(code))) return variant;
  const create: Subject["create"] = (...given) => {
    const rule = code.create?.(...given) as UpdateRule;
    return {
      ...rule,
      step(x, ...rest) {
        rule.step(x, ...rest);
        for (let i = 0; i < x.length; i++) x[i] = Math.fround(x[i]);
      },
    };
  };
  return { ...variant, code: { ...code, create } };
}

/** A `solve` subject may stop when it likes, but not so soon that there is nothing to compare. */
const FEWEST_ROWS = 3;

/** Where the subject first parts from a variant. "unusable" if the variant could be run on none of the scenarios. */
export function mismatchWith(
  variant: Variant,
  observations: readonly Observation[],
  standard: Standard,
): Mismatch | "unusable" | undefined {
  const run = (plan: RecordedPlan): Trace => executeVariant(variant, plan);
  let compared = false;
  for (const [position, observation] of observations.entries()) {
    const result = observation.result();
    const expected = result && tryRunning(() => run(result.plan));
    if (!result || !expected) continue;
    compared = true;
    const { plan, trace } = result;
    const rounding = { ...roundingFor(variant, plan, standard), level: mixedLevel(variant, expected, standard) };
    let difference = firstDifference(trace, expected, rounding);
    const key = JSON.stringify(difference);
    if (difference && !observation.confirmed.has(key)) {
      const rerun =
        standard.precision === "float32" ? (one: RecordedPlan) => executeVariant(inFloat32(variant), one) : run;
      const standing = differenceBeyondRounding(trace, rerun, plan, rounding, expected);
      if (standing?.step === difference.step && standing.index === difference.index) observation.confirmed.add(key);
      difference = standing;
    }
    if (!difference && plan.problem && trace.rows.length < Math.min(FEWEST_ROWS, expected.rows.length - 1)) {
      difference = { step: trace.rows.length + 1, index: -1, actual: Number.NaN, expected: Number.NaN, allowed: 0 };
    }
    if (difference) return { variant, position, difference };
  }
  return compared ? undefined : "unusable";
}

/** Says where two runs part, as in "At step 2, coordinate 0 moves by −0.19, against −0.1 for the reference (…)." */
export function describeDifference(
  subject: Subject,
  shapes: number[][],
  difference: Difference,
  other: string,
): string {
  const { step, index, actual, expected, allowed } = difference;
  if (index < 0) return `It stops before step ${step}, where ${other} goes on.`;
  // Enough digits to show where they part.
  const digits = Math.min(17, Math.max(4, 2 + Math.ceil(Math.log10(Math.abs(expected / (actual - expected)))) || 4));
  const [found, wanted] = [actual, expected].map((value) => formatNumber(value, digits));
  const margin = `rounding allows ${formatNumber(allowed, 1)}`;
  if (subject.schedule) return `At t = ${step - 1} the rate is ${found}, against ${wanted} for ${other} (${margin}).`;
  const place = `${describeCoordinate(shapes, index)} ${subject.transform ? "is" : "moves by"}`;
  return `At step ${step}, ${place} ${found}, against ${wanted} for ${other} (${margin}).`;
}

export type Comparison = { standard: Standard } & (
  | { matches: Variant[] }
  | { matches?: undefined; mismatches: Mismatch[] }
);

/** The accepted variants with the fewest notes that fit every observation, at the finest standard that any do. */
export function compare(
  subject: ResolvedSubject,
  reference: ResolvedSubject,
  observations: Observation[],
  standards: readonly Standard[] = precisionsOf(subject, reference).map((precision) => ({ precision })),
): Comparison {
  const variants = acceptedVariants(subject, reference).sort((a, b) => a.notes.length - b.notes.length);
  let mismatches: Mismatch[] = [];
  for (const standard of standards) {
    const matches: Variant[] = [];
    mismatches = [];
    for (const variant of variants) {
      if (matches.length > 0 && variant.notes.length > matches[0].notes.length) break;
      const mismatch = mismatchWith(variant, observations, { ...standard, opaque: !isBuiltIn(reference) });
      if (!mismatch) matches.push(variant);
      else if (mismatch !== "unusable") mismatches.push(mismatch);
    }
    if (matches.length > 0) return { matches, standard };
  }
  if (mismatches.length === 0) {
    executeVariant(variants[0], planOf(observations[0].scenario)); // Throws the reference's own complaint.
    throw new InputError(`${subject.name} refused every run, so it could not be compared with ${reference.name}.`);
  }
  return { mismatches, standard: standards[standards.length - 1] };
}

export function conventionsIn(matches: readonly Variant[]): Convention[] {
  return [...new Set(matches.flatMap(({ convention }) => convention ?? []))];
}

/** Line-search and simplex methods are judged one step at a time elsewhere, and no two random streams agree. */
export function hasFixedSteps(builtIn: ResolvedSubject): boolean {
  const definition = definitionOf(builtIn);
  return definition ? !definition.random : TEXTBOOK_METHODS.includes(builtIn.name);
}
