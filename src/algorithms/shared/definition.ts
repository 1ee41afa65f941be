import type { Hyper, HyperSpec, HyperValue } from "../../contract/hyper.js";
import type { Convention, Subject } from "../../contract/subject.js";
import { InputError, suggest } from "../../math/input-error.js";
import type { Vector } from "../../math/vector.js";
import { NON_NEGATIVE, RANGES, type Range } from "./ranges.js";

export type Settings = Record<string, HyperValue>;

/** In a subject's `hyper`, a word must be in a list, or it would be read as a formula. */
export function asSpec(settings: Settings = {}): HyperSpec {
  const entries = Object.entries(settings);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, typeof value === "string" ? { oneOf: [value] } : value]),
  );
}

/** A setting on which code may differ from the definition. */
export interface Toggle {
  key: string;
  /** Each value that it may be turned to, with the words that then follow the algorithm's name. */
  to: readonly (readonly [value: HyperValue, note: string])[];
  /** The conventions that are used both ways, even by code that declares them. */
  within?: readonly Convention[] | "any";
  /** If present, only these conventions have a form with this setting changed. */
  only?: readonly Convention[];
  /** The setting makes a difference only in code that is given this key. */
  needs?: string;
}

export function flag(
  key: string,
  notes: { on?: string; off?: string },
  scope: Omit<Toggle, "key" | "to"> = {},
): Toggle {
  const to = [...(notes.on ? [[true, notes.on] as const] : []), ...(notes.off ? [[false, notes.off] as const] : [])];
  return { key, to, ...scope };
}

/** An algorithm with options. A convention is a named set of them. */
export interface Definition<S = Settings> {
  name: string;
  /** The algorithm's name in a sentence, such as "AdamW". */
  title: string;
  description: string;
  /** The ranges that checks draw from. */
  hyper: HyperSpec;
  supports?: readonly string[];
  invariances?: readonly string[];
  /** Every key that the algorithm reads. NaN stands for a number with no default. */
  defaults: S;
  /** The first convention is used when `hyper.convention` is absent. A user's equations have none. */
  conventions: Partial<Record<Convention, Partial<S>>>;
  /** The values of each option that is a word. */
  choices?: Readonly<Record<string, readonly string[]>>;
  /** The legal values of numbers, where they are not those of `RANGES`. */
  limits?: Readonly<Record<string, Range>>;
  /** Choices on which implementations differ on purpose. Code that declares no convention may make each either way. */
  openChoices?: readonly Toggle[];
  /** Settings that no convention has, but that code often has by mistake. */
  commonBugs?: readonly Toggle[];
  /** For a schedule or a transform: the settings that might have given these results, for `identify` to try. */
  guesses?(observed: Observed): Guesses[];
  /** What must be true of its results, whatever its settings. */
  postcondition?: "never-rises" | "norm-clipped" | "entries-clipped" | "perturbed";
  /** The algorithm draws random numbers, so no other code gives the same results. */
  random?: boolean;
  /** A schedule that depends on the losses that it is told, and so on the order of its calls. */
  readsLoss?: boolean;
  /** A schedule that means nothing past `steps`. */
  ends?: boolean;
  /** Schedules that may come after it in code that is like it. */
  followedBy?: readonly BuiltIn[];
}

/** What a schedule or a transform gave at each step of one run. */
export interface Observed {
  rows: Vector[];
  hyper: Hyper;
  spans: [from: number, to: number][];
}

/** The values to try for each key. */
export type Guesses = Record<string, number[]>;

/** Float32 holds about 7 digits, so a value read from a run is tried at 5, and then as it is. */
export const tidy = (value: number): number[] => [Number(value.toPrecision(5)), value];

/** A built-in, with the definition that conformance checks read its conventions from. */
export interface BuiltIn {
  definition: Definition;
  subject: Subject;
}

export function builtIn<S extends Settings>(definition: Definition<S>, shape: Partial<Subject>): BuiltIn {
  const { name, description, hyper, supports, invariances } = definition;
  Object.assign(shape.create ?? shape.schedule ?? shape.transform ?? {}, { definition });
  return { definition, subject: { name, description, hyper, supports, invariances, ...shape } };
}

/**
 * The definition is attached to the code's function. So gradient descent has SGD's, and a subject whose code is
 * replaced has none.
 */
export function definitionOf({ create, schedule, transform }: Partial<Subject>): Definition | undefined {
  return ((create ?? schedule ?? transform) as { definition?: Definition } | undefined)?.definition;
}

/** The convention's options, overridden by those that `hyper` sets. Keys that the algorithm does not read are ignored. */
export function settingsOf<S extends Settings>(definition: Definition<S>, hyper: Partial<Settings>): S {
  const { name, defaults, conventions } = definition;
  const known = Object.keys(conventions);
  const convention = String(hyper.convention ?? known[0]);
  if (known.length > 0 && !known.includes(convention)) {
    throw new InputError(`${name} has no convention "${convention}". ${suggest(convention, known)}`);
  }
  const settings: Settings = Object.assign({ ...defaults }, conventions[convention as Convention]);
  for (const key in defaults) {
    const value = hyper[key];
    if (value === undefined) continue;
    const wanted = unmetRequirement(definition, key, value);
    if (wanted) {
      const shown = typeof value === "string" ? `"${value}"` : value;
      throw new InputError(`${name}: ${key} must be ${wanted}, but is ${shown}.`);
    }
    settings[key] = value;
  }
  return settings as S;
}

export function rangeOf({ limits }: Definition, key: string): Range {
  return limits?.[key] ?? RANGES[key] ?? NON_NEGATIVE;
}

function unmetRequirement(definition: Definition, key: string, value: HyperValue): string {
  const usual = definition.defaults[key];
  const words = definition.choices?.[key] ?? [];
  if (typeof usual === "boolean") return typeof value === "boolean" ? "" : "true or false";
  if (typeof usual === "string") return words.includes(value as string) ? "" : `one of ${words.join(", ")}`;
  const [wanted, contains] = rangeOf(definition, key);
  return typeof value === "number" && contains(value) ? "" : wanted;
}
