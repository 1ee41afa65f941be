import { differenceFromPlainRun } from "../../compare/sameness.js";
import type { Subject } from "../../contract/subject.js";
import { execute } from "../../execute/execute.js";
import type { RecordedPlan, Trace } from "../../execute/plan.js";
import { executeUnlessRefused } from "../../execute/recorded.js";
import { lengthOf } from "../../execute/shapes.js";
import { createRandom } from "../../math/random.js";
import type { Recipe } from "../../scenarios/recipes.js";
import { describeCoordinate, planOf, type Scenario } from "../../scenarios/recorded.js";
import { algorithmOf } from "../../scenarios/settings.js";
import { networkRecipes, optionRecipes } from "../../scenarios/standard-recipes.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isBuiltIn } from "../../subjects/settings.js";
import type { Judgement } from "../property.js";
import { onEachScenario } from "./each-scenario.js";
import { type InterruptionKind, judgeInterruptions, resumesOf } from "./interruptions.js";

const STEPS = 9;
/** The length of the run that is resumed late. The built-ins share one way of saving, and take a shorter one. */
const LATE = { own: 1100, builtIn: 70 };
/** A rule's run with more values than this is only resumed, since the small ones show every other fault. */
const SMALL_RUN = 2000;
const EVERY_KIND: InterruptionKind[] = ["repeat", "second-instance", "shared-gradient", "resume", "rebuild", "save"];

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

function judgeState(subject: ResolvedSubject, scenario: Scenario): Judgement {
  const isSmall = scenario.steps * lengthOf(scenario.shapes) <= SMALL_RUN;
  const judgement = judgeInterruptions(subject, scenario, isSmall || subject.schedule ? EVERY_KIND : ["resume"]);
  if (!subject.schedule || algorithmOf(subject)?.readsLoss || (judgement.fault && !judgement.crash)) return judgement;
  const plan = planOf(scenario);
  const plain = executeUnlessRefused(subject, plan);
  const fault = plain && orderFault(subject, plan, plain);
  return fault ? { fault } : judgement;
}

/** A transform may work in place, if it returns the array that it was given. */
function judgeInputs(subject: Subject, scenario: Scenario): Judgement {
  const plan = planOf(scenario);
  const { rows, watched } = execute(subject, { ...plan, watchArguments: true });
  if (watched?.changedSettings) {
    return { fault: ["It changes the hyper, sizes, shapes or tensor options that it was given."] };
  }
  for (const [t, g] of watched?.gradients.entries() ?? []) {
    if (subject.transform && g.every((value, i) => Object.is(value, rows[t][i]))) continue;
    const index = g.findIndex((value, i) => value !== plan.gradients[t][i]);
    if (index < 0) continue;
    if (subject.framework === "pytorch") {
      return { report: { note: "It overwrites .grad, as some of PyTorch's own optimizers do." } };
    }
    const place = describeCoordinate(plan.shapes, index);
    return { fault: [`It overwrites the gradient that it was given at step ${t + 1}, in ${place}.`] };
  }
  return {};
}

function recipesFor(subject: ResolvedSubject): Recipe[] {
  const isSchedule = subject.shape === "schedule";
  const labels = isSchedule ? new Array<string>(3).fill("ordinary settings") : ["noisy gradients"];
  const common = { gradients: "swinging", quadratic: true, ...(!isSchedule && { steps: STEPS }) } as const;
  return [...labels.map((label) => ({ label })), ...optionRecipes(subject, 1)].map((one) => ({ ...one, ...common }));
}

/** State may first appear, or first matter, late in a run or on a large matrix. */
function resumedRecipes(subject: ResolvedSubject): Recipe[] {
  if (!subject.create || resumesOf(subject).length === 0) return [];
  const late: Recipe = { label: "a long run", tensors: "one", gradients: "noisy" };
  if (isBuiltIn(subject)) return [{ ...late, steps: LATE.builtIn }];
  return [{ ...late, steps: LATE.own }, ...networkRecipes(subject)];
}

export const survivesInterruptions = onEachScenario({
  id: "interruptions",
  statement: (subject) =>
    `a run depends on its inputs alone${resumesOf(subject).includes("resume") ? ", however it is interrupted" : ""}`,
  applies: ({ shape }) => shape !== "lineSearch",
  referenceFree: true,
  recipes: (subject) => [...recipesFor(subject), ...resumedRecipes(subject)],
  judge: judgeState,
});

export const leavesInputs = onEachScenario({
  id: "inputs",
  statement: ({ framework }) => `leaves its inputs${framework === "pytorch" ? ", but for .grad," : ""} unchanged`,
  applies: ({ shape }) => shape === "create" || shape === "schedule" || shape === "transform",
  referenceFree: true,
  recipes: (subject) => recipesFor(subject).filter(({ mayRefuse }) => !mayRefuse),
  judge: judgeInputs,
});
