import { settingsOf } from "../algorithms/shared/definition.js";
import { factorizes } from "../algorithms/shared/reading.js";
import type { HyperSpec } from "../contract/hyper.js";
import { textbookMethod } from "../optimizers/methods/textbook.js";
import { ruleOf } from "../subjects/equations.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn } from "../subjects/settings.js";
import { followsRate } from "./dependence.js";
import { extremeScenarios } from "./methods.js";
import { isDriven, isHalfPrecision, LONG, type Recipe, scenariosFor } from "./recipes.js";
import type { Scenario } from "./recorded.js";
import { algorithmOf, exercisedOptions, freeKeys } from "./settings.js";
import { edgeRecipes, networkRecipes, optionRecipes, persistentRecipes, slowRecipes } from "./standard-recipes.js";

/** A campaign's `runs` is meant for problems, and far fewer draws than that cover a rule's few settings. */
const MOST_RUNS = 200;
/** This many steps are enough for every usual decay rate but β₂ to have forgotten the start. */
const SETTLED = 300;

const MANY_SIZES: Recipe = { label: "gradients of many sizes", tensors: "one" };

/** The runs on which a subject is compared with its reference, the simplest first. */
export function trajectoryScenarios(
  subject: ResolvedSubject,
  { seed, runs = 4, steps }: { seed: number; runs?: number; steps?: number },
): Scenario[] {
  const repeat = (recipe: Recipe): Recipe[] => new Array<Recipe>(Math.min(runs, MOST_RUNS)).fill(recipe);
  const edges = [...optionRecipes(subject, 2), ...edgeRecipes(subject)];
  let recipes: Recipe[];
  let extremes: Scenario[] = [];
  if (subject.schedule) {
    const losses = algorithmOf(subject)?.readsLoss ? { steps: 120 } : {};
    const ordinary = repeat({ label: "ordinary settings" });
    recipes = [...ordinary, ...edges, ...longSchedules(subject)].map((one) => ({ ...one, ...losses }));
  } else if (isDriven(subject)) {
    const short = [1, 2].map((horizon) => ({ label: `a horizon of ${horizon}`, steps: horizon }));
    const noisy: Recipe = { label: "recorded gradients", gradients: "noisy" };
    recipes = [...repeat(noisy), { label: "gradients of many sizes" }, ...edges, ...short];
    // Two subjects of the user's are run on a quadratic, where a long run shows nothing but rounding.
    if (isBuiltIn(subject.reference ?? subject)) {
      recipes.push({ label: "a long run", steps: steps ?? SETTLED });
      if (textbookMethod(subject.algorithm)) extremes = extremeScenarios(subject, seed, steps);
    }
  } else {
    const options = exercisedOptions(subject).filter((option) => option !== "weightDecay");
    // Half precision loses a small step beside the large x that a gradient with a mean leads to.
    const gradients = isHalfPrecision(subject) && { gradients: "noisy" as const };
    const long: Recipe = {
      label: "a long run",
      tensors: "one",
      steps: steps ?? (subject.create ? LONG : 100),
      ...gradients,
    };
    const optionsOn = options.length > 0 ? [{ options, mayRefuse: true }] : [];
    recipes = [
      { label: "one tensor", tensors: "one", gradients: "noisy" },
      MANY_SIZES,
      { label: "gradients that swing in size", tensors: "one", gradients: "swinging" },
      ...repeat({ label: "several tensors" }),
      { label: "several tensors and swinging gradients", gradients: "swinging" },
      ...edges,
      ...unaskedRates(subject),
      long,
      ...optionsOn.map((on) => ({ ...long, ...on, label: "options on a long run", steps: SETTLED })),
      ...libraryDefaults(subject).map((recipe) => ({ ...long, ...recipe })),
      ...slowRecipes(subject, steps),
      ...optionsOn.map((on): Recipe => ({ ...on, label: "options on a network's layers", ...FEW_ON_LAYERS })),
      ...networkRecipes(subject),
      { label: "a tensor of more than 65,536 entries", tensors: "large", gradients: "noisy", steps: 2 },
      ...persistentRecipes(subject, steps),
    ];
  }
  return [...scenariosFor(subject, wellConditioned(subject, recipes), seed), ...extremes];
}

const FEW_ON_LAYERS = { tensors: "layers", gradients: "noisy", steps: 5 } as const;

/** A long period, and one with a warm-up as long as those of real training. */
function longSchedules(subject: ResolvedSubject): Recipe[] {
  const free = freeKeys(subject);
  const options = exercisedOptions(subject).filter((option) => option === "warmup");
  const warms = free.includes("warmupSteps") || (options.length > 0 && subject.hyper?.warmupSteps === undefined);
  const period: HyperSpec = free.includes("steps") ? { steps: 1200 } : {};
  const fits = free.includes("steps") || !algorithmOf(subject)?.hyper.steps;
  return [
    ...(free.includes("steps") ? [{ label: "a long period", fixed: { steps: 300 } }] : []),
    ...(warms && fits && subject.hyper?.steps === undefined
      ? [{ label: "a long warm-up", options, fixed: { ...period, warmupSteps: 150 }, steps: 1200 }]
      : []),
  ];
}

/** Code that reads the `learningRate` argument is given one that changes, even if it does not list "schedule". */
function unaskedRates(subject: ResolvedSubject): Recipe[] {
  const { create, reference } = subject;
  if (!create || !reference || exercisedOptions(subject).includes("schedule")) return [];
  if (!followsRate(subject, subject) || !followsRate(reference, subject)) return [];
  const recipe: Recipe = { label: "a rate that changes", gradients: "noisy", changingRate: true };
  const decay = exercisedOptions(subject).filter((option) => option === "weightDecay");
  return [
    { ...recipe, tensors: "one" },
    { ...recipe, options: decay },
  ];
}

/** What each library gives the settings that the user has left free. Most training is done there. */
function libraryDefaults(subject: ResolvedSubject): Recipe[] {
  const definition = algorithmOf(subject);
  if (!definition || !subject.create) return [];
  const sets = Object.keys(definition.conventions).map((convention) => {
    const settings = settingsOf(definition, { convention });
    const given = freeKeys(subject).filter((key) => Number.isFinite(settings[key]));
    // A library that has no default for the rate is usually given the others'.
    const [key, fixed] = [given.filter((key) => key !== "learningRate"), given].map((keys) =>
      Object.fromEntries(keys.map((name) => [name, settings[name]])),
    );
    return [JSON.stringify(key), fixed] as const;
  });
  const distinct = sets.filter(([key], k) => sets.findIndex(([other]) => other === key) === k);
  return distinct
    .filter(([, fixed]) => Object.keys(fixed).length > 0)
    .map(([, fixed]) => ({ label: "a library's default settings", fixed, steps: SETTLED }));
}

/**
 * Gradients of very different sizes or of low rank, and degenerate settings, leave a Gram matrix's small eigenvalues
 * and their vectors to rounding, and two correct factorisations then differ by any amount. So those are not compared.
 */
function wellConditioned(subject: ResolvedSubject, recipes: Recipe[]): Recipe[] {
  if (!factorizes(ruleOf(subject.reference))) return recipes;
  return recipes
    .filter(
      (recipe) => recipe !== MANY_SIZES && !recipe.fixed && ["noisy", "zero"].includes(recipe.gradients ?? "noisy"),
    )
    .map((recipe) => ({ gradients: "noisy", ...recipe }));
}
