import { optionsOff } from "../algorithms/shared/options.js";
import { THEOREMS } from "../claims/index.js";
import type { Theorem } from "../claims/theorem.js";
import { type ClassName, classSymbols, splitClass } from "../contract/classes.js";
import { formulasOf, type HyperSetting, type HyperSpec, variesWithStep } from "../contract/hyper.js";
import { parseFormula } from "../math/formula.js";
import type { ResolvedSubject } from "./resolved.js";

type Lineage = Omit<ResolvedSubject, "claims">;

export function theoremsOf(algorithm: string | undefined): Theorem[] {
  return THEOREMS.filter(({ subjects }) => algorithm !== undefined && subjects.includes(algorithm));
}

/** The built-in at the end of the chain of `like`. */
export function builtInOf<S extends Lineage>(subject: S): S | ResolvedSubject | undefined {
  if (subject.reference) return builtInOf(subject.reference);
  return subject.algorithm === undefined ? undefined : subject;
}

export function isBuiltIn(subject: Lineage): boolean {
  return subject.algorithm !== undefined && !subject.reference;
}

/** What the user has set, on the subject and on the subjects of theirs that it is like. */
export function ownSettings(subject: Lineage): HyperSpec {
  return isBuiltIn(subject) ? {} : { ...(subject.reference && ownSettings(subject.reference)), ...subject.hyper };
}

/** Leaves out formulas in constants that the class does not grant, such as "1 / L" on a Lipschitz class. */
function meaningfulOn(name: ClassName, spec: HyperSpec = {}): HyperSpec {
  const symbols = [...classSymbols(name), ...Object.keys(spec), "t"];
  const granted = (text: string): boolean =>
    [...parseFormula(text).symbols].every((symbol) => symbols.includes(symbol));
  return Object.fromEntries(Object.entries(spec).filter(([, setting]) => formulasOf(setting).every(granted)));
}

function baseSettings(subject: Lineage, name: ClassName): HyperSpec {
  const smooth = !splitClass(name).base.startsWith("lipschitz");
  const builtIn = builtInOf(subject);
  const algorithm = theoremsOf(subject.algorithm).filter(
    (theorem) =>
      theorem.class === name && !theorem.requires && (subject.create || !variesWithStep(theorem.hyper ?? {})),
  );
  return {
    ...(subject.create && { learningRate: smooth ? "1 / L" : "R / (G sqrt(T))" }),
    ...(!isBuiltIn(subject) && optionsOff(subject.supports)),
    ...meaningfulOn(name, builtIn?.hyper),
    ...algorithm[0]?.hyper,
  };
}

/** The subject's hyperparameters on a class, where no claim says otherwise. */
export function settingsFor(subject: Lineage, name: ClassName): HyperSpec {
  return { ...baseSettings(subject, name), ...ownSettings(subject) };
}

/** Whether a theorem sets `key` as the built-in does by default, so that code may well have that setting built in. */
export function isTextbookSetting(subject: Lineage, key: string, setting: HyperSetting): boolean {
  return typeof setting === "string" && builtInOf(subject)?.hyper?.[key] === setting;
}

/**
 * A theorem's conditions override the subject's own settings, and options such as weight decay are off. But a
 * formula of the user's, such as "2.5 / L", says how they tune the method, and replaces the textbook tuning.
 */
export function theoremSettings(subject: Lineage, theorem: Theorem): HyperSpec {
  const builtIn = builtInOf(subject);
  const options = optionsOff([...(subject.supports ?? []), ...(builtIn?.supports ?? [])]);
  const own = Object.entries(meaningfulOn(theorem.class, ownSettings(subject))).filter(([key]) => !(key in options));
  const tuning = own.filter(
    ([key, setting]) => typeof setting === "string" && isTextbookSetting(subject, key, theorem.hyper?.[key] ?? 0),
  );
  return {
    ...(!isBuiltIn(subject) && optionsOff(subject.supports)),
    ...meaningfulOn(theorem.class, builtIn?.hyper),
    ...Object.fromEntries(own),
    ...theorem.hyper,
    ...Object.fromEntries(tuning),
  };
}

/** Whether a user's subject owes this claim only because of what it is `like`. */
export function isInherited(subject: Lineage, { id }: { id: string }): boolean {
  return !isBuiltIn(subject) && theoremsOf(subject.algorithm).some((theorem) => theorem.id === id);
}
