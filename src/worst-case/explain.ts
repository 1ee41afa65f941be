import type { Outcome } from "../contract/finding.js";
import { UNIT_ROUNDOFF } from "../contract/subject.js";
import { formatCount, formatNumber } from "../math/format.js";
import type { ProvedCase } from "./certificate.js";
import type { Coverage } from "./identify.js";
import type { Verified } from "./long/verify.js";
import { describeQuestion, isSplit } from "./question.js";
import type { Recurrence } from "./recurrence.js";
import { describeSettings } from "./run.js";
import { describeWitness } from "./witness.js";
import type { WorstCase } from "./worst-case.js";

function listed(items: readonly (string | number)[]): string {
  const distinct = [...new Set(items)];
  return distinct.length < 2 ? distinct.join("") : `${distinct.slice(0, -1).join(", ")} and ${distinct.at(-1)}`;
}

export function describeCoverage(cases: readonly { coverage: Coverage }[]): string {
  const { dimensions, sizes, precision } = cases[0].coverage;
  const longest = Math.max(...cases.flatMap(({ coverage }) => coverage.horizons));
  return (
    `That the code follows its coefficients is tested, not proved: up to ${longest} steps, in dimensions ` +
    `${listed(dimensions)}, at sizes from ${sizes.map((size) => formatNumber(size)).join(" to ")}, in ${precision}.`
  );
}

export function describeVerified({ length }: readonly unknown[]): string {
  return `Verified ${formatCount(length, "proof")} in exact arithmetic.`;
}

/** Says whether a replay tested the code that a certificate was made for. */
export function describeCodeTest(name: string, subject?: { name: string }): string {
  if (subject) return `${subject.name} has the coefficients that it covers.`;
  return `It covers the coefficients that were read off ${name}. What it says of the code is not checked unless you name the code.`;
}

/**
 * The verdict that verified proofs earn, with its caveats. It is `certified` only if the code also rescales with L, G
 * and R.
 */
export function standingOf(cases: readonly { coverage: Coverage }[]): {
  verdict: "certified" | "holds";
  caveats: string[];
} {
  const tested = describeCoverage(cases);
  if (cases.every(({ coverage }) => coverage.rescales)) return { verdict: "certified", caveats: [tested] };
  const narrow = "Its steps do not rescale with L, G and R, so the bound is for these constants alone.";
  return { verdict: "holds", caveats: [tested, narrow] };
}

/** Names the only horizons, κ and hyperparameters that a claim's certificate covers. */
export function describeCases(cases: readonly ProvedCase[]): string {
  const longest = Math.max(...cases.map(({ question }) => question.steps));
  const settings = cases
    .filter(({ question }) => question.steps === longest)
    .map((proved) => {
      const { mu } = proved.question;
      return [mu > 0 && `κ = ${formatNumber(1 / mu)}`, describeSettings(proved, proved.question)]
        .filter(Boolean)
        .join(", ");
    });
  const horizons = listed(cases.map(({ question }) => question.steps));
  const shown = settings.some(Boolean) ? `, with ${settings.join("; or ")} (as at L = G = R = 1, T = ${longest})` : "";
  return `Proved for every function of the class, at the end of runs of ${horizons} steps${shown}.`;
}

const SHOWN_STEPS = 8;

function describeSequence(symbol: string, values: number[]): string {
  const texts = values.map((value) => (Number.isNaN(value) ? "·" : formatNumber(value)));
  const distinct = new Set(texts.filter((text) => text !== "·"));
  if (distinct.size < 2) return `${symbol} = ${[...distinct][0] ?? 0} at every step`;
  const shown = texts.length > SHOWN_STEPS + 2 ? [...texts.slice(0, SHOWN_STEPS), "…", texts.at(-1)] : texts;
  return `${symbol} = ${shown.join(", ")}`;
}

function describeMethod(method: Recurrence | undefined, split: boolean): string[] {
  if (!method) return ["The code has fixed steps, in no form that has a name."];
  return [
    `The code is ${method.name}${split ? ", with a prox or projection" : ""}: ${method.rule}.`,
    ...Object.entries(method.coefficients).map(([symbol, values]) => `  ${describeSequence(symbol, values)}`),
  ];
}

/** Shown digits are rounded outwards, so that a printed bound is still a bound. */
export function printed(value: number, direction: 1 | -1, digits = 10): string {
  const nearest = Number(value.toPrecision(digits));
  const unit = 10 ** (Math.floor(Math.log10(Math.abs(nearest))) - digits + 1);
  return formatNumber(direction * (nearest - value) < 0 ? nearest + direction * unit : nearest, digits);
}

export function describeUpper({ question, upper }: Pick<ProvedCase, "question" | "upper">): string {
  return describeQuestion(question, `≤ ${printed(upper, 1)}`);
}

/** What one potential proves for every step, such as "‖x_t − x*‖² ≤ 3·0.9^t on …". */
export function describeFactor({ proof: { question, argument }, constant = Number.NaN }: Verified): string {
  const factor = argument.kind === "stationary" ? argument.factor : Number.NaN;
  return describeQuestion(question, `≤ ${printed(constant, 1, 4)}·${printed(factor, 1)}^t`, "t");
}

/** A worst case as a finding. */
export function outcomeOf(worst: WorstCase): Outcome {
  const { status, question, upper, lower, witness, reason, method, settings } = worst;
  const proved = worst.certificate?.cases[0];
  const reached = `The code reaches ${printed(lower, -1)} on the witness: ${describeWitness(question, witness)}.`;
  const hyper = settings ? [`Settings: ${settings}.`] : [];
  if (status === "unbounded") {
    const details = [`The worst case is unbounded: the code ${reason}.`, reached, ...hyper];
    return { verdict: "inconclusive", statement: describeQuestion(question, "is unbounded"), details };
  }
  if (!proved) {
    const verdict = status === "open" ? "inconclusive" : "holds";
    const details = [`This is a lower bound only, and nothing is certified: the code ${reason}.`, reached, ...hyper];
    return { verdict, statement: describeQuestion(question, `can reach ${printed(lower, -1)}`), details };
  }
  const digits = Math.floor(-Math.log10(Math.max(1 - lower / upper, 10 * UNIT_ROUNDOFF[proved.coverage.precision])));
  const { verdict, caveats } = standingOf([proved]);
  const details = [
    status === "exact"
      ? `This is the exact worst case: the proved bound and a real run agree to ${digits} digits.`
      : `The solve did not close its gap: the worst case lies from ${printed(lower, -1)} to ${printed(upper, 1)}.`,
    reached,
    ...describeMethod(method, isSplit(question)),
    ...hyper,
    ...caveats,
  ];
  return { verdict: status === "open" ? "inconclusive" : verdict, statement: describeUpper(proved), details };
}
