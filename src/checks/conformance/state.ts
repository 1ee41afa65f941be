import type { Rounding } from "../../compare/rounding.js";
import type { Subject } from "../../contract/subject.js";
import { createRule, type Interference, play, playUnlessRefused, type Trace } from "../../execute/recorded.js";
import { createRandom } from "../../math/random.js";
import type { Vector } from "../../math/vector.js";
import { copyOf } from "../../math/vector.js";
import { optionRecipes, type Recipe, scenarioFor, scenariosFor } from "../../scenarios/recipes.js";
import { describeCoordinate, type Inputs, inputsOf, type Scenario } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { defineCheck, onEachScenario } from "./property.js";
import { departureFromPlainRun } from "./sameness.js";

const STEPS = 9;

/** A way to interrupt a run that must not change it, and what it means if it does. */
interface Interruption {
  meaning: string;
  interference: Interference;
  rounding?: Partial<Rounding>;
}

/** `other` is a different run on the same tensors. */
function interruptions(subject: Subject, inputs: Inputs, other: Inputs): Interruption[] {
  const all: Interruption[] = [
    {
      meaning: "A second run on the same inputs differs: state outlives an instance, or randomness is not f.random().",
      interference: {},
      // Code that cannot repeat a run would excuse itself with each disturbed one.
      rounding: { pairs: 0 },
    },
  ];
  if (subject.solve) return all;
  all.push({
    meaning: "Running a second instance after step 2 changes the first, so they share state.",
    interference: { between: (t) => void (t === 2 && playUnlessRefused(subject, other)) },
  });
  if (inputs.problem || subject.schedule) return all;
  const buffer = new Float64Array(inputs.x0.length);
  all.push({
    meaning: "Its result changes when every gradient comes in the same array, so it keeps g without copying it.",
    interference: {
      hand(g) {
        buffer.set(g);
        return buffer;
      },
    },
  });
  const sample = subject.create && createRule(subject, inputs);
  if (!sample?.save || !sample.load) return all;
  for (const at of [1, 5]) {
    all.push({
      meaning: `Saving after step ${at} and loading into a new instance changes the run, so some state is lost.`,
      interference: {
        between(t, rule) {
          if (t !== at) return undefined;
          const successor = createRule(subject, inputs);
          successor.load?.(rule?.save?.());
          return successor;
        },
      },
    });
  }
  return [
    ...all,
    { meaning: "Calling save() changes the run.", interference: { between: (_, rule) => void rule?.save?.() } },
  ];
}

/** A schedule that the loss does not steer is a function of t. */
function orderFault(subject: Subject, inputs: Inputs, plain: Trace): string[] | undefined {
  const steered = [(t: number) => 1 + t, (t: number) => 1 / (1 + t)].some((loss) =>
    departureFromPlainRun(
      subject,
      play(subject, { ...inputs, losses: inputs.losses.map((_, t) => loss(t)) }),
      inputs,
      plain,
    ),
  );
  if (steered) return undefined;
  const steps = [...plain.rows.keys()];
  const random = createRandom(inputs.seed);
  const orders = {
    "twice for each t": steps.slice(0, 200).flatMap((t) => [t, t]),
    "for steps out of order": Array.from({ length: 12 }, () => random.integer(0, Math.min(200, steps.length - 1))),
  };
  for (const [how, order] of Object.entries(orders)) {
    const { rows } = play(subject, inputs, { order });
    const answers = { rows: [...plain.rows] };
    for (const [k, row] of rows.entries()) answers.rows[order[k]] = row;
    const difference = departureFromPlainRun(subject, answers, inputs, plain);
    if (difference)
      return [`Asked ${how}, it gives other rates, so a rate depends on what was asked before.`, difference];
  }
  return undefined;
}

function stateFault(subject: ResolvedSubject, scenario: Scenario): string[] | undefined {
  const inputs = inputsOf(scenario);
  const plain = playUnlessRefused(subject, inputs);
  if (!plain) return undefined;
  const { hyper } = scenarioFor(subject, { label: scenario.label }, scenario.seed + 1);
  const other = inputsOf({
    ...scenario,
    hyper,
    seed: scenario.seed + 1,
    steps: subject.schedule ? 7 : 3,
    mayRefuse: true,
  });
  for (const { meaning, interference, rounding } of interruptions(subject, inputs, other)) {
    const difference = departureFromPlainRun(subject, play(subject, inputs, interference), inputs, plain, rounding);
    if (difference) return [meaning, difference];
  }
  return subject.schedule && subject.algorithm !== "reduce-on-plateau" ? orderFault(subject, inputs, plain) : undefined;
}

/** A transform may work in place, if it returns the array that it was given. */
function inputFault(subject: Subject, scenario: Scenario): string[] | undefined {
  const inputs = inputsOf(scenario);
  const handed: Vector[] = [];
  const settings: { given: unknown; was: string }[] = [];
  const watch = <T extends unknown[], R>(make?: (...given: T) => R) =>
    make &&
    ((...given: T): R => {
      settings.push({ given, was: JSON.stringify(given) });
      return make.apply(subject, given);
    });
  const watched = {
    ...subject,
    create: watch(subject.create),
    schedule: watch(subject.schedule),
    transform: watch(subject.transform),
  };
  settings.push({ given: inputs.tensors, was: JSON.stringify(inputs.tensors) });
  const { rows } = play(watched, inputs, { hand: (g) => handed[handed.push(copyOf(g)) - 1] });
  for (const [t, g] of handed.entries()) {
    if (subject.transform && g.every((value, i) => Object.is(value, rows[t][i]))) continue;
    const index = g.findIndex((value, i) => value !== inputs.gradients[t][i]);
    if (index < 0) continue;
    return [
      `It overwrites the gradient that it was given at step ${t + 1}, in ${describeCoordinate(inputs.shapes, index)}.`,
    ];
  }
  const changed = settings.some(({ given, was }) => JSON.stringify(given) !== was);
  return changed ? ["It changes the hyper, sizes, shapes or tensor options that it was given."] : undefined;
}

export const stateCheck = defineCheck("state", (subject) => {
  if (subject.lineSearch) return [];
  const length = subject.schedule ? {} : { steps: STEPS };
  const plain: Recipe = { label: subject.schedule ? "ordinary settings" : "noisy gradients", gradients: "noisy" };
  const recipes = [plain, ...(subject.schedule ? [plain, plain] : []), ...optionRecipes(subject, 1)].map(
    (recipe): Recipe => ({ ...recipe, ...length, gradients: "swinging", quadratic: true }),
  );
  const unaffected = onEachScenario({
    id: "interruptions",
    statement: "a run depends on its inputs alone, however it is interrupted",
    hygiene: true,
    scenarios: ({ seed }) => scenariosFor(subject, recipes, seed),
    fault: (scenario) => stateFault(subject, scenario),
  });
  if (subject.method ?? subject.solve) return [unaffected];
  const unchanged = onEachScenario({
    id: "inputs",
    statement: "leaves its inputs unchanged",
    hygiene: true,
    scenarios: ({ seed }) =>
      scenariosFor(
        subject,
        recipes.filter(({ mayRefuse }) => !mayRefuse),
        seed,
      ),
    fault: (scenario) => inputFault(subject, scenario),
  });
  return [unaffected, unchanged];
});
