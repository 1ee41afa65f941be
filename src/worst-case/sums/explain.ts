import { optionsOff, SUPPORTS } from "../../algorithms/shared/options.js";
import { windowOf } from "../../contract/claim.js";
import type { Outcome } from "../../contract/finding.js";
import { describeHyper, type HyperSpec } from "../../contract/hyper.js";
import { formatCount, formatNumber } from "../../math/format.js";
import type { Instance } from "../../problems/parts/instance.js";
import type { SumQuestion } from "../../problems/parts/question.js";
import { RealSum } from "../../problems/parts/real-sum.js";
import { settingOf } from "../../problems/parts/setting.js";
import { isRandom, parseSum } from "../../problems/parts/sum.js";
import { printed } from "../explain.js";
import type { SumCase } from "./case.js";
import { SIZE } from "./formulate.js";
import { describeTrials } from "./probe.js";
import type { SumWorstCase } from "./worst-case.js";

/** A formula with its norms, minus signs and x₀ as they are printed. */
function typeset(text: string): string {
  return text
    .replaceAll("\\|", "|")
    .replace(/\|+([^|]+)\|+\^2/g, "‖$1‖²")
    .replaceAll(" - ", " − ")
    .replace(/\bx0\b/g, "x₀");
}

/** Words a measure, as in "‖x − T(x)‖² at step t". */
export function describeSumMeasure(question: Omit<SumQuestion, "steps">, step: string): string {
  const expected = parseSum(question.class).some(isRandom);
  const measure = expected ? `E[${typeset(question.measure)}]` : typeset(question.measure);
  const range = { before: `before ${step}`, after: `1 to ${step}`, all: `0 to ${step}` }[windowOf(question)];
  return {
    last: `${measure} at step ${step}`,
    best: `the least ${measure} of steps ${range}`,
    average: `${measure} at the mean of steps ${range}`,
    "weighted-average": `${measure} at the weighted mean of steps ${range}`,
    "average-value": `the mean ${measure} of steps ${range}`,
  }[question.iterate ?? "last"];
}

/**
 * Words a question, as in "‖x − T(x)‖² at step 6 ≤ 0.08 on nonexpansive with ‖x₀ − x*‖² ≤ 1", where "≤ 0.08" is the
 * `relation`.
 */
export function describeSum(
  question: SumQuestion,
  relation?: string,
  step = String(question.steps),
  radius?: string,
): string {
  const { start, given = [] } = question;
  const conditions = [
    ...(start ? [`${start} ≤ ${radius ?? formatNumber(settingOf(question).scope.R ** 2)}`] : []),
    ...given,
  ];
  const measure = [describeSumMeasure(question, step), relation].filter(Boolean).join(" ");
  return `${measure} on ${question.class}${conditions.length > 0 ? ` with ${conditions.map(typeset).join(" and ")}` : ""}`;
}

/** The constants and hyperparameters as numbers, such as "L = 1, learningRate = 0.5". */
export function describeSumSettings(question: SumQuestion): string {
  const { hyper, learningRateAt } = settingOf(question);
  const off: HyperSpec = { ...optionsOff(SUPPORTS), R: 1 };
  const all = Object.entries({ ...hyper, ...(learningRateAt && { learningRate: question.hyper.learningRate }) });
  const shown = all.filter(([key, value]) => off[key] !== value && key !== "kappa" && (key !== "R" || question.start));
  return describeHyper(Object.fromEntries(shown), 4);
}

export function describeInstance(question: SumQuestion, instance: Instance): string {
  return new RealSum(settingOf(question), instance).describe();
}

function isLimited({ multipliers }: SumCase): boolean {
  return SIZE in multipliers;
}

export function describeSumUpper(proved: SumCase): string {
  const limit = isLimited(proved) ? `, among runs of size up to ${formatNumber(Math.sqrt(proved.size))}` : "";
  return describeSum(proved.question, `≤ ${printed(proved.upper, 1)}`) + limit;
}

/** What proofs leave out. */
export function caveatsOf(cases: readonly SumCase[]): string[] {
  const sizes = cases.filter(isLimited).map(({ size }) => size);
  const { paths, precision } = cases[cases.length - 1].model;
  const limit =
    "The start does not bound every point and answer, such as a gradient at x*. So the proof covers runs in which their " +
    `squares add up to at most ${formatNumber(Math.min(...sizes))}. The worst case does not grow as it nears that limit.`;
  return [
    ...(paths.length > 1 ? [`The expectation is an exact sum over ${formatCount(paths.length, "path")}.`] : []),
    ...(sizes.length > 0 ? [limit] : []),
    describeTrials(precision),
  ];
}

/** A worst case on a sum as a finding. */
export function outcomeOfSum({
  status,
  question,
  upper,
  lower,
  witness,
  reason,
  settings,
  certificate,
}: SumWorstCase): Outcome {
  const proved = certificate?.sums?.[0];
  const reached =
    lower > Number.NEGATIVE_INFINITY
      ? [`The code reaches ${printed(lower, -1)} on the witness: ${describeInstance(question, witness)}.`]
      : ["No problem was found on which the run meets its conditions."];
  const context = [...reached, ...(settings ? [`Settings: ${settings}.`] : [])];
  if (status === "unbounded") {
    const details = [`The worst case is unbounded: the code ${reason}.`, ...context];
    return { verdict: "inconclusive", statement: describeSum(question, "is unbounded"), details };
  }
  if (!proved) {
    const details = [`This is a lower bound only, and nothing is certified: the code ${reason}.`, ...context];
    const verdict = status === "open" || lower === Number.NEGATIVE_INFINITY ? "inconclusive" : "holds";
    return { verdict, statement: describeSum(question, `can reach ${printed(lower, -1)}`), details };
  }
  const between = `the worst case lies from ${printed(lower, -1)} to ${printed(upper, 1)}`;
  const result =
    status === "exact"
      ? "This is the exact worst case: a real run reaches the proved bound."
      : status === "open"
        ? `The solve did not close its gap: ${between}.`
        : `This is an upper bound, since its inequalities allow more than the class does: ${between}.`;
  const details = [result, ...context, ...caveatsOf([proved])];
  return { verdict: status === "open" ? "inconclusive" : "certified", statement: describeSumUpper(proved), details };
}
