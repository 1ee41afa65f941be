import { differenceFromPlainRun } from "../compare/sameness.js";
import type { Outcome } from "../contract/finding.js";
import type { Subject, UpdateRule } from "../contract/subject.js";
import { Crash, tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import { lengthOf, vectorShapes } from "../execute/shapes.js";
import { InputError } from "../math/input-error.js";
import { scenarioFor } from "../scenarios/recipes.js";
import { planOf } from "../scenarios/recorded.js";
import { ranksOf } from "../subjects/equations.js";
import { isInherited } from "../subjects/inheritance.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn } from "../subjects/settings.js";
import type { Check, Effort, Task } from "./check.js";
import type { SampledSubject } from "./sampling/trial.js";

// A claim says nothing of shapes, so an update rule owes it however x is laid out. Most rules take the same steps on a
// matrix as on a vector. One that does not has its own claims tried again on matrices. Its inherited claims need no
// such run, since the trajectory check compares it with the built-in on matrices.

/** These matrices are square, tall and wide, and the last is past the sides at which libraries factor a matrix. */
const MATRICES = [
  [4, 4],
  [10, 6],
  [6, 10],
  [130, 129],
];
/** A rule may multiply a matrix of more entries than this, so it gets only a few short runs. */
const LARGE = { entries: 1000, effort: { runs: 4, steps: 8, furtherBatch: true } };

type Matrix = number[];

/** The matrix with this many entries that is nearest to square, and is tall if the given one is. */
function folded(entries: number, [rows, columns]: Matrix): Matrix {
  let short = Math.floor(Math.sqrt(entries));
  while (entries % short !== 0) short--;
  return rows > columns ? [entries / short, short] : [short, entries / short];
}

/** The same rule, which is handed each problem's x as a matrix, and is given problems of this one's size. */
function onMatrix(subject: ResolvedSubject, matrix: Matrix): SampledSubject {
  const create: Subject["create"] = (hyper, _, shapes) => {
    const entries = lengthOf(shapes);
    return subject.create?.(hyper, [entries], [folded(entries, matrix)]) as UpdateRule;
  };
  return { ...subject, dimension: lengthOf([matrix]), create } as SampledSubject;
}

const found = new WeakMap<ResolvedSubject, Matrix[]>();

/** The matrices on which a rule takes other steps than on the vector of their entries. */
function matricesTreatedApart(subject: ResolvedSubject): Matrix[] {
  const differs = (matrix: number[]): boolean => {
    const recipe = { label: "a matrix", gradients: "noisy" as const, steps: 3, shapes: [matrix] };
    const plan = planOf(scenarioFor(subject, recipe, 0));
    const flat = { ...plan, shapes: vectorShapes(subject, plan.x0.length) };
    // A rule that throws on a matrix is reported by the checks on recorded gradients.
    return tryRunning(() => differenceFromPlainRun(subject, execute(subject, plan), flat)) !== undefined;
  };
  const matrices = found.get(subject) ?? MATRICES.filter(differs);
  found.set(subject, matrices);
  return matrices;
}

function describedOn(matrix: Matrix, outcome: Outcome): Outcome {
  const layout = matrix[0] > matrix[1] ? "rows" : "columns";
  const sentence =
    `The rule was handed x as the most nearly square matrix, with any longer side as its number of ${layout}. ` +
    "It takes other steps on a matrix than on a vector.";
  const counterexample = outcome.counterexample && { ...outcome.counterexample, matrix };
  return { ...outcome, details: [...outcome.details, sentence], counterexample };
}

async function runOnMatrices(check: Check, subject: ResolvedSubject, task: Task, effort: Effort): Promise<Outcome> {
  const outcome = await task.run(effort);
  const matrices = outcome.verdict === "holds" || outcome.verdict === "certified" ? matricesTreatedApart(subject) : [];
  if (matrices.length === 0) return outcome;
  let tried = false;
  for (const matrix of matrices) {
    const code = onMatrix(subject, matrix);
    const isLarge = lengthOf([matrix]) > LARGE.entries;
    // Only a bound can be broken in a few steps.
    if (isLarge && !task.divisible) continue;
    const again = check.plan(code).find(({ id }) => id === task.id) as Task;
    try {
      const result = await again.run({ ...effort, dimension: code.dimension, ...(isLarge && LARGE.effort) });
      if (result.verdict === "refuted") return describedOn(matrix, result);
      tried = true;
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
    }
  }
  const { certificate: _, proved, ...unproved } = outcome;
  const details = [
    ...outcome.details,
    ...(tried ? ["The rule takes other steps on a matrix than on a vector, and was tried on both."] : []),
    ...(proved ? ["Not certified: the proof is for vectors alone."] : []),
  ];
  return { ...unproved, verdict: "holds", details };
}

/** A check of claims that also tries an update rule's own claims on matrices, where that is another test. */
export function alsoOnMatrices(check: Check): Check {
  return {
    name: check.name,
    plan(subject) {
      const takesMatrices = subject.create && !isBuiltIn(subject) && (ranksOf(subject)?.includes(2) ?? true);
      return check
        .plan(subject)
        .map((task) =>
          takesMatrices && !isInherited(subject, task)
            ? { ...task, run: (effort) => runOnMatrices(check, subject, task, effort) }
            : task,
        );
    },
    replay(subject, counterexample) {
      const { matrix: stored, ...rest } = Object(counterexample);
      if (stored === undefined) return check.replay(subject, counterexample);
      const matrix = MATRICES.find((known) => String(known) === String(stored));
      if (!matrix || !subject.create)
        throw new InputError(`The counterexample's matrix does not suit ${subject.name}.`);
      return Promise.resolve(check.replay(onMatrix(subject, matrix), rest)).then((one) => describedOn(matrix, one));
    },
  };
}
