import type { HyperSpec, HyperValue } from "../contract/hyper.js";
import type { Convention, Subject } from "../contract/subject.js";
import { InputError, suggest } from "../math/input-error.js";

export type Settings = Record<string, HyperValue>;

/** An algorithm with options. A convention is a named set of them. */
export interface Definition<S = Settings> {
  name: string;
  /** Its name in a sentence, such as "AdamW". */
  title: string;
  description: string;
  /** The ranges that checks draw from. */
  hyper: HyperSpec;
  supports?: readonly string[];
  invariances?: readonly string[];
  /** Every key that the algorithm reads. NaN stands for a number with no default. */
  defaults: S;
  /** The first is used when `hyper.convention` is absent. */
  conventions: Partial<Record<Convention, Partial<S>>>;
  /** The values of each option that is a word. */
  choices?: Readonly<Record<string, readonly string[]>>;
}

/** A built-in, with the definition that conformance checks read its conventions from. */
export interface BuiltIn {
  definition: Definition;
  subject: Subject;
}

export function builtIn<S extends Settings>(definition: Definition<S>, shape: Partial<Subject>): BuiltIn {
  const { name, description, hyper, supports, invariances } = definition;
  return { definition, subject: { name, description, hyper, supports, invariances, ...shape } };
}

type Range = readonly [wanted: string, contains: (value: number) => boolean];

const NON_NEGATIVE: Range = ["a finite number, 0 or more", (value) => value >= 0 && value < Infinity];
const POSITIVE: Range = ["a finite number above 0", (value) => value > 0 && value < Infinity];
const BELOW_ONE: Range = ["at least 0 and below 1", (value) => value >= 0 && value < 1];
const SHARE: Range = ["from 0 to 1", (value) => value >= 0 && value <= 1];
const COUNT: Range = ["a whole number, 0 or more", (value) => Number.isInteger(value) && value >= 0];
const LENGTH: Range = ["a whole number, 1 or more", (value) => Number.isInteger(value) && value >= 1];

/** Any other number must be finite and not negative. */
const RANGES: Record<string, Range> = {
  momentum: BELOW_ONE,
  rho: BELOW_ONE,
  beta1: BELOW_ONE,
  beta2: BELOW_ONE,
  dampening: SHARE,
  factor: SHARE,
  warmupShare: SHARE,
  cycleDecay: SHARE,
  stepDecay: SHARE,
  steps: LENGTH,
  periodFactor: LENGTH,
  warmupSteps: COUNT,
  downSteps: COUNT,
  patience: COUNT,
  cooldown: COUNT,
  startDivisor: POSITIVE,
  endDivisor: POSITIVE,
};

/** The convention's options, overridden by those that `hyper` sets. Keys that the algorithm does not read are ignored. */
export function settingsOf<S extends Settings>(definition: Definition<S>, hyper: Partial<Settings>): S {
  const { name, defaults, conventions, choices } = definition;
  const known = Object.keys(conventions);
  const convention = String(hyper.convention ?? known[0]);
  if (!known.includes(convention)) {
    throw new InputError(`${name} has no convention "${convention}". ${suggest(convention, known)}`);
  }
  // Fields that begin as null hold their numbers boxed, so V8 does not allocate a box each time a step reads one.
  const blank = Object.fromEntries(Object.keys(defaults).map((key) => [key, null]));
  const settings: Settings = Object.assign(blank, defaults, conventions[convention as Convention]);
  for (const key in defaults) {
    const value = hyper[key];
    if (value === undefined) continue;
    const wanted = unmetRequirement(key, value, defaults[key], choices?.[key]);
    if (wanted) {
      const shown = typeof value === "string" ? `"${value}"` : value;
      throw new InputError(`${name}: ${key} must be ${wanted}, but is ${shown}.`);
    }
    settings[key] = value;
  }
  return settings as S;
}

function unmetRequirement(key: string, value: HyperValue, usual: HyperValue, words: readonly string[] = []): string {
  if (typeof usual === "boolean") return typeof value === "boolean" ? "" : "true or false";
  if (typeof usual === "string") return words.includes(value as string) ? "" : `one of ${words.join(", ")}`;
  const [wanted, contains] = RANGES[key] ?? NON_NEGATIVE;
  return typeof value === "number" && contains(value) ? "" : wanted;
}
