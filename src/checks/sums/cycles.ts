import type { Oracle, Subject } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import { copyOf, freshVector, scale, type Vector } from "../../math/vector.js";
import { smoothStronglyConvex } from "../../problems/parts/classes/smooth-convex.js";
import { hardInstances, type Instance } from "../../problems/parts/instance.js";
import { Unanswerable } from "../../problems/parts/part-class.js";
import type { Term } from "../../problems/parts/setting.js";
import type { Positions } from "../../problems/parts/steps.js";
import { isRandom } from "../../problems/parts/sum.js";
import type { SumClaim } from "../../subjects/resolved.js";
import { cycleHorizon, searchCycles } from "../../worst-case/attack/cycles.js";
import { NotFixedStep } from "../../worst-case/probe.js";
import { Coefficients } from "./coefficients.js";
import { settingAt } from "./trial.js";

function canCycle({ class: { member }, constants }: Term): boolean {
  return member === smoothStronglyConvex.member && constants.mu > 0;
}

function refuse(): never {
  throw new NotFixedStep("asks for more than the gradient of the smooth part");
}

/** The oracle of a sum in which one part has this gradient, and the others are zero. */
function oracleWith(index: number, gradient: (x: Vector) => Vector): Oracle {
  const neither = { value: refuse, gradient: refuse, random: refuse, linearMinimizer: refuse, start: refuse };
  const own: Oracle = { ...neither, operator: (x) => gradient(x as Vector), resolvent: refuse };
  const zero: Oracle = { ...neither, operator: (x) => freshVector(x.length), resolvent: (z) => copyOf(z) };
  return { ...neither, part: (which) => (which === index ? own : zero) };
}

/**
 * A problem on which fixed-step code's coefficients cycle, where a part is smooth and strongly convex. Few functions make
 * them do so, and a random search misses those.
 */
export function cyclingInstance(subject: Subject, claim: SumClaim, positions: Positions): Instance | undefined {
  const { terms, parts, unit } = settingAt(claim, 1, positions);
  const index = terms.findIndex(canCycle);
  if (index < 0 || parts.some(isRandom)) return undefined;
  const { L, mu } = terms[index].constants;
  const steps = cycleHorizon(mu / L);
  const setting = settingAt(claim, steps, positions);
  try {
    const coefficients = new Coefficients(subject, setting);
    const { envelope, lasts } = searchCycles(mu / L, steps, 1, (x0, gradients) =>
      coefficients.run(
        x0,
        oracleWith(terms[index].part, (x) => scale(gradients(x), L)),
      ),
    );
    if (!lasts) return undefined;
    const [plain] = hardInstances(setting, 0);
    const members: Instance["members"] = plain.members.with(index, {
      form: "piecewise",
      vectors: envelope.points.map(([point]) => [point, 0]),
      numbers: envelope.heights.map((height) => (height * L) / unit),
    });
    return { ...plain, members };
  } catch (error) {
    // Code that throws here is found out by the runs on real problems.
    if ([NotFixedStep, InputError, Unanswerable].some((kind) => error instanceof kind)) return undefined;
    throw error;
  }
}
