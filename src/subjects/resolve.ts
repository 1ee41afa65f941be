import { ownRule } from "../algorithms/shared/own-equations.js";
import type { StatedClaim } from "../contract/claim.js";
import { isOptimizer, type Subject, shapeOf } from "../contract/subject.js";
import { refuseUnclearFraction } from "../math/formula-text.js";
import { InputError, suggest } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { belongsTo } from "../problems/own.js";
import { ruleOf } from "./equations.js";
import { claimOf, inheritedTheorems } from "./inheritance.js";
import { requireOptimizer, resolveClaim } from "./plain-claims.js";
import type { ResolvedSubject, Shaped } from "./resolved.js";
import { nameOf, validateSubject } from "./schema.js";
import { builtInOf, ownSettings, theoremsOf } from "./settings.js";
import { isPlainFor, resolveSumClaim, sumTheoremClaims } from "./sum-claims.js";

const MAX_LIKE_DEPTH = 16;

export const BUILT_IN_NAMES: readonly string[] = OPTIMIZERS.map(({ name }) => name);

const builtIns = new Map<string, ResolvedSubject>();

function shaped(declared: Subject): Shaped {
  const shape = shapeOf(declared);
  // A method of a class would be left behind by spreading.
  const isOwn = shape === "command" || Object.hasOwn(declared, shape);
  return { shape, [shape]: isOwn ? declared[shape] : declared[shape]?.bind(declared) } as unknown as Shaped;
}

/** Equations may use the hyperparameters of what they are like. */
function compiled(declared: Subject, reference?: ResolvedSubject): Subject {
  const inherited = reference && { ...builtInOf(reference)?.hyper, ...ownSettings(reference) };
  return { ...declared, equations: undefined, create: ownRule(declared, inherited ?? {}, ruleOf(reference)) };
}

export function builtIn(name: string): ResolvedSubject {
  let subject = builtIns.get(name);
  if (!subject) {
    const optimizer = OPTIMIZERS.find((candidate) => candidate.name === name);
    if (!optimizer) throw new InputError(`There is no built-in "${name}". ${suggest(name, BUILT_IN_NAMES)}`);
    const bare = {
      ...optimizer,
      ...shaped(optimizer),
      algorithm: name,
      claims: [],
      sumClaims: [],
      inherited: [],
    } as ResolvedSubject;
    subject = {
      ...bare,
      claims: theoremsOf(name).map((theorem) => claimOf(bare, theorem)),
      sumClaims: sumTheoremClaims(bare),
    };
    builtIns.set(name, subject);
  }
  return subject;
}

/** Validates what a user wrote and looks up its `like`. It runs none of their code. */
export function resolveSubject(input: unknown, depth = 0): ResolvedSubject {
  if (OPTIMIZERS.includes(input as Subject) || builtIns.get(nameOf(input)) === input) return builtIn(nameOf(input));
  if (depth > MAX_LIKE_DEPTH) throw new InputError(`${nameOf(input)}: its chain of "like" never ends.`);
  const given = validateSubject(input);
  const { name, like } = given;
  if (typeof like === "string" && !BUILT_IN_NAMES.includes(like)) {
    throw new InputError(`${name}: like: there is no built-in "${like}". ${suggest(like, BUILT_IN_NAMES)}`);
  }
  const reference = typeof like === "string" ? builtIn(like) : like && resolveSubject(like, depth + 1);
  const declared = given.equations === undefined ? given : compiled(given, reference || undefined);
  const kind = (code: Subject): string => (isOptimizer(code) ? "optimizer" : shapeOf(code));
  if (reference && !declared.command && !reference.command && kind(reference) !== kind(declared)) {
    throw new InputError(
      `${name} has the shape ${shapeOf(declared)}, so it cannot be like the ${kind(reference)} ${reference.name}.`,
    );
  }
  const algorithm = reference?.algorithm;
  const inherited = inheritedTheorems({ algorithm, supports: declared.supports });
  const subject = {
    ...declared,
    ...shaped(declared),
    name,
    reference,
    algorithm,
    claims: [],
    sumClaims: [],
    inherited,
  } as ResolvedSubject;
  const own = resolveClaims(
    subject,
    statedClaims(declared).map((claim, index) => ({ ...claim, id: claim.id ?? `claim-${index + 1}` })),
  );
  subject.claims = [...own.claims, ...inherited.map((theorem) => claimOf(subject, theorem))];
  subject.sumClaims = [...own.sumClaims, ...sumTheoremClaims(subject)];
  const all = [...subject.claims, ...subject.sumClaims];
  const bounded = subject.claims.filter(
    ({ bound, rate }) => bound !== undefined || typeof rate === "number" || rate === "linear",
  );
  const idle = subject.problems?.find((problem) => !bounded.some((claim) => belongsTo(problem, claim.class)));
  if (idle && all.length > 0) {
    throw new InputError(
      `${name}: the problem "${idle.name}" would never be tried: no claim has a bound or a rate on its class.`,
    );
  }
  const repeated = all.find(({ id }, index) => all.findIndex((other) => other.id === id) < index);
  if (repeated) throw new InputError(`${name} has two claims with the id "${repeated.id}".`);
  return subject;
}

/** A subject's own claims, and those of the user's subjects that it is like. */
function statedClaims({ claims = [], like }: Subject): StatedClaim[] {
  return [...claims, ...(typeof like === "object" ? statedClaims(like) : [])];
}

/** Completes claims of either kind, and sorts them by kind. */
export function resolveClaims(
  subject: ResolvedSubject,
  stated: readonly StatedClaim[],
): Pick<ResolvedSubject, "claims" | "sumClaims"> {
  if (stated.length > 0) requireOptimizer(subject);
  for (const { bound, factor, lowerBound } of stated) {
    for (const text of [bound, factor, lowerBound?.bound]) refuseUnclearFraction(subject.name, text ?? "");
  }
  return {
    claims: stated.flatMap((claim) => (isPlainFor(subject, claim) ? resolveClaim(subject, claim) : [])),
    sumClaims: stated.flatMap((claim) => (isPlainFor(subject, claim) ? [] : resolveSumClaim(subject, claim))),
  };
}
