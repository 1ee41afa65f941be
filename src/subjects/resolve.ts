import { ownRule } from "../algorithms/shared/own-equations.js";
import type { Claim, StatedClaim } from "../contract/claim.js";
import { formulasOf, variesWithStep } from "../contract/hyper.js";
import { isOptimizer, type Subject, shapeOf } from "../contract/subject.js";
import { parseFormula } from "../math/formula.js";
import { InputError, suggest } from "../math/input-error.js";
import { OPTIMIZERS } from "../optimizers/index.js";
import { belongsTo } from "../problems/own.js";
import { ruleOf } from "./equations.js";
import { claimOf, inheritedTheorems } from "./inheritance.js";
import { probePath, probeRun } from "./probe.js";
import { watchReads } from "./reads.js";
import type { ResolvedClaim, ResolvedSubject, Shaped } from "./resolved.js";
import { nameOf, validateClaim, validateSubject } from "./schema.js";
import { builtInOf, isBuiltIn, ownSettings, settingsFor, theoremsOf } from "./settings.js";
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

function requireOptimizer(subject: ResolvedSubject): void {
  if (isOptimizer(subject) || subject.command) return;
  throw new InputError(`${subject.name} is a ${shapeOf(subject)}, and claims are about optimizers.`);
}

/** Completes claims of either kind, and sorts them by kind. */
export function resolveClaims(
  subject: ResolvedSubject,
  stated: readonly StatedClaim[],
): Pick<ResolvedSubject, "claims" | "sumClaims"> {
  if (stated.length > 0) requireOptimizer(subject);
  return {
    claims: stated.flatMap((claim) => (isPlainFor(subject, claim) ? resolveClaim(subject, claim) : [])),
    sumClaims: stated.flatMap((claim) => (isPlainFor(subject, claim) ? [] : resolveSumClaim(subject, claim))),
  };
}

/** Completes a claim that the user makes about a subject on one of the named classes. */
export function resolveClaim(subject: ResolvedSubject, claim: Claim, id = "claim"): ResolvedClaim {
  requireOptimizer(subject);
  const hyper = settingsFor(subject, claim.class, claim.hyper);
  const resolved = { ...claim, id: claim.id ?? id, hyper };
  validateClaim(subject.name, resolved);
  if (isBuiltIn(subject)) refuseIdleKeys(subject, resolved);
  if (variesWithStep(hyper) && (subject.method || subject.solve) && !isBuiltIn(subject)) {
    throw new InputError(`${subject.name}: a learningRate that depends on t needs the create shape.`);
  }
  return resolved;
}

/** Keys that the driver or the oracle reads on a subject's behalf. */
const DRIVER_KEYS = ["batchSize", "reshuffle"];

/** A setting that a built-in ignores would make the verdict one on another method than the user meant. */
function refuseIdleKeys(subject: ResolvedSubject, claim: ResolvedClaim): void {
  const usual = Object.assign(
    {},
    settingsFor(subject, claim.class),
    ...subject.claims.filter(({ id }) => id === claim.id).map(({ hyper }) => hyper),
  );
  const formulas = [
    claim.bound,
    claim.factor,
    claim.lowerBound?.bound,
    ...Object.values(claim.hyper).flatMap(formulasOf),
  ];
  const used = (key: string): boolean =>
    formulas.some((text) => text !== undefined && parseFormula(text).symbols.has(key));
  const unusual = Object.keys(claim.hyper).filter((key) => !(key in usual) && !DRIVER_KEYS.includes(key) && !used(key));
  if (unusual.length === 0) return;
  const { subject: watched, read } = watchReads(subject);
  if (probePath(watched, probeRun(claim.class, claim.hyper, 4)).length === 0) return;
  const keys = [...read].filter((name) => name.startsWith("hyper.")).map((name) => name.slice("hyper.".length));
  const idle = unusual.find((key) => !keys.includes(key));
  if (idle === undefined) return;
  throw new InputError(
    `${subject.name} has no hyperparameter "${idle}". ${keys.length > 0 ? suggest(idle, keys) : "It takes none."}`,
  );
}
