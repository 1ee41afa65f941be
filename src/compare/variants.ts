import { formulaScope } from "../contract/classes.js";
import { type Hyper, type HyperSpec, resolveHyper } from "../contract/hyper.js";
import type { Convention, Subject } from "../contract/subject.js";
import { execute } from "../execute/execute.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { InputError } from "../math/input-error.js";
import { RULE_TABLE } from "../optimizers/rules/index.js";
import { SCHEDULE_TABLE } from "../optimizers/schedules/index.js";
import { type Definition, type Settings, settingsOf } from "../optimizers/settings.js";
import { TRANSFORM_TABLE } from "../optimizers/transforms/index.js";

/** One legitimate reading of a reference, or one guess at what a subject does instead. */
export interface Variant {
  code: Subject;
  convention?: Convention;
  /** Options that replace the scenario's. */
  options?: Settings;
  /** Formulas in `known` that replace the scenario's values. */
  tuning?: HyperSpec;
  /** How it departs from the plain convention, each to follow the algorithm's name. */
  notes: string[];
}

export const LIBRARIES: Record<Convention, string> = {
  pytorch: "PyTorch",
  keras: "Keras",
  optax: "optax",
  tfjs: "TensorFlow.js",
  paper: "the paper",
};

export function executeVariant({ code, convention, options, tuning }: Variant, plan: RecordedPlan): Trace {
  const given = { ...plan.hyper, ...(convention && { convention }), ...options } as Hyper;
  const untuned = Object.entries(given).filter(([key, value]) => typeof value === "number" && !tuning?.[key]);
  const scope = { ...(Object.fromEntries(untuned) as Hyper), ...formulaScope(plan.problem?.known ?? {}) };
  const { hyper: tuned, learningRateAt } = resolveHyper(tuning ?? {}, scope as Record<string, number>, () => 0);
  const hyper = { ...given, ...tuned };
  const change = hyper.learningRate / plan.hyper.learningRate;
  const rates = options && "learningRate" in options ? plan.rates.map((rate) => rate * change) : plan.rates;
  const problem = plan.problem && {
    ...plan.problem,
    rates: learningRateAt && rates.map((_, t) => learningRateAt(t + 1)),
  };
  return execute(code, { ...plan, hyper, rates, problem });
}

const DEFINED = [...RULE_TABLE, ...SCHEDULE_TABLE, ...TRANSFORM_TABLE];

/** Gradient descent and heavy ball share the code, and so the definition, of SGD and momentum. */
export function definitionOf({ create, schedule, transform }: Subject): Definition | undefined {
  const code = create ?? schedule ?? transform;
  return DEFINED.find(({ subject }) => code && code === (subject.create ?? subject.schedule ?? subject.transform))
    ?.definition;
}

/** An option that is turned the other way. */
export interface Switch {
  key: string;
  /** The note for each value that it may be turned to. */
  on?: string;
  off?: string;
  /** The conventions that are used both ways, even by code that declares them. */
  within?: readonly Convention[];
  /** The only algorithms in which it means anything. */
  only?: readonly string[];
}

const ANY = Object.keys(LIBRARIES) as Convention[];

/** Choices on which libraries differ on purpose. Code that declares no convention may make each either way. */
const CONVENTION_CHOICES: Switch[] = [
  { key: "rateInside", on: "with the rate inside the momentum", off: "with the rate outside the momentum" },
  { key: "sharedCount", on: "with one step count for all tensors", off: "with a step count for each tensor" },
  { key: "maxOfCorrected", on: "taking the maximum after correction", off: "taking the maximum before correction" },
  { key: "lookAhead", on: "storing the iterate", within: ["paper"], only: ["nesterov-momentum"] },
  { key: "perTensor", on: "on each tensor alone", off: "on all tensors together", within: ["keras"] },
  { key: "startAtMinRate", on: "warming up from minRate", off: "warming up from 0", within: ANY },
  {
    key: "stepsIncludeWarmup",
    on: "with the warm-up counted in steps",
    off: "with the warm-up not counted in steps",
    within: ANY,
    only: ["cosine-annealing", "polynomial-decay"],
  },
  { key: "sinusoidal", on: "along a sinusoid", within: ["paper"] },
  { key: "outlastPatience", on: "waiting one epoch past patience", within: ["paper"] },
];

/** The variant with one option turned, if it has that option and the switch turns that way. */
export function toggle(variant: Variant, { key, on, off, only }: Switch, hyper: Partial<Settings> = {}): Variant[] {
  const definition = definitionOf(variant.code);
  if (!definition || !(key in definition.defaults) || (only && !only.includes(definition.name))) return [];
  const value = !(hyper[key] ?? settingsOf(definition, { convention: variant.convention, ...variant.options })[key]);
  const note = value ? on : off;
  return note ? [{ ...variant, options: { ...variant.options, [key]: value }, notes: [...variant.notes, note] }] : [];
}

/** The reference under each of its conventions, or under the declared one. */
export function conventionsOf(code: Subject, declared?: Convention): Variant[] {
  const definition = definitionOf(code);
  if (!definition) return [{ code, notes: [] }];
  const known = Object.keys(definition.conventions) as Convention[];
  if (declared && !known.includes(declared)) {
    throw new InputError(`${code.name} has no convention "${declared}". Choose from: ${known.join(", ")}.`);
  }
  return (declared ? [declared] : known).map((convention) => ({ code, convention, notes: [] }));
}

/** A schedule that gives each rate one call late. */
export function delayed(code: Subject, first: (hyper: Hyper) => number): Subject {
  return {
    name: code.name,
    schedule(hyper) {
      const schedule = code.schedule?.(hyper);
      let next = first(hyper);
      return (t, metric) => {
        const rate = next;
        next = schedule?.(t, metric) as number;
        return rate;
      };
    },
  };
}

/** Every legitimate form of a built-in rule, schedule or transform, the plain conventions first. */
export function legitimateForms(code: Subject, declared: Convention | undefined, pinned: HyperSpec): Variant[] {
  let variants = conventionsOf(code, declared);
  for (const choice of CONVENTION_CHOICES.filter(({ key }) => !(key in pinned))) {
    const open = variants.filter(({ convention }) => !declared || (convention && choice.within?.includes(convention)));
    variants = [...variants, ...open.flatMap((variant) => toggle(variant, choice))];
  }
  return [...variants, ...variants.flatMap((variant) => otherForms(variant, declared, pinned))];
}

function otherForms(variant: Variant, declared: Convention | undefined, pinned: HyperSpec): Variant[] {
  const { code, convention, options, notes } = variant;
  if (code.name === "adagrad" && convention === "tfjs") {
    return [{ ...variant, options: { ...options, epsilon: 1e-7 }, notes: [...notes, "with the back end's ε of 1e-7"] }];
  }
  if (code.name === "reduce-on-plateau") {
    const late = delayed(code, ({ learningRate }) => learningRate);
    return [{ ...variant, code: late, notes: [...notes, "acting on a loss at the next call"] }];
  }
  if (code.name !== "warmup" || notes.length > 0 || convention !== (declared ?? "paper")) return [];
  // A warm-up is seldom alone.
  const decays = SCHEDULE_TABLE.filter(({ subject }) =>
    ["cosine-annealing", "polynomial-decay"].includes(subject.name),
  );
  return decays.flatMap(({ subject, definition }) =>
    legitimateForms(subject, declared, pinned).flatMap((form) => [
      { ...form, notes: [`followed by ${definition.title}`, ...form.notes] },
      {
        ...form,
        options: { ...form.options, minRate: 0 },
        notes: [`followed by ${definition.title} to 0`, ...form.notes],
      },
    ]),
  );
}

/** Such as "PyTorch's Adam" or "Adam (as in PyTorch and optax)". */
export function describeVariants(reference: Subject, variants: readonly Variant[]): string {
  const definition = definitionOf(reference);
  const title = definition?.name === reference.name ? definition.title : reference.name;
  const [{ notes, convention }] = variants;
  const alike = variants.filter((variant) => String(variant.notes) === String(notes));
  const described = [title, notes.join(", ")].join(" ").trim();
  if (!convention || definition?.name !== reference.name) return described;
  if (alike.length === 1) return `${LIBRARIES[convention]}'s ${described}`;
  const libraries = [...new Set(alike.map((variant) => LIBRARIES[variant.convention as Convention]))];
  return `${described} (as in ${new Intl.ListFormat("en-GB").format(libraries)})`;
}
