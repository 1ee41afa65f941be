import { optionsOff } from "../algorithms/shared/options.js";
import { THEOREMS } from "../claims/index.js";
import type { Theorem } from "../claims/theorem.js";
import { type ClassName, classSymbols, splitClass } from "../contract/classes.js";
import { formulasOf, type HyperSetting, type HyperSpec, variesWithStep } from "../contract/hyper.js";
import type { Subject } from "../contract/subject.js";
import { parseFormula } from "../math/formula.js";
import type { ResolvedSubject } from "./resolved.js";

export function theoremsOf(algorithm: string | undefined): Theorem[] {
  return THEOREMS.filter(({ subjects }) => algorithm !== undefined && subjects.includes(algorithm));
}

/** The built-in at the end of the chain of `like`. */
export function builtInOf(subject: ResolvedSubject): ResolvedSubject | undefined {
  if (subject.reference) return builtInOf(subject.reference);
  return subject.algorithm === undefined ? undefined : subject;
}

export function isBuiltIn(subject: Subject & Pick<ResolvedSubject, "algorithm" | "reference">): boolean {
  return subject.algorithm !== undefined && !subject.reference;
}

/** What the user has set, on the subject and on the subjects of theirs that it is like. */
export function ownSettings(subject: ResolvedSubject): HyperSpec {
  return isBuiltIn(subject) ? {} : { ...(subject.reference && ownSettings(subject.reference)), ...subject.hyper };
}

/** Where a hyperparameter's setting can come from. Each source overrides those above it. */
interface Sources {
  /** Settings for keys that the code might read, and that nothing else sets. */
  fallback?: HyperSpec;
  /** The values that turn off the options that the subject supports. */
  off?: HyperSpec;
  /** The ranges of the subject's algorithm. */
  algorithm?: HyperSpec;
  /** How the subject's first theorem or claim on the class tunes it. */
  tuning?: HyperSpec;
  /** What the user has set on the subject. */
  own?: HyperSpec;
  /** What is being tested: a claim's conditions, or the options that are turned on. */
  conditions?: HyperSpec;
}

/** The one order of precedence. It also orders the keys, and so the draws that stored files depend on. */
export function mergeSettings({ fallback, off, algorithm, tuning, own, conditions }: Sources): HyperSpec {
  return { ...fallback, ...off, ...algorithm, ...tuning, ...own, ...conditions };
}

/** Leaves out formulas in constants that the class does not grant, such as "1 / L" on a Lipschitz class. */
function meaningfulOn(name: ClassName, spec: HyperSpec = {}): HyperSpec {
  const symbols = [...classSymbols(name), ...Object.keys(spec), "t"];
  const granted = (text: string): boolean =>
    [...parseFormula(text).symbols].every((symbol) => symbols.includes(symbol));
  return Object.fromEntries(Object.entries(spec).filter(([, setting]) => formulasOf(setting).every(granted)));
}

function sourcesOn(subject: ResolvedSubject, name: ClassName): Sources {
  return {
    off: isBuiltIn(subject) ? {} : optionsOff(subject.supports),
    algorithm: meaningfulOn(name, builtInOf(subject)?.hyper),
    own: ownSettings(subject),
  };
}

/** The subject's hyperparameters on a class, under the conditions of a claim that the user makes. */
export function settingsFor(subject: ResolvedSubject, name: ClassName, conditions?: HyperSpec): HyperSpec {
  const isRule = subject.shape === "create";
  const learningRate = splitClass(name).base.startsWith("lipschitz") ? "R / (G sqrt(T))" : "1 / L";
  const first = theoremsOf(subject.algorithm).find(
    (theorem) => theorem.class === name && !theorem.requires && (isRule || !variesWithStep(theorem.hyper ?? {})),
  );
  return mergeSettings({
    ...sourcesOn(subject, name),
    fallback: isRule ? { learningRate } : {},
    tuning: first?.hyper,
    conditions,
  });
}

/** Whether a theorem sets `key` as the built-in does by default, so that code may well have that setting built in. */
export function isTextbookSetting(subject: ResolvedSubject, key: string, setting: HyperSetting): boolean {
  return typeof setting === "string" && builtInOf(subject)?.hyper?.[key] === setting;
}

/**
 * A theorem's conditions override the subject's own settings, and options such as weight decay are off. But a
 * formula of the user's, such as "2.5 / L", says how they tune the method, and replaces the textbook tuning.
 */
export function theoremSettings(subject: ResolvedSubject, theorem: Theorem): HyperSpec {
  const builtIn = builtInOf(subject);
  const options = optionsOff([...(subject.supports ?? []), ...(builtIn?.supports ?? [])]);
  const own = Object.entries(meaningfulOn(theorem.class, ownSettings(subject))).filter(([key]) => !(key in options));
  const tuning = own.filter(
    ([key, setting]) => typeof setting === "string" && isTextbookSetting(subject, key, theorem.hyper?.[key] ?? 0),
  );
  const conditions = { ...theorem.hyper, ...Object.fromEntries(tuning) };
  return mergeSettings({ ...sourcesOn(subject, theorem.class), own: Object.fromEntries(own), conditions });
}
