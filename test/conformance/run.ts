import { CONFORMANCE_CHECKS } from "../../src/checks/conformance/index.js";
import { identify } from "../../src/identify/identify.js";
import { OPTIMIZERS } from "../../src/optimizers/index.js";
import { resolveSubject } from "../../src/subjects/resolve.js";

const resolve = (subject) => resolveSubject(OPTIMIZERS.includes(subject) ? subject : { name: "subject", ...subject });

/** The outcomes of a subject's conformance tasks: all of them, or those of one check. */
export function conformance(declared, only?) {
  const subject = resolve(declared);
  return CONFORMANCE_CHECKS.filter(({ name }) => name === (only ?? name)).flatMap((check) =>
    check.plan(subject).map((task) => ({ check: check.name, ...task.run({ seed: 1 }) })),
  );
}

export function refutations(declared, only?) {
  return conformance(declared, only).filter(({ verdict }) => verdict === "refuted");
}

/** All that the refutations of one check say. */
export function complaint(declared, check = "trajectory") {
  return refutations(declared, check)
    .flatMap(({ details }) => details)
    .join(" ");
}

export function replay(declared, { check, counterexample }) {
  const stored = JSON.parse(JSON.stringify(counterexample));
  return CONFORMANCE_CHECKS.find(({ name }) => name === check).replay(resolve(declared), stored);
}

export const identity = (declared) => identify(resolve(declared));
