import { type ClassName, grantedConstants, isRandomClass, type Known, splitClass } from "../contract/classes.js";
import { allFinite } from "../math/vector.js";
import { excuseOf, isOtherMethod } from "./excuses.js";
import { probePath, probeRun } from "./probe.js";
import type { ResolvedClaim, ResolvedSubject } from "./resolved.js";

const PROBE_STEPS = 6;
/** Another tuning may lose a logarithm, which takes up to this much from the exponent at the horizons tried. */
const LOGARITHM = 0.15;

/** The constants on which any tuning for a class depends. Nothing marks a tuning as meant for functions that are not convex. */
function tellingConstants(name: ClassName): (keyof Known)[] {
  const { base } = splitClass(name);
  if (base === "smooth") return [];
  if (base === "lipschitz-convex") return ["lipschitz"];
  if (base === "lipschitz-strongly-convex") return ["mu"];
  const constants: (keyof Known)[] = grantedConstants(name).includes("mu") ? ["mu"] : ["L"];
  return isRandomClass(name) ? [...constants, "noise"] : constants;
}

function tunesItself(subject: ResolvedSubject, claim: ResolvedClaim): boolean {
  const run = { ...probeRun(claim.class, claim.hyper, PROBE_STEPS), count: claim.count };
  const path = probePath(subject, run);
  const constants = tellingConstants(claim.class);
  const responds = (key: keyof Known): boolean =>
    String(probePath(subject, { ...run, known: { ...run.known, [key]: 1.1 * (run.known[key] ?? 0) } })) !==
    String(path);
  return path.length > 0 && path.every(allFinite) && constants.length > 0 && constants.every(responds);
}

/**
 * Code that works out its own settings from a class's constants owes none of the constants in a theorem about other
 * settings, but still owes its rate. This gives that weaker claim, for the first theorem of the class that has a rate.
 */
export function rateOwed(subject: ResolvedSubject, claim: ResolvedClaim): ResolvedClaim | undefined {
  const theorems = subject.inherited.filter(({ class: name, rate }) => name === claim.class && rate !== undefined);
  const isExcused = theorems.every(({ id }) => excuseOf(subject, { ...claim, id }));
  if (theorems[0]?.id !== claim.id || !isExcused || isOtherMethod(subject, theorems[0])) return undefined;
  if (!tunesItself(subject, claim)) return undefined;
  const { bound: _, factor: __, rate, ...rest } = claim;
  return { ...rest, rate: typeof rate === "number" ? Number((rate + LOGARITHM).toFixed(2)) : rate };
}
