import { type KnownOfSum, SYMBOLS } from "../../contract/classes.js";
import { type ResolvedHyper, resolveHyper } from "../../contract/hyper.js";
import { formatNumber } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { InputError } from "../../math/input-error.js";
import type { Constants, PartClass } from "./part-class.js";
import type { SumQuestion } from "./question.js";
import { ERRORS, type Part, parseSum } from "./sum.js";

/** One member of a class in a problem: a part, or one of the n terms of a part that is a finite sum. */
export interface Term {
  name: string;
  /** The index of its part. */
  part: number;
  /** Its share of that part. */
  weight: number;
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
  const { n = 1, proxError = 0 } = constants;
  const fault =
    (wrong && `${wrong[0]} is ${formatNumber(wrong[1])}, and must be positive`) ??
    (Number.isInteger(n) && n <= MAX_TERMS ? undefined : `n must be a whole number of at most ${MAX_TERMS}`) ??
    (proxError <= 1 ? undefined : "proxError must be at most 1") ??
    part.class.fault?.(constants);
  if (fault) throw new InputError(`In the part ${part.name}: ${part.className}, ${fault}.`);
  return constants;
}

export function settingOf(question: SumQuestion): Setting {
  const { steps, positions, start } = question;
  const parts = parseSum(question.class);
  const resolved = resolveHyper(question.hyper, { T: steps }, (key) => positions[key] ?? 0.5);
  const scope = { R: 1, ...resolved.hyper, T: steps };
  if (!(scope.R > 0 && Number.isFinite(scope.R))) throw new InputError("R must be positive.");
  const terms = parts.flatMap((part, index) => {
    const constants = constantsAt(part, scope);
    const { n = 1 } = constants;
    const nameOf = (i: number): string => (part.isFiniteSum ? `${part.name}_${i}` : part.name);
    return Array.from({ length: n }, (_, i) => ({
      name: nameOf(i),
      part: index,
      weight: 1 / n,
      class: part.class,
      constants,
    }));
  });
  const granted = [
    "T",
    ...(start === "|x0 - x*|^2" ? ["R"] : []),
    ...parts.flatMap(({ constants }) => Object.keys(constants)),
  ];
  const known = Object.entries(SYMBOLS).filter(([, symbol]) => granted.includes(symbol));
  const units = terms.flatMap(({ constants: { L, G, beta } }) => L ?? (G ? G / scope.R : beta ? 1 / beta : []));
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
  D: [0, 1],
};

/** A term's constants when points are measured in `length`, and answers in `unit` times that. */
export function inUnits({ constants }: Term, unit: number, length: number): Constants {
  const scaled = ([key, value]: [string, number]): [string, number] => {
    const [a, b] = DIMENSIONS[key] ?? [0, 0];
    return [key, value / (unit ** a * length ** b)];
  };
  return Object.fromEntries(Object.entries(constants).map(scaled));
}
