import type { Rounding } from "../../compare/rounding.js";
import { definitionOf } from "../../compare/variants.js";
import { play } from "../../execute/recorded.js";
import { createRandom, normalVector, type Random, unitVector } from "../../math/random.js";
import { addScaled, dot, type Vector } from "../../math/vector.js";
import type { Invariance } from "../../optimizers/options.js";
import { isDriven, type Recipe, scenariosFor } from "../../scenarios/recipes.js";
import { type Inputs, inputsOf, type Scenario, spansOf } from "../../scenarios/recorded.js";
import { exercisedOptions, settingsWith } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { judgedAsSolver } from "../../subjects/scope.js";
import { builtInOf } from "../../subjects/settings.js";
import { defineCheck, onEachScenario } from "./property.js";
import { departureFromPlainRun } from "./sameness.js";

/** The same problem posed another way, and how a point of it is carried back. */
interface Posing {
  posed: Inputs;
  back?(x: Vector): Vector;
  /** Replaces the inputs of the plain run. */
  plain?: Inputs;
  rounding?: Partial<Rounding>;
}

type Pose = (inputs: Inputs, random: Random, subject: ResolvedSubject) => Posing;

/** An orthogonal change of coordinates acts alike on points and gradients. */
function orthogonal(inputs: Inputs, there: (x: Vector) => Vector, back: (x: Vector) => Vector): Posing {
  return { posed: { ...inputs, x0: there(inputs.x0), gradients: inputs.gradients.map(there) }, back };
}

function reordered(inputs: Inputs, order: number[]): Posing {
  const position = order.map((_, i) => order.indexOf(i));
  return orthogonal(
    inputs,
    (x) => x.map((_, i) => x[order[i]]),
    (x) => x.map((_, i) => x[position[i]]),
  );
}

function scaled(inputs: Inputs, factor: number): Inputs {
  const gradients = inputs.gradients.map((g) => g.map((slope) => factor * slope));
  return { ...inputs, gradients, curvature: factor * inputs.curvature };
}

const POSES: Record<Invariance | "groups" | "maximize", [change: string, pose: Pose]> = {
  translation: [
    "Shifting the start",
    (inputs, random) => {
      const shift = normalVector(random, inputs.x0.length);
      return { posed: { ...inputs, x0: addScaled(shift.slice(), 1, inputs.x0) }, back: (x) => addScaled(x, -1, shift) };
    },
  ],
  rotation: [
    "Rotating the coordinates",
    (inputs, random) => {
      const normals = [0, 1].map(() => unitVector(random, inputs.x0.length));
      const mirror = (x: Vector, normal: Vector): Vector => addScaled(x, -2 * dot(x, normal), normal);
      return orthogonal(
        inputs,
        (x) => normals.reduce(mirror, x.slice()),
        (x) => normals.reduceRight(mirror, x),
      );
    },
  ],
  permutation: [
    "Shuffling the coordinates",
    (inputs, random) => {
      const ranks = inputs.x0.map(random.uniform);
      return reordered(
        inputs,
        [...ranks.keys()].sort((a, b) => ranks[a] - ranks[b]),
      );
    },
  ],
  reflection: [
    "Negating the start and every gradient",
    (inputs) => {
      const negate = (x: Vector): Vector => x.map((value) => -value);
      return orthogonal(inputs, negate, negate);
    },
  ],
  // Both scales are so large that ε and a starting accumulator vanish to float32's eye, and neither overflows it.
  "gradient-scale": [
    "Multiplying every gradient by 1,024",
    (inputs, _, { precision }) => ({
      plain: scaled(inputs, 2 ** 26),
      posed: scaled(inputs, 2 ** 36),
      rounding: precision === "bfloat16" ? {} : { precision: "float32" },
    }),
  ],
  "tensor-split": [
    "Joining the tensors into one",
    (inputs, _, { ranks = [1] }) => {
      const rank = Math.max(...ranks);
      const joined = [inputs.x0.length, ...new Array<number>(Math.max(0, rank - 1)).fill(1)];
      return { posed: rank > 0 ? { ...inputs, shapes: [joined] } : inputs };
    },
  ],
  "tensor-order": [
    "Listing the tensors in reverse",
    (inputs) => {
      const indices = [...inputs.x0.keys()];
      const { posed, back } = reordered(
        inputs,
        spansOf(inputs.shapes)
          .reverse()
          .flatMap((span) => indices.slice(...span)),
      );
      return { posed: { ...posed, shapes: inputs.shapes.toReversed() }, back };
    },
  ],
  groups: [
    "Giving the rate to every tensor as its own setting",
    (inputs) => {
      const { learningRate } = inputs.hyper;
      const tensors = inputs.rates.map(() => inputs.shapes.map(() => ({ hyper: { learningRate } })));
      const rates = inputs.rates.map((rate) => rate / 2);
      return { posed: { ...inputs, hyper: { ...inputs.hyper, learningRate: learningRate / 2 }, rates, tensors } };
    },
  ],
  maximize: [
    "Maximising −f",
    (inputs) => ({ posed: { ...scaled(inputs, -1), hyper: { ...inputs.hyper, maximize: !inputs.hyper.maximize } } }),
  ],
};

type Name = keyof typeof POSES;

/** Those that it declares, those of its algorithm, and those that its options imply. Weight decay pulls towards 0. */
function invariancesOf(subject: ResolvedSubject): Name[] {
  const builtIn = builtInOf(subject);
  const decays = Boolean(settingsWith(subject).weightDecay);
  const inherited = (builtIn && !isDriven(subject) && definitionOf(builtIn)?.invariances) || [];
  const implied =
    subject.create && !isDriven(subject) ? exercisedOptions(subject).filter((option) => option in POSES) : [];
  const names = [...inherited.filter((name) => !(decays && name === "translation")), ...implied];
  return [...new Set([...names, ...(subject.invariances ?? [])])] as Name[];
}

function fault(subject: ResolvedSubject, name: Name, scenario: Scenario): string[] | undefined {
  const inputs = inputsOf(scenario);
  const [change, pose] = POSES[name];
  const {
    posed,
    back = (x: Vector) => x,
    plain = inputs,
    rounding,
  } = pose(inputs, createRandom(scenario.seed), subject);
  const { length } = inputs.x0;
  const { rows, start } = play(subject, posed);
  const level = rows.reduce((most, row) => row.reduce((size, value) => Math.max(size, Math.abs(value) || 0), most), 0);
  // A transform returns gradients, which a shift does not move.
  const carry = (x: Vector): Vector => (subject.transform && name === "translation" ? x : back(x));
  for (const row of rows)
    for (let from = 0; from < row.length; from += length) row.set(carry(row.slice(from, from + length)), from);
  const actual = { rows, start: start && inputs.x0 };
  const difference = departureFromPlainRun(subject, actual, plain, undefined, { level, ...rounding });
  return difference ? [`${change} changes the run, which breaks the invariance "${name}".`, difference] : undefined;
}

export const invarianceCheck = defineCheck("invariance", (subject) => {
  const names = subject.schedule || judgedAsSolver(subject) ? [] : invariancesOf(subject);
  if (names.length === 0) return [];
  const recipe: Recipe = { label: "noisy gradients", gradients: "noisy", steps: 8 };
  return [
    onEachScenario({
      id: "invariances",
      statement: `is unchanged by ${names.join(", ")}`,
      hygiene: subject.algorithm === undefined,
      scenarios: ({ seed }) => scenariosFor(subject, [recipe, recipe], seed),
      fault(scenario) {
        for (const name of names) {
          const sentences = fault(subject, name, scenario);
          if (sentences) return sentences;
        }
        return undefined;
      },
    }),
  ];
});
