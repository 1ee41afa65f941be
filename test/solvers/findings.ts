import { SOLVER_CHECKS } from "../../src/checks/solvers/index.js";
import { orderCheck } from "../../src/checks/solvers/order.js";
import { deriveSeed } from "../../src/math/random.js";
import { resolveSubject } from "../../src/subjects/resolve.js";

/** What the solver checks find, each with a way to replay it from JSON on any subject. */
export function findingsOf(input, seed = 0) {
  const subject = resolveSubject(input);
  return [orderCheck, ...SOLVER_CHECKS].flatMap((check) =>
    check.plan(subject).map((task) => ({
      check,
      key: `${check.name}/${task.id}`,
      ...task.run({ seed: deriveSeed(seed, check.name, task.id) }),
    })),
  );
}

export const failuresOf = (input, seed = 0) =>
  findingsOf(input, seed).filter(({ verdict }) => verdict === "refuted" || verdict === "inconclusive");

export const keysOf = (findings) => findings.map(({ key }) => key);
