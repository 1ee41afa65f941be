import type { Claim } from "../contract/claim.js";
import { classSymbols } from "../contract/classes.js";
import { formulasOf, type HyperSpec, variesWithStep } from "../contract/hyper.js";
import { isOptimizer, shapeOf } from "../contract/subject.js";
import { parseFormula, requireSymbols } from "../math/formula.js";
import { InputError, messageOf, suggest } from "../math/input-error.js";
import { probePath, probeRun } from "./probe.js";
import { watchReads } from "./reads.js";
import type { ResolvedClaim, ResolvedSubject } from "./resolved.js";
import { isBuiltIn, settingsFor } from "./settings.js";

export function requireOptimizer(subject: ResolvedSubject): void {
  if (isOptimizer(subject) || subject.command) return;
  throw new InputError(`${subject.name} is a ${shapeOf(subject)}, and claims are about optimizers.`);
}

/** Checks a claim whose `hyper` is complete: it asserts something, in symbols that its class grants. */
export function validateClaim(name: string, claim: Claim & { hyper: HyperSpec }): void {
  const { bound, lowerBound, factor, rate, kappaExponent, hyper } = claim;
  try {
    if (bound === undefined && !lowerBound && rate === undefined) throw new Error("A claim needs a bound or a rate.");
    if ((factor !== undefined || kappaExponent !== undefined) && rate !== "linear") {
      throw new Error('A claim with a factor or a kappaExponent needs rate: "linear".');
    }
    if (claim.tight && rate === undefined)
      throw new Error("tight is said of a rate. How tight a bound is shows in its ratio.");
    if (lowerBound && claim.class.includes("lipschitz") !== (lowerBound.instance === "nemirovski")) {
      throw new Error(`The instance ${lowerBound.instance} is not in the class ${claim.class}.`);
    }
    const symbols = [...classSymbols(claim.class), ...Object.keys(hyper)];
    for (const [key, setting] of Object.entries(hyper)) {
      for (const text of formulasOf(setting))
        requireSymbols(text, key === "learningRate" ? [...symbols, "t"] : symbols);
    }
    if (bound !== undefined) requireSymbols(bound, [...symbols, "t", "gap0", "previous"]);
    if (lowerBound) requireSymbols(lowerBound.bound, [...symbols, "t", "gap0"]);
    if (factor !== undefined) requireSymbols(factor, symbols);
  } catch (error) {
    throw new InputError(`${name}, claim on ${claim.class}: ${messageOf(error)}`);
  }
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
