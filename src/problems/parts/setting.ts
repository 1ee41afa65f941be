import { type KnownOfSum, SYMBOLS } from "../../contract/classes.js";
import { type ResolvedHyper, resolveHyper } from "../../contract/hyper.js";
import { formatNumber } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { InputError } from "../../math/input-error.js";
import { KERNEL } from "./classes/relatively-smooth.js";
import type { Constants, PartClass } from "./part-class.js";
import type { SumQuestion } from "./question.js";
import { STARTS } from "./question.js";
import { ERRORS, type Part, parseSum } from "./sum.js";

/** One member of a class in a problem: a part, a term of a finite sum, or a component of a relatively smooth part. */
export interface Term {
  name: string;
  /** The index of its part. */
  part: number;
  /** The term's weight in the objective. */
  weight: number;
  /** The term's weight in each thing that has a name: in itself, in its part and perhaps in a kernel. */
  shares: Readonly<Record<string, number>>;
  /**
   * The term's tilt is `part` times the tilt that its part adds to the objective, plus `free` times a tilt that no
   * other part balances.
   */
  tilt: { part: number; free: number };
  class: PartClass;
  constants: Constants;
}

/** A question with a number for each of its symbols. */
export interface Setting extends ResolvedHyper {
  question: SumQuestion;
  parts: readonly Part[];
  terms: Term[];
  /** The constants, the hyperparameters and the horizon T. */
  scope: Readonly<Record<string, unknown>> & { R: number };
  known: Partial<KnownOfSum>;
  /** The size of the parts' answers over that of their points, such as L. */
  unit: number;
}

const MAX_TERMS = 16;

function constantsAt(part: Part, scope: Setting["scope"]): Constants {
  const constants = Object.fromEntries(
    Object.entries(part.constants).map(([key, text]) => [key, parseFormula(text).evaluate(scope)]),
  );
  const mayBeZero = (key: string): boolean => key === "sigma" || key === "mu" || key in ERRORS;
  const wrong = Object.entries(constants).find(
    ([key, value]) => !(Number.isFinite(value) && (value > 0 || (value === 0 && mayBeZero(key)))),
  );
  const { n = 1, blocks = 1, proxError = 0 } = constants;
  const fault =
    (wrong && `${wrong[0]} is ${formatNumber(wrong[1])}, and must be positive`) ??
    (Number.isInteger(n) && n <= MAX_TERMS ? undefined : `n must be a whole number of at most ${MAX_TERMS}`) ??
    (Number.isInteger(blocks) && blocks <= MAX_TERMS
      ? undefined
      : `blocks must be a whole number of at most ${MAX_TERMS}`) ??
    (proxError <= 1 ? undefined : "proxError must be at most 1") ??
    part.class.fault?.(constants);
  if (fault) throw new InputError(`In the part ${part.name}: ${part.className}, ${fault}.`);
  return constants;
}

function termsOf(part: Part, index: number, constants: Constants): Term[] {
  const { name, sign, components } = part;
  const { n = 1, L } = constants;
  if (components) {
    return components.map((component) => ({
      name: name + component.suffix,
      part: index,
      weight: component.in.part,
      shares: { [name + component.suffix]: 1, [name]: component.in.part, [KERNEL]: component.in.kernel / L },
      tilt: { part: component.of.part, free: component.of.kernel },
      class: component.class,
      constants,
    }));
  }
  const tilt = { part: sign, free: Number(sign === 0 || part.class.isDisplaced === true) };
  return Array.from({ length: n }, (_, i) => {
    const own = part.isFiniteSum ? `${name}_${i}` : name;
    const shares = { [name]: 1 / n, [own]: 1 };
    return { name: own, part: index, weight: sign / n, shares, tilt, class: part.class, constants };
  });
}

/** Some of the terms, each with its weight. */
export type Share = readonly (readonly [term: number, weight: number])[];

/** The terms that a name stands for. F is the objective. */
export function shareOf({ terms }: Pick<Setting, "terms">, name: string): Share {
  const weightIn = ({ weight, shares }: Term): number =>
    name === "F" ? weight : Object.hasOwn(shares, name) ? shares[name] : 0;
  return terms.map((term, index) => [index, weightIn(term)] as const).filter(([, weight]) => weight !== 0);
}

/** The names of the parts, of their terms and of a kernel. */
export function namesIn({ terms }: Pick<Setting, "terms">): string[] {
  return [...new Set(terms.flatMap(({ shares }) => Object.keys(shares)))];
}

/** The number of outcomes of one random choice, which is of a term or of a block of coordinates. */
export function outcomesIn({ terms }: Setting): number | undefined {
  return terms.flatMap(({ constants: { n, blocks } }) => n ?? blocks ?? []).at(0);
}

export function settingOf(question: SumQuestion): Setting {
  const { steps, positions, start } = question;
  const parts = parseSum(question.class);
  const resolved = resolveHyper(question.hyper, { T: steps }, (key) => positions[key] ?? 0.5);
  const scope = { R: 1, ...resolved.hyper, T: steps };
  if (!(scope.R > 0 && Number.isFinite(scope.R))) throw new InputError("R must be positive.");
  const terms = parts.flatMap((part, index) => termsOf(part, index, constantsAt(part, scope)));
  const granted = [
    "T",
    ...(start === STARTS.distance ? ["R"] : []),
    ...parts.flatMap(({ constants }) => Object.keys(constants)),
  ];
  const known = Object.entries(SYMBOLS).filter(([, symbol]) => granted.includes(symbol));
  const units = terms.flatMap(
    ({ constants: { L, L0, G, beta } }) => L ?? L0 ?? (G ? G / scope.R : beta ? 1 / beta : []),
  );
  return {
    ...resolved,
    question,
    parts,
    terms,
    scope,
    known: Object.fromEntries(known.map(([key, symbol]) => [key, scope[symbol as "R"]])),
    unit: units[0] ?? 1,
  };
}

/** The powers of the unit and of a length in which each constant is measured. */
const DIMENSIONS: Record<string, readonly [unit: number, length: number]> = {
  L: [1, 0],
  mu: [1, 0],
  beta: [-1, 0],
  G: [1, 1],
  sigma: [1, 1],
  absoluteError: [1, 1],
  subgradientError: [1, 2],
  D: [0, 1],
};

/** A term's constants when points are measured in `length`, and answers in `unit` times that. */
export function inUnits({ constants }: Term, unit: number, length: number): Constants {
  const scaled = ([key, value]: [string, number]): [string, number] => {
    const [a, b] = DIMENSIONS[key.replace(/\d+$/, "")] ?? [0, 0];
    return [key, value / (unit ** a * length ** b)];
  };
  return Object.fromEntries(Object.entries(constants).map(scaled));
}
