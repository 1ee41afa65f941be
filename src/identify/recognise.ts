import { conditionOf, firstDifference } from "../compare/rounding.js";
import {
  conventionsOf,
  executeVariant,
  legitimateForms,
  type Switch,
  toggle,
  type Variant,
} from "../compare/variants.js";
import type { Precision, Subject } from "../contract/subject.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { allFinite } from "../math/vector.js";
import { RULE_TABLE } from "../optimizers/rules/index.js";
import { SCHEDULE_TABLE } from "../optimizers/schedules/index.js";
import { type BuiltIn, type Settings, settingsOf } from "../optimizers/settings.js";
import { TRANSFORM_TABLE } from "../optimizers/transforms/index.js";
import { type Fit, fitRule } from "./fit.js";
import { guessesFor } from "./guesses.js";

/** Options that no convention turns this way, but that code often does. */
export const UNUSUAL_SWITCHES: Switch[] = [
  { key: "biasCorrection", off: "without bias correction" },
  {
    key: "epsilonInside",
    on: "with ε under the root",
    off: "with ε outside the root",
    only: ["adam", "adamw", "amsgrad", "nadam"],
  },
  { key: "damped", on: "in the damped form (the gradient is weighted by 1 − momentum)" },
  { key: "decoupled", on: "with decoupled weight decay", off: "with weight decay added to the gradient" },
  { key: "maximize", on: "with its sign reversed", off: "ignoring maximize" },
  { key: "centered", on: "in the centred form", off: "without centring" },
  { key: "restarts", off: "without restarts" },
  { key: "linear", on: "along straight lines" },
];

/** The built-ins of the subject's kind, simplest first. */
export function relativesOf({ schedule, transform }: Subject): BuiltIn[] {
  const table = schedule ? SCHEDULE_TABLE : transform ? TRANSFORM_TABLE : RULE_TABLE;
  return table.filter(({ subject }) => subject.name !== "mini-batch" && subject.name !== "perturbation");
}

export interface Recognition extends Fit {
  builtIn: BuiltIn;
}

/** The forms in which a rule is looked for: the options that are switched on, and the further numbers that are fitted. */
function structuresOf(name: string): { options: Settings; keys: string[] }[] {
  const forms: Record<string, { options: Settings; keys: string[] }[]> = {
    momentum: [{ options: {}, keys: ["dampening"] }],
    "nesterov-momentum": [{ options: { lookAhead: true }, keys: [] }],
    adagrad: [{ options: {}, keys: ["initialAccumulator"] }],
    rmsprop: [
      { options: { centered: true }, keys: [] },
      { options: {}, keys: ["momentum"] },
      { options: { centered: true }, keys: ["momentum"] },
    ],
    adamw: [{ options: { amsgrad: true }, keys: [] }],
  };
  return [{ options: {}, keys: [] }, ...(forms[name] ?? [])];
}

const FITTED = ["learningRate", "momentum", "rho", "beta1", "beta2", "epsilon"];
/** What a probe's `hyper` may hold, and a plain rule must not pick up from it. */
const PLAIN = { weightDecay: 0, momentum: 0, dampening: 0, centered: false, maximize: false };

function fitInAnyForm(
  builtIn: BuiltIn,
  forms: Variant[],
  extraKeys: string[],
  run: [plan: RecordedPlan, trace: Trace, precision: Precision],
): Recognition | undefined {
  const { name, hyper } = builtIn.definition;
  const usual = FITTED.filter((key) => typeof hyper[key] === "object");
  for (const { options, keys } of structuresOf(name)) {
    const free = [...usual, ...keys, ...extraKeys];
    // Conventions that differ only in their defaults, or in what a plain run never shows, fail together.
    const hidden = [...free, "sharedCount", "rateInside"];
    const failed = new Set<string>();
    const fits = forms.flatMap((form) => {
      const variant = { ...form, options: { ...PLAIN, ...options, ...form.options } };
      const settings = settingsOf(builtIn.definition, { convention: form.convention, ...variant.options });
      const behaviour = String(Object.entries(settings).filter(([key]) => !hidden.includes(key)));
      // Adadelta without a rate is Adadelta with a rate of 1.
      const fit = failed.has(behaviour) || settings.rateFree ? undefined : fitRule(variant, free, ...run);
      if (!fit) failed.add(behaviour);
      return fit ? { ...fit, builtIn, values: { ...options, ...form.options, ...fit.values } as Fit["values"] } : [];
    });
    if (fits.length > 0)
      return fits.sort(
        (a, b) => a.fixed.length - b.fixed.length || a.surprises - b.surprises || a.values.epsilon - b.values.epsilon,
      )[0];
  }
  return undefined;
}

/** Plain rules first, then with weight decay, then with one unusual switch. */
function* recogniseRule(builtIns: BuiltIn[], ...run: Parameters<typeof fitInAnyForm>[3]) {
  const without = (name: string): BuiltIn[] => builtIns.filter(({ subject }) => subject.name !== name);
  const plain = without("adamw");
  for (const builtIn of plain) yield fitInAnyForm(builtIn, conventionsOf(builtIn.subject), [], run);
  for (const builtIn of builtIns) {
    // Keras's Adam with weight decay is AdamW.
    const { name } = builtIn.subject;
    const forms = conventionsOf(builtIn.subject).filter(({ convention }) => name !== "adam" || convention !== "keras");
    yield fitInAnyForm(builtIn, forms, ["weightDecay"], run);
  }
  const switches = UNUSUAL_SWITCHES.filter(({ key }) => ["biasCorrection", "epsilonInside", "maximize"].includes(key));
  for (const builtIn of plain) {
    const forms = conventionsOf(builtIn.subject).slice(0, 2);
    const toggled = switches.flatMap((option) => forms.flatMap((form) => toggle(form, option)));
    yield fitInAnyForm(builtIn, toggled, [], run);
  }
}

/** A guess is first tried on this many steps, where most wrong ones fail. */
const OPENING = 48;

/** Schedules and transforms have whole-number settings and corners, so their values are read off the trace. */
function guess(builtIn: BuiltIn, plan: RecordedPlan, trace: Trace, precision: Precision): Recognition | undefined {
  const { name } = builtIn.subject;
  const rounding = { precision, condition: Math.max(conditionOf(plan), Math.sqrt(plan.steps)) };
  const forms = legitimateForms(builtIn.subject, undefined, {}).filter(({ code }) => code.name === name);
  const lengths = [OPENING, 8 * OPENING, Infinity].map((end) => ({ ...plan, losses: plan.losses.slice(0, end) }));
  for (const values of guessesFor(name, plan, trace)) {
    for (const form of forms) {
      const variant = { ...form, options: { warmupSteps: 0, minRate: 0, ...form.options, ...values } };
      const follows = (part: RecordedPlan) =>
        tryRunning(() => !firstDifference(trace, executeVariant(variant, part), rounding));
      if (!lengths.every(follows)) continue;
      const fixed = Object.keys(values).filter((key) => values[key] !== plan.hyper[key]);
      return { builtIn, variant, values, fixed, surprises: 0 };
    }
  }
  return undefined;
}

/** The built-ins that reproduce the subject's run with some hyperparameters, the simplest first. */
export function* recognitions(
  subject: Subject,
  builtIns: BuiltIn[],
  plan: RecordedPlan,
  precision: Precision,
): Generator<Recognition, undefined> {
  const trace = execute(subject, plan);
  // Code that does nothing is any rule with a rate of 0, or any clipping with a limit that is never reached.
  const idle = trace.rows.every((row, t) => row.every((value, i) => value === (trace.start ?? plan.gradients[t])[i]));
  if (idle || !trace.rows.every(allFinite)) return;
  if (trace.start) {
    for (const found of recogniseRule(builtIns, plan, trace, precision)) if (found) yield found;
    return;
  }
  for (const builtIn of builtIns) {
    const found = guess(builtIn, plan, trace, precision);
    if (found) yield found;
  }
}
