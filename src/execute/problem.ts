import type { Oracle, Point, Subject } from "../contract/subject.js";
import { messageOf } from "../math/input-error.js";
import { copyOf, type Vector } from "../math/vector.js";
import { drive } from "./drive.js";
import type { Path, ProblemPlan, Visit, Visits, WatchedPlan } from "./plan.js";

/** The rows are copies of x_1, x_2, …. */
export function executeProblem(subject: Subject, plan: ProblemPlan): Path {
  const rows: Vector[] = [];
  const end = drive(subject, plan, (x, t, trial) => {
    if (trial && t === 0) return false;
    rows.push(copyOf(x));
    return plan.until?.(x);
  });
  return { rows, start: plan.x0, ...end };
}

export function executeWatched(subject: Subject, plan: WatchedPlan): Visits {
  const seen: Omit<Visits, "isCutOff"> = { visits: [] };
  let calls = 0;
  const see = (point: Point, kind: Visit["kind"]): Vector => {
    const x = copyOf(point);
    seen.visits.push({ x, kind });
    return x;
  };
  const ask = (x: Point, kind: Visit["kind"]): Vector => {
    calls = plan.isEnough?.(x as Vector) ? Infinity : calls + 1;
    if (calls > plan.calls) throw new Error("out of oracle calls");
    return see(x, kind);
  };
  const { value, gradient, hessian } = plan.oracle;
  const oracle: Oracle = {
    ...plan.oracle,
    value: (x) => value(ask(x, "value")),
    gradient: (x) => gradient(ask(x, "gradient")),
    hessian: hessian && ((x) => hessian(ask(x, "hessian"))),
  };
  try {
    seen.converged = drive(subject, { ...plan, oracle }, (x, _t, trial) => {
      if (trial) return false;
      seen.end = see(x, subject.solve ? "return" : "yield");
      return plan.until?.(x);
    }).converged;
  } catch (error) {
    // An error with no cause is a breach of the subject's shape, and not something that its own code threw.
    if (calls <= plan.calls && !(error as Error).cause) throw error;
    if (calls <= plan.calls) seen.error = messageOf((error as Error).cause);
  }
  return { ...seen, isCutOff: calls > plan.calls };
}
