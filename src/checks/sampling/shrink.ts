import { splitClass } from "../../contract/classes.js";
import { FAMILIES, type GeneratedSpec, type ProblemSpec, type TermSpec } from "../../problems/spec.js";
import type { ClaimTrial } from "./trial.js";

/** Numbers near `value` that are easier to read, easiest first, ending before `value` itself. */
function rounder(value: number, plainest: number, max = Number.POSITIVE_INFINITY): number[] {
  const decade = 10 ** Math.floor(Math.log10(value));
  const towardsOne = Math.abs(Math.log10(value)) > 1 ? [10 ** Math.trunc(Math.log10(value) / 2)] : [];
  const rounded = [1, 2, 3].map((digits) => Number(value.toPrecision(digits)));
  const choices = [plainest, ...towardsOne, decade, 10 * decade, ...rounded].map((v) => Number(v.toPrecision(12)));
  const itself = choices.indexOf(value);
  return choices.slice(0, itself < 0 ? undefined : itself).filter((choice) => choice <= max);
}

function* simplerTerms(term: TermSpec, spec: GeneratedSpec): Generator<TermSpec> {
  const families = FAMILIES[splitClass(spec.class).base];
  const { levels, ...plain } = term;
  for (const family of families.slice(0, Math.min(2, families.indexOf(term.family)))) yield { ...plain, family };
  for (const strength of rounder(term.strength, 1, 1)) yield { ...term, strength };
  for (const spread of rounder(term.spread, 1)) yield { ...term, spread };
  for (const width of rounder(term.width, 1)) yield { ...term, width };
  if (levels?.some((level) => level !== Math.round(level))) yield { ...term, levels: levels.map(Math.round) };
}

function* simplerProblems(spec: ProblemSpec): Generator<ProblemSpec> {
  const smaller = [1, 2, Math.ceil(spec.dimension / 2), spec.dimension - 1];
  for (const dimension of new Set(smaller))
    if (dimension > 0 && dimension < spec.dimension) yield { ...spec, dimension };
  if (spec.kind === "generated") {
    if (spec.terms.length > 1) for (const term of spec.terms) yield { ...spec, terms: [term] };
    if (spec.rotated) yield { ...spec, rotated: false };
    for (const key of ["shift", "offset", "tilt"] as const) if (spec[key] !== 0) yield { ...spec, [key]: 0 };
    for (const [index, term] of spec.terms.entries()) {
      for (const simpler of simplerTerms(term, spec)) yield { ...spec, terms: spec.terms.with(index, simpler) };
    }
    const { regularizer } = spec;
    if (regularizer && regularizer.kind !== "box") yield { ...spec, regularizer: { ...regularizer, kind: "box" } };
    if (regularizer?.pressure) {
      for (const pressure of rounder(regularizer.pressure, 0, 1))
        yield { ...spec, regularizer: { ...regularizer, pressure } };
    }
  }
  for (const scale of rounder(spec.scale, 1)) yield { ...spec, scale };
  for (const radius of rounder(spec.radius, 1)) yield { ...spec, radius };
  for (const kappa of rounder(spec.kappa, 10)) if (kappa > 1) yield { ...spec, kappa };
}

function* simplerTrials(trial: ClaimTrial, breach: number): Generator<ClaimTrial> {
  for (const steps of new Set([1, 2, breach, Math.ceil(trial.steps / 2)])) {
    if (steps > 0 && steps < trial.steps) yield { ...trial, steps };
  }
  for (const problem of simplerProblems(trial.problem)) yield { ...trial, problem };
  for (const [key, position] of Object.entries(trial.positions)) {
    for (const simpler of position === 0 || position === 1 ? [] : [1, 0, Math.round(10 * position) / 10]) {
      if (simpler !== position) yield { ...trial, positions: { ...trial.positions, [key]: simpler } };
    }
  }
}

/** Shrinking never takes nearly this many rounds, unless two simplifications undo each other. */
const MAX_ROUNDS = 200;

/**
 * Takes any simplification that still fails, until none does or `budget` steps are spent. `breachOf` gives the failing
 * step. This works on trials from the search too, which fast-check's own shrinker has never seen.
 */
export function shrink(
  start: ClaimTrial,
  breachOf: (trial: ClaimTrial) => number | undefined,
  budget: number,
): ClaimTrial {
  let best = start;
  let breach = breachOf(start) ?? start.steps;
  const seen = new Set<string>();
  rounds: for (let round = 0, spent = 0; round < MAX_ROUNDS; round++) {
    for (const trial of simplerTrials(best, breach)) {
      const key = JSON.stringify(trial);
      if (seen.has(key) || spent > budget) continue;
      seen.add(key);
      const step = breachOf(trial);
      spent += step ?? trial.steps;
      if (step === undefined) continue;
      [best, breach] = [trial, step];
      continue rounds;
    }
    break;
  }
  return best;
}
