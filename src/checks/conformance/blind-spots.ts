import { definitionOf } from "../../algorithms/shared/definition.js";
import { isRule } from "../../algorithms/shared/rule.js";
import type { Observation, Standard } from "../../compare/match.js";
import type { Variant } from "../../compare/variants.js";
import { type Side, sidesOf } from "../../equations/sides.js";
import { namesRead, partsOf } from "../../equations/syntax.js";
import { EditSearch } from "../../identify/edited.js";
import { groupBy } from "../../math/group-by.js";
import { ruleOf } from "../../subjects/equations.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { ownSettings } from "../../subjects/settings.js";

// Faults that the runs of a comparison could not have shown, which a finding that holds must admit.

/** Each side that is listed has cost a pass over every run, so the search stops at this many. */
const MOST_SIDES = 3;

const ALL = new Intl.ListFormat("en-GB");

/** Names the user's settings that the reference reads, and that had the same value in every run. */
function equalSettings(subject: ResolvedSubject, observations: readonly Observation[]): string[] {
  const rule = ruleOf(subject.reference);
  const read = rule && namesRead(rule.statements());
  const valuesOf = (key: string) => observations.map(({ scenario }) => scenario.hyper[key]);
  // A value of 0 turns a term off, and many terms may be off at once.
  const keys = Object.keys(ownSettings(subject)).filter(
    (key) => (read?.has(key) ?? true) && valuesOf(key).some((value) => typeof value === "number" && value !== 0),
  );
  return groupBy(keys, (key) => String(valuesOf(key)))
    .filter(({ length }) => length > 1)
    .map(
      (same) =>
        `${ALL.format(same)} are equal in every run, so code that uses one for another would pass. Give them different values in hyper.`,
    );
}

/** Names the sides of the user's equations without which the code would match them just as well. */
function untestedSides(match: Variant, observations: readonly Observation[], standard: Standard): string[] {
  const definition = definitionOf(match.code);
  // Only a built-in has conventions, and its equations hold the branches of them all.
  if (!isRule(definition) || Object.keys(definition.conventions).length > 0) return [];
  const search = new EditSearch(definition, observations, { ...standard, opaque: true });
  // What the settings alone decide is the user's own choice.
  const isChosen = ({ decidedBy }: Side): boolean =>
    partsOf(decidedBy).every(
      (part) => part.kind !== "name" || (part.name !== "learningRate" && part.name in definition.defaults),
    );
  const names = new Set<string>();
  for (const side of sidesOf(definition.statements())) {
    if (names.size === MOST_SIDES) break;
    if (!isChosen(side) && search.reproduces(match, search.codesOf(side.without()))) names.add(side.name);
  }
  if (names.size === 0) return [];
  const listed = [...names].join(", or on ");
  return [`No run depends on ${listed}, so a fault there would not show. Other values in hyper may reach it.`];
}

/** The note of a finding whose subject matches this form of its reference, if the runs leave something untested. */
export function blindSpots(
  subject: ResolvedSubject,
  match: Variant,
  observations: readonly Observation[],
  standard: Standard,
): string | undefined {
  const sentences = [...equalSettings(subject, observations), ...untestedSides(match, observations, standard)];
  return sentences.join(" ") || undefined;
}
