import { definitionOf } from "../algorithms/shared/definition.js";
import { equationsOf, knowledgeOf } from "../algorithms/shared/reading.js";
import { isRule, type RuleDefinition } from "../algorithms/shared/rule.js";
import type { Finding } from "../contract/finding.js";
import { printEquations } from "../equations/print.js";
import type { ResolvedSubject } from "./resolved.js";

/** The equations that a subject is given by or, failing that, the nearest along its chain of `like`. */
export function ruleOf(subject: ResolvedSubject | undefined): RuleDefinition | undefined {
  const definition = subject && definitionOf(subject);
  return isRule(definition) ? definition : subject && ruleOf(subject.reference);
}

/** Every finding of a subject asks for its listing. */
const listings = new WeakMap<ResolvedSubject, Finding["equations"]>();

/** A subject's equations as text, under its convention and with its options off. */
export function listingOf(subject: ResolvedSubject): Finding["equations"] {
  const definition = ruleOf(subject);
  if (!definition || listings.has(subject)) return listings.get(subject);
  let owner = subject;
  while (owner.reference && definitionOf(owner) !== definition) owner = owner.reference;
  const convention = subject.convention && definition.conventions[subject.convention] && subject.convention;
  const lines = printEquations(equationsOf(definition, knowledgeOf(definition, { convention })));
  return listings.set(subject, { of: owner.name, lines }).get(subject);
}

/** The ranks on which a subject is tried: its own, or else those that what it is like is meant for. */
export function ranksOf(subject: ResolvedSubject | undefined): readonly number[] | undefined {
  const definition = subject && definitionOf(subject);
  return (
    subject && (subject.ranks ?? (isRule(definition) ? definition.ranks : undefined) ?? ranksOf(subject.reference))
  );
}
