import type { Rounding } from "../../compare/rounding.js";
import { differenceFromPlainRun } from "../../compare/sameness.js";
import type { Subject } from "../../contract/subject.js";
import { execute } from "../../execute/execute.js";
import { startRule } from "../../execute/instance.js";
import type { RecordedPlan, Trace } from "../../execute/plan.js";
import { executeUnlessRefused } from "../../execute/recorded.js";
import { createRandom } from "../../math/random.js";
import { optionRecipes, type Recipe, scenarioFor } from "../../scenarios/recipes.js";
import { describeCoordinate, planOf, type Scenario } from "../../scenarios/recorded.js";
import { algorithmOf } from "../../scenarios/settings.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { onEachScenario } from "./each-scenario.js";

const STEPS = 9;

/** A way to interrupt a run that must not change it, and what it means if it does. */
interface Interruption extends Pick<RecordedPlan, "events" | "sharedGradient"> {
  meaning: string;
  rounding?: Partial<Rounding>;
}

/** `other` is a different run on the same tensors. */
function* interruptions(subject: Subject, plan: RecordedPlan, other: RecordedPlan): Generator<Interruption> {
  yield {
    meaning: "A second run on the same inputs differs: state outlives an instance, or randomness is not f.random().",
    // Code that cannot repeat a run would excuse itself with each disturbed one.
    rounding: { pairs: 0 },
  };
  if (subject.solve) return;
  yield {
    meaning: "Running a second instance after step 2 changes the first, so they share state.",
    events: [{ after: 2, type: "interleave", plan: other }],
  };
  if (plan.problem || subject.schedule) return;
  yield {
    meaning: "Its result changes when every gradient comes in the same array, so it keeps g without copying it.",
    sharedGradient: true,
  };
  const sample = subject.create && startRule(subject, plan.hyper, plan.shapes);
  if (!sample?.save || !sample.load) return;
  for (const after of [1, 5]) {
    yield {
      meaning: `Saving after step ${after} and loading into a new instance changes the run, so some state is lost.`,
      events: [{ after, type: "resume" }],
    };
  }
  yield {
    meaning: "Calling save() changes the run.",
    events: plan.rates.map((_, t) => ({ after: t + 1, type: "save" })),
  };
}

/** A schedule that the loss does not steer is a function of t. */
function orderFault(subject: Subject, plan: RecordedPlan, plain: Trace): string[] | undefined {
  const steered = [(t: number) => 1 + t, (t: number) => 1 / (1 + t)].some((loss) =>
    differenceFromPlainRun(
      subject,
      execute(subject, { ...plan, losses: plan.losses.map((_, t) => loss(t)) }),
      plan,
      plain,
    ),
  );
  if (steered) return undefined;
  const steps = [...plain.rows.keys()];
  const random = createRandom(plan.seed);
  const orders = {
    "twice for each t": steps.slice(0, 200).flatMap((t) => [t, t]),
    "for steps out of order": Array.from({ length: 12 }, () => random.integer(0, Math.min(200, steps.length - 1))),
  };
  for (const [how, order] of Object.entries(orders)) {
    const { rows } = execute(subject, { ...plan, order });
    const answers = { rows: [...plain.rows] };
    for (const [k, row] of rows.entries()) answers.rows[order[k]] = row;
    const difference = differenceFromPlainRun(subject, answers, plan, plain);
    if (difference)
      return [`Asked ${how}, it gives other rates, so a rate depends on what was asked before.`, difference];
  }
  return undefined;
}

function stateFault(subject: ResolvedSubject, scenario: Scenario): string[] | undefined {
  const plan = planOf(scenario);
  const plain = executeUnlessRefused(subject, plan);
  if (!plain) return undefined;
  const { hyper } = scenarioFor(subject, { label: scenario.label }, scenario.seed + 1);
  const other = planOf({
    ...scenario,
    hyper,
    seed: scenario.seed + 1,
    steps: subject.schedule ? 7 : 3,
    mayRefuse: true,
  });
  for (const { meaning, rounding, ...change } of [...interruptions(subject, plan, other)]) {
    const difference = differenceFromPlainRun(subject, execute(subject, { ...plan, ...change }), plan, plain, rounding);
    if (difference) return [meaning, difference];
  }
  return subject.schedule && !algorithmOf(subject)?.readsLoss ? orderFault(subject, plan, plain) : undefined;
}

/** A transform may work in place, if it returns the array that it was given. */
function inputFault(subject: Subject, scenario: Scenario): string[] | undefined {
  const plan = planOf(scenario);
  const { rows, watched } = execute(subject, { ...plan, watchArguments: true });
  for (const [t, g] of watched?.gradients.entries() ?? []) {
    if (subject.transform && g.every((value, i) => Object.is(value, rows[t][i]))) continue;
    const index = g.findIndex((value, i) => value !== plan.gradients[t][i]);
    if (index < 0) continue;
    return [
      `It overwrites the gradient that it was given at step ${t + 1}, in ${describeCoordinate(plan.shapes, index)}.`,
    ];
  }
  return watched?.changedSettings
    ? ["It changes the hyper, sizes, shapes or tensor options that it was given."]
    : undefined;
}

function recipesFor(subject: ResolvedSubject): Recipe[] {
  const isSchedule = subject.shape === "schedule";
  const labels = isSchedule ? new Array<string>(3).fill("ordinary settings") : ["noisy gradients"];
  const common = { gradients: "swinging", quadratic: true, ...(!isSchedule && { steps: STEPS }) } as const;
  return [...labels.map((label) => ({ label })), ...optionRecipes(subject, 1)].map((one) => ({ ...one, ...common }));
}

export const survivesInterruptions = onEachScenario({
  id: "interruptions",
  statement: "a run depends on its inputs alone, however it is interrupted",
  applies: ({ shape }) => shape !== "lineSearch",
  referenceFree: true,
  recipes: recipesFor,
  judge: (subject, scenario) => ({ fault: stateFault(subject, scenario) }),
});

export const leavesInputs = onEachScenario({
  id: "inputs",
  statement: "leaves its inputs unchanged",
  applies: ({ shape }) => shape === "create" || shape === "schedule" || shape === "transform",
  referenceFree: true,
  recipes: (subject) => recipesFor(subject).filter(({ mayRefuse }) => !mayRefuse),
  judge: (subject, scenario) => ({ fault: inputFault(subject, scenario) }),
});
