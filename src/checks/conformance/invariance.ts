import { definitionOf } from "../../algorithms/shared/definition.js";
import type { Invariance } from "../../algorithms/shared/options.js";
import type { Rounding } from "../../compare/rounding.js";
import { differenceFromPlainRun } from "../../compare/sameness.js";
import { isHalf } from "../../contract/subject.js";
import { execute } from "../../execute/execute.js";
import type { RecordedPlan } from "../../execute/plan.js";
import { fitRank, spansOf } from "../../execute/shapes.js";
import { createRandom, normalVector, type Random, unitVector } from "../../math/random.js";
import { addScaled, dot, type Vector } from "../../math/vector.js";
import { isDriven, type Recipe } from "../../scenarios/recipes.js";
import { planOf, type Scenario } from "../../scenarios/recorded.js";
import { exercisedOptions, settingsWith } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { judgedAsSolver } from "../../subjects/scope.js";
import { builtInOf } from "../../subjects/settings.js";
import { onEachScenario } from "./each-scenario.js";

/** The same problem posed another way, and how a point of it is carried back. */
interface Posing {
  posed: RecordedPlan;
  back?(x: Vector): Vector;
  /** Replaces the inputs of the plain run. */
  plain?: RecordedPlan;
  rounding?: Partial<Rounding>;
}

type Pose = (plan: RecordedPlan, random: Random, subject: ResolvedSubject) => Posing;

/** An orthogonal change of coordinates acts alike on points and gradients. */
function orthogonal(plan: RecordedPlan, there: (x: Vector) => Vector, back: (x: Vector) => Vector): Posing {
  return { posed: { ...plan, x0: there(plan.x0), gradients: plan.gradients.map(there) }, back };
}

function reordered(plan: RecordedPlan, order: number[]): Posing {
  const position = order.map((_, i) => order.indexOf(i));
  return orthogonal(
    plan,
    (x) => x.map((_, i) => x[order[i]]),
    (x) => x.map((_, i) => x[position[i]]),
  );
}

function scaled(plan: RecordedPlan, factor: number): RecordedPlan {
  const gradients = plan.gradients.map((g) => g.map((slope) => factor * slope));
  return { ...plan, gradients, curvature: factor * plan.curvature };
}

const POSES: Record<Invariance | "groups" | "maximize", [change: string, pose: Pose]> = {
  translation: [
    "Shifting the start",
    (plan, random) => {
      const shift = normalVector(random, plan.x0.length);
      return { posed: { ...plan, x0: addScaled(shift.slice(), 1, plan.x0) }, back: (x) => addScaled(x, -1, shift) };
    },
  ],
  rotation: [
    "Rotating the coordinates",
    (plan, random) => {
      const normals = [0, 1].map(() => unitVector(random, plan.x0.length));
      const mirror = (x: Vector, normal: Vector): Vector => addScaled(x, -2 * dot(x, normal), normal);
      return orthogonal(
        plan,
        (x) => normals.reduce(mirror, x.slice()),
        (x) => normals.reduceRight(mirror, x),
      );
    },
  ],
  permutation: [
    "Shuffling the coordinates",
    (plan, random) => {
      const ranks = plan.x0.map(random.uniform);
      return reordered(
        plan,
        [...ranks.keys()].sort((a, b) => ranks[a] - ranks[b]),
      );
    },
  ],
  reflection: [
    "Negating the start and every gradient",
    (plan) => {
      const negate = (x: Vector): Vector => x.map((value) => -value);
      return orthogonal(plan, negate, negate);
    },
  ],
  // Both scales are so large that ε and a starting accumulator vanish to float32's eye, and neither overflows it.
  "gradient-scale": [
    "Multiplying every gradient by 1,024",
    (plan, _, { precision }) => {
      const least = precision === "float16" ? 2 ** 4 : 2 ** 26;
      const rounding: Partial<Rounding> = isHalf(precision) ? {} : { precision: "float32" };
      return { plain: scaled(plan, least), posed: scaled(plan, 1024 * least), rounding };
    },
  ],
  "tensor-split": [
    "Joining the tensors into one",
    (plan, _, { ranks = [1] }) => {
      const rank = Math.max(...ranks);
      return { posed: rank > 0 ? { ...plan, shapes: [fitRank([plan.x0.length], rank)] } : plan };
    },
  ],
  "tensor-order": [
    "Listing the tensors in reverse",
    (plan) => {
      const indices = [...plan.x0.keys()];
      const { posed, back } = reordered(
        plan,
        spansOf(plan.shapes)
          .reverse()
          .flatMap((span) => indices.slice(...span)),
      );
      return { posed: { ...posed, shapes: plan.shapes.toReversed() }, back };
    },
  ],
  groups: [
    "Giving the rate to every tensor as its own setting",
    (plan) => {
      const { learningRate } = plan.hyper;
      const tensors = plan.rates.map(() => plan.shapes.map(() => ({ hyper: { learningRate } })));
      const rates = plan.rates.map((rate) => rate / 2);
      return { posed: { ...plan, hyper: { ...plan.hyper, learningRate: learningRate / 2 }, rates, tensors } };
    },
  ],
  maximize: [
    "Maximising −f",
    (plan) => ({ posed: { ...scaled(plan, -1), hyper: { ...plan.hyper, maximize: !plan.hyper.maximize } } }),
  ],
};

type Name = keyof typeof POSES;

/**
 * A subject owes the invariances that it declares, those of its algorithm, and those that its options imply. Some
 * settings break one: weight decay pulls towards 0, and a cautious mask is scaled for each tensor.
 */
function invariancesOf(subject: ResolvedSubject): Name[] {
  const builtIn = builtInOf(subject);
  const { weightDecay, cautious } = settingsWith(subject);
  const broken = [
    weightDecay && "translation",
    cautious && "tensor-split",
    cautious && "permutation",
    cautious && "rotation",
    // Float16 has no room for two scales that are both far above ε.
    subject.precision === "float16" && "gradient-scale",
  ];
  const inherited = (builtIn && !isDriven(subject) && definitionOf(builtIn)?.invariances) || [];
  const implied =
    subject.create && !isDriven(subject) ? exercisedOptions(subject).filter((option) => option in POSES) : [];
  const names = [...inherited.filter((name) => !broken.includes(name)), ...implied];
  return [...new Set([...names, ...(subject.invariances ?? [])])] as Name[];
}

function faultUnder(subject: ResolvedSubject, name: Name, scenario: Scenario): string[] | undefined {
  const plan = planOf(scenario);
  const [change, pose] = POSES[name];
  const { posed, back = (x: Vector) => x, plain = plan, rounding } = pose(plan, createRandom(scenario.seed), subject);
  const { length } = plan.x0;
  const { rows, start } = execute(subject, posed);
  const level = rows.reduce((most, row) => row.reduce((size, value) => Math.max(size, Math.abs(value) || 0), most), 0);
  // A transform returns gradients, which a shift does not move.
  const carry = (x: Vector): Vector => (subject.transform && name === "translation" ? x : back(x));
  for (const row of rows)
    for (let from = 0; from < row.length; from += length) row.set(carry(row.slice(from, from + length)), from);
  const actual = { rows, start: start && plan.x0 };
  const difference = differenceFromPlainRun(subject, actual, plain, undefined, { level, ...rounding });
  return difference ? [`${change} changes the run, which breaks the invariance "${name}".`, difference] : undefined;
}

const NOISY: Recipe = { label: "noisy gradients", gradients: "noisy", steps: 8 };

export const invariances = onEachScenario({
  id: "invariances",
  statement: (subject) => `is unchanged by ${invariancesOf(subject).join(", ")}`,
  applies: (subject) => subject.shape !== "schedule" && !judgedAsSolver(subject) && invariancesOf(subject).length > 0,
  referenceFree: ({ algorithm }) => algorithm === undefined,
  recipes: () => [NOISY, NOISY],
  judge(subject, scenario) {
    for (const name of invariancesOf(subject)) {
      const fault = faultUnder(subject, name, scenario);
      if (fault) return { fault };
    }
    return {};
  },
});
