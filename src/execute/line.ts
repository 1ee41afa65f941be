import type { Line, Subject } from "../contract/subject.js";
import { InputError } from "../math/input-error.js";
import { blamed } from "./blame.js";
import { heartbeat } from "./heartbeat.js";
import type { LinePlan, LineTrace } from "./plan.js";

/** This limit is far more calls than any line search makes. */
export const MAX_LINE_CALLS = 5000;

export function executeLine(subject: Subject, { hyper, line }: LinePlan): LineTrace {
  const calls: LineTrace["calls"] = [];
  const noting = (kind: keyof Line) => (a: number) => {
    if (calls.push({ a, kind }) > MAX_LINE_CALLS) throw new Error("out of calls");
    return line[kind](a);
  };
  heartbeat();
  const search = blamed(subject, "while setting up its line search", () => subject.lineSearch?.({ ...hyper }));
  if (typeof search !== "function") throw new InputError(`${subject.name}: lineSearch must return a function of φ.`);
  try {
    return { calls, ending: "returned", result: search({ value: noting("value"), slope: noting("slope") }) };
  } catch (result) {
    return { calls, ending: calls.length > MAX_LINE_CALLS ? "cut-off" : "threw", result };
  }
}
