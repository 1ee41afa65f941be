import type { BuiltIn } from "../algorithms/shared/definition.js";
import { acceptedVariants, type Mismatch, mismatchWith, type Observation, type Standard } from "../compare/match.js";
import { changeAt } from "../compare/rounding.js";
import {
  conventionsOf,
  describeVariants,
  executeVariant,
  LIBRARIES,
  legitimateForms,
  type Variant,
} from "../compare/variants.js";
import type { Precision } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { lengthOf } from "../execute/shapes.js";
import { formatNumber, formatVector } from "../math/format.js";
import { TEXTBOOK_METHODS } from "../optimizers/methods/textbook.js";
import { type Recipe, scenarioFor } from "../scenarios/recipes.js";
import { describeValues, type Scenario } from "../scenarios/recorded.js";
import { allFloat32 } from "../subjects/precision.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn, ownSettings } from "../subjects/settings.js";
import { commonBugsOf } from "./common-bugs.js";
import { explainByEdit, linesBothWays } from "./edited.js";
import { recognitions, relativesOf } from "./recognise.js";

/** Explanations are tried on the runs that hold no more values than this. */
const SMALL_RUN = 4000;
/** Edits are tried on a run of up to this many values, which takes in the long runs on one tensor. */
const EDITABLE_RUN = 100_000;

/** Where each step is the expected one times a number that depends on t alone, the fault is in a scalar. */
function commonFactors(actual: Trace, expected: Trace): number[] | undefined {
  const factors: number[] = [];
  for (let t = 0; t < Math.min(6, actual.rows.length, expected.rows.length); t++) {
    const steps = Array.from(expected.rows[t], (_, i) => changeAt(expected, t, i));
    const largest = steps.reduce((most, step) => Math.max(most, Math.abs(step)), 0);
    const ratios = steps.flatMap((step, i) => (Math.abs(step) > 0.3 * largest ? changeAt(actual, t, i) / step : []));
    const typical = ratios.sort((a, b) => a - b)[ratios.length >> 1];
    // ε bends the ratio a little where a gradient is small.
    if (ratios.length < 2 || !ratios.every((ratio) => Math.abs(ratio - typical) <= 0.02 * Math.abs(typical))) break;
    factors.push(typical);
  }
  return factors.length >= 3 && factors.some((factor) => Math.abs(factor - 1) > 0.05) ? factors : undefined;
}

/** Fits the built-ins to a plain run with the failing settings, in case the code uses values of its own. */
function byOtherValues(
  subject: ResolvedSubject,
  reference: ResolvedSubject,
  { seed, steps, hyper, problem, mayRefuse }: Scenario,
  precision: Precision,
  reproduces: (variant: Variant) => boolean,
): string[] | undefined {
  const recipe: Recipe = subject.transform
    ? { label: "a probe", gradients: "swinging" }
    : { label: "a probe", tensors: "one" };
  const probe = { ...scenarioFor(subject, recipe, seed), hyper, problem, ...(subject.schedule && { steps }) };
  const isOwn = ({ subject: { name } }: BuiltIn): number => Number(name === reference.name);
  const textbook = TEXTBOOK_METHODS.includes(reference.name);
  const relatives = relativesOf(subject)
    .filter(({ definition }) => !textbook || definition.invariances?.includes("rotation"))
    // At a degenerate setting, different algorithms coincide.
    .filter((relative) => !mayRefuse || isOwn(relative))
    .sort((a, b) => isOwn(b) - isOwn(a));
  const { value: found } = recognitions(subject, relatives, probe, precision).next();
  if (!found || (found.fixed.length === 0 && isOwn(found.builtIn))) return undefined;
  // The fit is to another run, and a value that it found must explain the one that failed as well.
  const values = Object.fromEntries(found.fixed.map((key) => [key, found.values[key]]));
  if (!reproduces({ ...found.variant, options: { ...found.variant.options, ...values } })) return undefined;
  const what = describeVariants(found.builtIn.subject, [{ ...found.variant, convention: undefined }]);
  if (found.fixed.length === 0) return [`This is ${what}, and not ${reference.name}.`];
  const { learningRate } = found.values;
  const ratio = learningRate / Number(hyper.learningRate);
  // Enough digits to tell the multiple from 1.
  const digits = Math.min(9, Math.max(3, 1 - Math.floor(Math.log10(Math.abs(ratio - 1)))) || 3);
  const multiple = textbook
    ? `${formatNumber(learningRate * (problem?.known.L ?? 1), 3)}/L`
    : `${formatNumber(ratio, digits)} times the given rate`;
  const described = found.fixed.map((key) => {
    const value = describeValues({ [key]: found.values[key] });
    return key === "learningRate" && (problem || !textbook) ? `${value} (${multiple})` : value;
  });
  const sentence = `It behaves as ${what}, but with ${described.join(", ")}.`;
  if (found.variant.notes.length > 0 || !isOwn(found.builtIn)) return [sentence];
  return [sentence, "If a value is written into the code on purpose, pin it in the subject's hyper."];
}

/** The nearest explanation of a mismatch, as sentences. An explanation is given only if it reproduces the runs. */
export function diagnose(
  subject: ResolvedSubject,
  reference: ResolvedSubject,
  observations: readonly Observation[],
  { variant, position, difference }: Mismatch,
  { precision, constants }: Standard,
): string[] {
  const failed = observations[position];
  const { plan, trace } = failed.result() as { plan: RecordedPlan; trace: Trace };
  const small = observations.filter(({ scenario }) => scenario.steps * lengthOf(scenario.shapes) <= SMALL_RUN);
  // A later run in which the code throws is another fault, and says nothing about this one.
  const evidence = [failed, ...small.filter((other) => other !== failed && tryRunning(other.result))];
  const standard = { precision, constants, opaque: !isBuiltIn(reference) };
  // A guess with no output would agree with any output.
  const covers = (guess: Variant): boolean =>
    difference.index < plan.x0.length || executeVariant(guess, plan).rows[0].length > difference.index;
  const fitting = (variants: Variant[], runs = evidence): Variant[] =>
    variants.filter((guess) => tryRunning(() => covers(guess) && !mismatchWith(guess, runs, standard)));
  const context: string[] = [];
  if (position > 0) context.push(`It agrees in the simpler runs, and first parts with ${failed.scenario.label}.`);
  else if (trace.start && difference.step > 1)
    context.push("The first step is right, so look at the state that it keeps.");
  if (difference.index < 0) return context;
  const accepted = [variant, ...acceptedVariants(subject, reference).filter(({ code }) => code === variant.code)];
  const isEditable = plan.steps * plan.x0.length <= EDITABLE_RUN;
  // Float32's allowance would let a wrong edit fit code that works in float64.
  const isDouble = !subject.precision && !reference.precision && !allFloat32(trace.rows);
  const strict: Standard = { precision: isDouble ? "float64" : precision, opaque: true };
  const byEdit = () => (isEditable ? explainByEdit(accepted, evidence, difference, strict) : undefined);
  if (!small.includes(failed) || !Number.isFinite(difference.actual)) return byEdit() ?? context;
  if (trace.start && trace.rows.every((row) => row.every((value, i) => value === plan.x0[i])))
    return ["It never moves."];
  if (subject.method && difference.step === 1 && trace.rows[0].every((value, i) => value === plan.x0[i]))
    return ["It yields the start, x₀, first. The first yield must be x₁: take the step, and then yield."];

  if (
    subject.precision === "float64" &&
    precision === "float64" &&
    tryRunning(() => !mismatchWith(variant, evidence, { ...standard, precision: "float32" }))
  ) {
    return ["It agrees to float32 rounding, but you declared float64."];
  }

  if (subject.convention && isBuiltIn(reference) && variant.convention) {
    const plain = fitting(conventionsOf(reference));
    const others = plain.length > 0 ? plain : fitting(legitimateForms(reference, undefined, ownSettings(subject)));
    const declared = LIBRARIES[subject.convention];
    if (others.length > 0) return [`This is ${describeVariants(reference, others)}, but you declared ${declared}.`];
  }

  if (isBuiltIn(reference)) {
    for (const { subject: relative } of relativesOf(subject).filter((other) => other.subject.name !== reference.name)) {
      // What a built-in is not told it takes from its defaults, as code with those written into it does.
      const matches = subject.solve ? [] : fitting(conventionsOf(relative), evidence.slice(0, 5));
      if (matches.length > 0) return [`This is ${describeVariants(relative, matches)}, and not ${reference.name}.`];
    }
  }

  const forms = variant.convention ? [variant, ...conventionsOf(reference, subject.convention)] : [variant];
  const soFar = evidence.filter((observation) => observations.indexOf(observation) <= position);
  const bugs = forms
    .flatMap((form) => commonBugsOf(subject, form, plan.hyper).map((bug) => ({ form, bug })))
    .filter(({ bug }) => fitting([bug], soFar).length > 0);
  const what = (bug: Variant): string => describeVariants(reference, [{ ...bug, convention: undefined }]);
  const throughout = bugs.find(({ bug }) => fitting([bug]).length > 0);
  if (throughout) {
    const { form, bug } = throughout;
    return [`This is ${what(bug)}.`, ...linesBothWays(form, bug, plan, difference.index)];
  }
  const edited = byEdit();
  if (edited) return edited;
  if (bugs.length > 0) return [`In this run it is ${what(bugs[0].bug)}. A later run differs in another way too.`];

  // A fitted value is good to about float32's rounding.
  const fitted: Standard = { precision: precision === "float64" ? "float32" : precision, opaque: true };
  const reproduces = (guess: Variant): boolean => !mismatchWith(guess, [failed], fitted);
  const refitted =
    isBuiltIn(reference) && tryRunning(() => byOtherValues(subject, reference, failed.scenario, precision, reproduces));
  if (refitted) return refitted;

  const factors = trace.start && commonFactors(trace, executeVariant(variant, plan));
  if (!factors) return context;
  const suspects = "so the fault is in a factor that all coordinates share, such as the rate or a bias correction";
  return [`Its first steps are the expected ones times ${formatVector(factors)}, ${suspects}.`, ...context];
}
