import { type ClassName, grantedConstants, type Known } from "../contract/classes.js";
import type { OwnProblem } from "../contract/subject.js";
import { parseFormula, requireSymbols } from "../math/formula.js";
import { InputError, messageOf } from "../math/input-error.js";
import { createRandom } from "../math/random.js";
import { dot, squaredDistance } from "../math/vector.js";
import { findClassViolation } from "./class-inequalities.js";
import { describeConstants } from "./describe.js";
import type { Objective, Problem } from "./problem.js";

const MEMBERSHIP_PAIRS = 400;

/** The classes that contain each class, with the same constants. */
const WIDER: Partial<Record<ClassName, readonly ClassName[]>> = {
  quadratic: ["smooth-strongly-convex", "smooth-convex", "smooth"],
  "smooth-strongly-convex": ["smooth-convex", "smooth"],
  "smooth-convex": ["smooth"],
};

export function belongsTo(own: OwnProblem, name: ClassName): boolean {
  return own.class === name || (WIDER[own.class]?.includes(name) ?? false);
}

async function differentiate(expression: string, declared?: readonly string[]): Promise<Objective & { size: number }> {
  const formula = parseFormula(expression);
  const variables = declared ?? [...formula.symbols].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  requireSymbols(expression, variables);
  const { derivative } = await import("./derivative.js");
  const slopes = variables.map((variable) =>
    parseFormula(derivative(formula.toString(), variable, { simplify: false }).toString()).compile({}, variables),
  );
  return {
    size: variables.length,
    value: formula.compile({}, variables),
    gradient: (x, out) => out.set(slopes.map((slope) => slope(x))),
  };
}

async function objectiveOf(own: OwnProblem): Promise<Objective> {
  const { expression, value, gradient, x0 } = own;
  if (expression !== undefined) {
    const objective = await differentiate(expression, own.variables);
    if (objective.size !== x0.length) throw new Error(`it has ${objective.size} variables, but x0 has ${x0.length}`);
    return objective;
  }
  if (!value || !gradient) throw new Error("give an expression, or both value and gradient");
  return {
    value: (x) => value(x.slice()),
    gradient(x, out) {
      const g = gradient(x.slice());
      if (g?.length !== x.length) throw new Error(`its gradient has length ${g?.length} instead of ${x.length}`);
      out.set(g);
    },
  };
}

function constantsIn(name: ClassName, own: OwnProblem): Partial<Known> {
  const radius = Math.sqrt(squaredDistance(own.x0, own.minimizer));
  const all: Partial<Known> = { L: own.L, mu: own.mu, lipschitz: own.lipschitz, radius };
  const granted = grantedConstants(name).filter((key) => key in all);
  const missing = granted.find((key) => all[key] === undefined);
  if (missing) throw new Error(`a ${name} problem must declare ${missing}`);
  if (radius === 0) throw new Error("x0 is the minimizer, so there is nothing to converge");
  return Object.fromEntries(granted.map((key) => [key, all[key]]));
}

/** Builds a user's problem as a member of the class `name`, once its declared constants have been tested. */
export async function buildOwnProblem(own: OwnProblem, name: ClassName = own.class): Promise<Problem> {
  try {
    const [x0, minimizer] = [Float64Array.from(own.x0), Float64Array.from(own.minimizer)];
    if (x0.length !== minimizer.length) throw new Error("x0 and minimizer differ in length");
    const objective = await objectiveOf(own);
    const minimum = objective.value(minimizer);
    const asMemberOf = (name: ClassName, constants = constantsIn(name, own)): Problem => ({
      ...objective,
      class: name,
      describe: () => `your problem "${own.name}", ${describeConstants({ constants })}`,
      x0,
      minimizer,
      constants,
      gap: (x) => objective.value(x) - minimum,
      valueSize: Math.abs(minimum) + (own.L ?? 0) * dot(minimizer, minimizer) + Math.abs(objective.value(x0)),
    });
    const violation = findClassViolation(asMemberOf(own.class), createRandom(0), MEMBERSHIP_PAIRS);
    if (violation) throw new Error(violation);
    return asMemberOf(name);
  } catch (error) {
    const cause = messageOf(error).replace(/([^.?])$/, "$1.");
    throw new InputError(`The problem "${own.name}" is at fault, not the optimizer: ${cause}`);
  }
}
