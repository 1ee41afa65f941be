import { definitionOf, type Settings, settingsOf, type Toggle } from "../algorithms/shared/definition.js";
import { formulaScope } from "../contract/classes.js";
import { type Hyper, type HyperSpec, type ResolvedHyper, resolveHyper } from "../contract/hyper.js";
import type { Convention, Subject } from "../contract/subject.js";
import { execute } from "../execute/execute.js";
import type { RecordedPlan, Trace } from "../execute/plan.js";
import { InputError } from "../math/input-error.js";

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
  timm: "timm",
  transformers: "transformers",
  paper: "the paper",
};

/** The values of a variant's formulas, which may read the plan's other settings and what is known of its problem. */
function resolveTuning(tuning: HyperSpec, given: Hyper, { problem }: RecordedPlan): ResolvedHyper {
  const untuned = Object.entries(given).filter(([key, value]) => typeof value === "number" && !tuning[key]);
  const scope = { ...(Object.fromEntries(untuned) as Hyper), ...formulaScope(problem?.known ?? {}) };
  return resolveHyper(tuning, scope as Record<string, number>, () => 0);
}

/** A fit calls this for each of its many thousand short runs, so it copies the settings only once. */
export function executeVariant({ code, convention, options, tuning }: Variant, plan: RecordedPlan): Trace {
  const hyper = Object.assign({}, plan.hyper, convention && { convention }, options) as Hyper;
  const tuned = tuning && resolveTuning(tuning, hyper, plan);
  const learningRateAt = tuned?.learningRateAt;
  Object.assign(hyper, tuned?.hyper);
  const change = hyper.learningRate / plan.hyper.learningRate;
  const rates = options && "learningRate" in options ? plan.rates.map((rate) => rate * change) : plan.rates;
  const problem = plan.problem && {
    ...plan.problem,
    rates: learningRateAt && rates.map((_, t) => learningRateAt(t + 1)),
  };
  return execute(code, { ...plan, hyper, rates, problem });
}

/** The variant with one setting turned to each other value that the toggle lists. */
export function toggle(variant: Variant, { key, to, only }: Toggle, hyper: Partial<Settings> = {}): Variant[] {
  const { code, convention, options, notes } = variant;
  const definition = definitionOf(code);
  if (!definition || (only && !only.includes(convention as Convention))) return [];
  // A key that checks draw has no one value.
  const isDrawn = typeof definition.hyper[key] === "object";
  const now = isDrawn ? undefined : (hyper[key] ?? settingsOf(definition, { convention, ...options })[key]);
  return to.flatMap(([value, note]) =>
    value === now ? [] : { ...variant, options: { ...options, [key]: value }, notes: [...notes, note] },
  );
}

/** The reference under each of its conventions, or under the declared one. */
export function conventionsOf(code: Subject, declared?: Convention): Variant[] {
  const definition = definitionOf(code);
  const known = Object.keys(definition?.conventions ?? {}) as Convention[];
  if (known.length === 0) return [{ code, notes: [] }];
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

/**
 * Every legitimate form of a rule, schedule or transform, the plain conventions first. `pinned` is what the user has
 * set, and `given` the further keys that the options in use may set.
 */
export function legitimateForms(
  code: Subject,
  declared: Convention | undefined,
  pinned: HyperSpec,
  given: readonly string[] = [],
): Variant[] {
  const definition = definitionOf(code);
  let variants = conventionsOf(code, declared);
  for (const choice of definition?.openChoices ?? []) {
    const { key, within, needs } = choice;
    if (key in pinned && typeof definition?.hyper[key] !== "object") continue;
    // Code that lists an option owes both of its values.
    if (given.includes(key)) continue;
    if (needs && !pinned[needs] && !given.includes(needs)) continue;
    const isOpen = ({ convention, options = {} }: Variant): boolean =>
      !(key in options) && (!declared || !convention || within === "any" || Boolean(within?.includes(convention)));
    variants = [...variants, ...variants.filter(isOpen).flatMap((variant) => toggle(variant, choice))];
  }
  return [...variants, ...variants.flatMap((variant) => otherForms(variant, declared, pinned))];
}

function otherForms(variant: Variant, declared: Convention | undefined, pinned: HyperSpec): Variant[] {
  const { code, convention, notes } = variant;
  const { readsLoss, followedBy = [] } = definitionOf(code) ?? {};
  if (readsLoss) {
    const late = delayed(code, ({ learningRate }) => learningRate);
    return [{ ...variant, code: late, notes: [...notes, "acting on a loss at the next call"] }];
  }
  if (notes.length > 0 || convention !== (declared ?? "paper")) return [];
  return followedBy.flatMap(({ subject, definition }) =>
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

/** Names the forms that match, as in "PyTorch's Adam" or "Adam (as in PyTorch and optax)". */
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
