import type { Claim } from "../contract/claim.js";
import { type HyperSpec, variesWithStep } from "../contract/hyper.js";
import { isOptimizer, type Subject, shapeOf } from "../contract/subject.js";
import { InputError, suggest } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { inheritedClaims } from "./inheritance.js";
import type { ResolvedClaim, ResolvedSubject } from "./resolved.js";
import { nameOf, validateClaim, validateSubject } from "./schema.js";
import { isBuiltIn, settingsFor } from "./settings.js";

const MAX_LIKE_DEPTH = 16;

export const BUILT_IN_NAMES: readonly string[] = OPTIMIZERS.map(({ name }) => name);

const builtIns = new Map<string, ResolvedSubject>();

export function builtIn(name: string): ResolvedSubject {
  let subject = builtIns.get(name);
  if (!subject) {
    const optimizer = OPTIMIZERS.find((candidate) => candidate.name === name);
    if (!optimizer) throw new InputError(`There is no built-in "${name}". ${suggest(name, BUILT_IN_NAMES)}`);
    subject = { ...optimizer, algorithm: name, claims: [] };
    subject.claims = inheritedClaims(subject);
    builtIns.set(name, subject);
  }
  return subject;
}

/** Validates what a user wrote and looks up its `like`. It runs none of their code. */
export function resolveSubject(input: unknown, depth = 0): ResolvedSubject {
  if (OPTIMIZERS.includes(input as Subject) || builtIns.get(nameOf(input)) === input) return builtIn(nameOf(input));
  if (depth > MAX_LIKE_DEPTH) throw new InputError(`${nameOf(input)}: its chain of "like" never ends.`);
  const declared = validateSubject(input);
  const { name, like } = declared;
  if (typeof like === "string" && !BUILT_IN_NAMES.includes(like)) {
    throw new InputError(`${name}: like: there is no built-in "${like}". ${suggest(like, BUILT_IN_NAMES)}`);
  }
  const reference = typeof like === "string" ? builtIn(like) : like && resolveSubject(like, depth + 1);
  const kind = (code: Subject): string => (isOptimizer(code) ? "optimizer" : shapeOf(code));
  if (reference && !declared.command && !reference.command && kind(reference) !== kind(declared)) {
    throw new InputError(
      `${name} has the shape ${shapeOf(declared)}, so it cannot be like the ${kind(reference)} ${reference.name}.`,
    );
  }
  const subject: ResolvedSubject = { ...declared, reference, algorithm: reference?.algorithm, claims: [] };
  const own = statedClaims(declared).map((claim, index) => resolveClaim(subject, claim, `claim-${index + 1}`));
  subject.claims = [...own, ...inheritedClaims(subject)];
  const repeated = subject.claims.find(({ id }, index) => subject.claims.findIndex((other) => other.id === id) < index);
  if (repeated) throw new InputError(`${name} has two claims with the id "${repeated.id}".`);
  return subject;
}

/** Its own claims, and those of the user's subjects that it is like. */
function statedClaims({ claims = [], like }: Subject): Claim[] {
  return [...claims, ...(typeof like === "object" ? statedClaims(like) : [])];
}

/** Completes a claim that the user makes about a subject. */
export function resolveClaim(subject: ResolvedSubject, claim: Claim, id = "claim"): ResolvedClaim {
  if (!isOptimizer(subject) && !subject.command) {
    throw new InputError(`${subject.name} is a ${shapeOf(subject)}, and claims are about optimizers.`);
  }
  const hyper: HyperSpec = { ...settingsFor(subject, claim.class), ...claim.hyper };
  const resolved = { ...claim, id: claim.id ?? id, hyper };
  validateClaim(subject.name, resolved);
  if (variesWithStep(hyper) && (subject.method || subject.solve) && !isBuiltIn(subject)) {
    throw new InputError(`${subject.name}: a learningRate that depends on t needs the create shape.`);
  }
  return resolved;
}
