import { BELOW_ONE, rangeOf } from "../algorithms/shared/definition.js";
import { scalesTo } from "../algorithms/shared/own-equations.js";
import { factorizes } from "../algorithms/shared/reading.js";
import { formulaScope, splitClass } from "../contract/classes.js";
import { drawnKeys, type HyperSpec, resolveHyper } from "../contract/hyper.js";
import { fitRank } from "../execute/shapes.js";
import { createRandom, deriveSeed } from "../math/random.js";
import { textbookMethod } from "../optimizers/methods/textbook.js";
import { ranksOf, ruleOf } from "../subjects/equations.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn } from "../subjects/settings.js";
import type { Scenario } from "./recorded.js";
import type { GradientKind } from "./recordings.js";
import { algorithmOf, drawKnown, exercisedOptions, freeKeys, settingsWith } from "./settings.js";

const SHORT = 14;
/** Past 1/(1 − β₂) at the usual β₂, and past where a counter of 8 or 11 bits stops. */
export const LONG = 2100;
/** A campaign's `runs` is meant for problems, and far fewer draws than that cover a rule's few settings. */
const MOST_RUNS = 200;
/** Bfloat16 cannot apply a decay above 0.996, so its errors grow with every step. */
const BFLOAT16_STEPS = 6;

/** A decay rate above this magnifies the rounding of a running mean by less than ten. */
const SHORT_MEMORY = 0.1;

/** Scalar, tall, wide and 4-D, with odd lengths, and two alike in case state is filed by shape. */
const TENSORS = [[7], [], [5, 3], [2, 9], [3, 2, 1, 3], [7], [1], [3, 3], [2, 3, 2], []];
/** Above 65,536 entries, and a multiple of no block size. The matrix is thin, since a rule may multiply it. */
const LARGE = [[], [65_539], [9, 7283], [41, 41, 41], [17, 17, 17, 15]];

/** The side of the large tensor for a rule that factorises a matrix, or forms the square of a side. */
const SHORT_SIDE = 17;

/** What sets one scenario apart. The rest is drawn. */
export interface Recipe extends Partial<Pick<Scenario, "steps" | "gradients" | "mayRefuse">> {
  label: string;
  tensors?: "one" | "several" | "large";
  options?: readonly string[];
  /** Settings that replace the drawn ones. */
  fixed?: HyperSpec;
  /** Every drawn value lies here in its range. */
  position?: number;
  /** Run on a quadratic, whatever the reference is. */
  quadratic?: boolean;
}

function shapesFor(subject: ResolvedSubject, tensors: Recipe["tensors"]): number[][] {
  const shapes = usualShapes(ranksOf(subject), tensors);
  const rule = ruleOf(subject);
  if (tensors === "large" && rule && !scalesTo(rule, shapes[0])) shapes[0] = shapes[0].map(() => SHORT_SIDE);
  return rule?.squareOnly ? shapes.map((shape) => shape.map(() => Math.max(...shape))) : shapes;
}

function usualShapes(ranks: readonly number[] | undefined, tensors: Recipe["tensors"]): number[][] {
  const rank = ranks ? ([1, 2].find((usual) => ranks.includes(usual)) ?? Math.max(...ranks)) : 1;
  const padded = (...sides: number[]): number[] => fitRank(sides, rank, "first");
  if (rank === 0) return Array.from({ length: 7 }, () => []);
  const one = rank === 1 ? [13] : padded(3, 5);
  if (tensors === "one") return [one];
  if (tensors === "large") return [LARGE[rank] ?? padded(257, 257), one];
  const accepted = TENSORS.filter(({ length }) => ranks?.includes(length) ?? true);
  return accepted.length > 2 ? accepted : [...accepted, one, padded(5, 3), one];
}

/** Whether the subject or its reference drives an oracle, so that both must be run on one. */
export function isDriven({ method, solve, reference }: ResolvedSubject): boolean {
  return Boolean(method ?? solve ?? reference?.method ?? reference?.solve);
}

function operatorFor({ algorithm, claims }: ResolvedSubject): "project" | "prox" | undefined {
  if (algorithm !== undefined || claims.length === 0) return textbookMethod(algorithm)?.operator;
  const { base, setting } = splitClass(claims[0].class);
  if (setting === "composite") return "prox";
  return setting === "constrained" || base === "lipschitz-strongly-convex" ? "project" : undefined;
}

/** A schedule is followed through its end and two more periods, unless its end is not ours to know. */
function scheduleLength(subject: ResolvedSubject, hyper: Scenario["hyper"]): number {
  const { steps = 40, warmupSteps = 0 } = hyper as Record<string, number>;
  const endless = subject.algorithm === undefined ? subject.reference !== undefined : !algorithmOf(subject)?.ends;
  return Math.ceil(Math.min(10 * LONG, endless ? 4 * steps + warmupSteps + 3 : steps));
}

/** Baselines hold digests of runs on these, so what a recipe builds is part of a stored format and must not change. */
export function scenarioFor(subject: ResolvedSubject, recipe: Recipe, seed: number): Scenario {
  const { label, options = [], gradients = "mixed", mayRefuse } = recipe;
  const random = createRandom(seed);
  const coarse = [subject.precision, subject.reference?.precision].includes("bfloat16");
  const steps = Math.min(
    recipe.steps ?? SHORT,
    coarse ? BFLOAT16_STEPS : Infinity,
    ruleOf(subject)?.longestRun ?? Infinity,
  );
  const known = drawKnown(random, steps);
  const settings = { ...settingsWith(subject, options), ...recipe.fixed };
  const hyper = resolveHyper(settings, formulaScope(known), () => recipe.position ?? random.uniform()).hyper;
  const scenario: Scenario = { label, seed, steps, shapes: shapesFor(subject, recipe.tensors), hyper, gradients };
  if (mayRefuse) scenario.mayRefuse = true;
  if (recipe.tensors === "large" && scenario.shapes[0].every((side) => side === SHORT_SIDE))
    scenario.label = "a larger tensor";
  // Beside a small gradient, weight decay acts as a constant one, whose variance is all rounding error.
  if (hyper.centered && hyper.weightDecay) scenario.gradients = "noisy";
  // With almost no memory, v += (1 − β)(g² − v) cancels whenever a gradient is far smaller than the last.
  // Unless the algorithm says so, rho may be no decay rate, but something like SAM's radius.
  const algorithm = algorithmOf(subject);
  const isDecay = subject.algorithm && (!algorithm || rangeOf(algorithm, "rho") === BELOW_ONE);
  const forgets = [hyper.beta2, isDecay ? hyper.rho : 1].some((decay) => Number(decay) < SHORT_MEMORY);
  if (forgets && gradients !== "zero" && gradients !== "constant") scenario.gradients = "level";
  if (subject.schedule) return { ...scenario, shapes: [[]], steps: recipe.steps ?? scheduleLength(subject, hyper) };
  if (isDriven(subject)) {
    // Two subjects of the user's may search lines, which needs values that agree with the gradients.
    const recorded = Boolean(subject.reference && isBuiltIn(subject.reference)) && !recipe.quadratic;
    const problem = { known: { ...known }, recorded, operator: operatorFor(subject) };
    return { ...scenario, shapes: [[recipe.quadratic ? 5 : 17]], problem };
  }
  if (options.includes("schedule")) scenario.schedule = true;
  if (options.includes("missingGradients")) scenario.missing = true;
  if (options.includes("groups")) {
    // In turn: the shared settings, all its own, a rate of its own, and the usual exemption from weight decay.
    scenario.groups = scenario.shapes.map((_, k) => {
      const other = resolveHyper(settings, formulaScope(known), random.uniform).hyper;
      const own = drawnKeys(settings).filter(
        (key) => typeof other[key] === "number" && !WHOLE_MODEL_KEYS.includes(key),
      );
      if (k % 4 === 3) return own.includes("weightDecay") ? { weightDecay: 0 } : {};
      const keys = [[], own, own.filter((key) => key === "learningRate")][k % 4];
      return Object.fromEntries(keys.map((key) => [key, other[key]]));
    });
  }
  return scenario;
}

export function scenariosFor(subject: ResolvedSubject, recipes: readonly Recipe[], seed: number): Scenario[] {
  return recipes.map((recipe, index) => scenarioFor(subject, recipe, deriveSeed(seed, index)));
}

/** Each option alone, and then together. Libraries refuse some pairs, such as dampening with Nesterov's step. */
export function optionRecipes(subject: ResolvedSubject, repeats: number): Recipe[] {
  const exercised = exercisedOptions(subject);
  const options = isDriven(subject) ? exercised.filter((name) => !STEP_OPTIONS.includes(name)) : exercised;
  const kinds: GradientKind[] = ["mixed", "noisy"];
  const alone = options.flatMap((option) =>
    Array.from({ length: repeats }, (_, k) => ({ label: `${option} on`, options: [option], gradients: kinds[k % 2] })),
  );
  const pairs = repeats > 1 ? options.flatMap((first, k) => options.slice(0, k).map((second) => [second, first])) : [];
  const together = [...pairs, ...(options.length > Math.min(repeats, 2) ? [options] : [])];
  return [...alone, ...together.map((set) => ({ label: `${set.join(" and ")} on`, options: set, mayRefuse: true }))];
}

/** Settings that no library lets a group have of its own. */
const WHOLE_MODEL_KEYS = ["batchSize", "accumulationSteps", "emaDecay"];

const STEP_OPTIONS = ["schedule", "groups", "missingGradients"];

/** Legal values at which a term vanishes or a phase has no length. */
const DEGENERATE: Record<string, number[]> = {
  learningRate: [0],
  momentum: [0],
  rho: [0],
  beta1: [0],
  beta2: [0],
  epsilon: [0],
  weightDecay: [0],
  minRate: [0],
  steps: [1, 2, 3],
  warmupSteps: [1],
  factor: [1],
  patience: [0],
};

export function edgeRecipes(subject: ResolvedSubject): Recipe[] {
  const ends = [0, 1].map((position) => ({ label: `every setting at its ${position ? "most" : "least"}`, position }));
  const settings = settingsWith(subject);
  // The variance of a constant gradient, or over one step, is all rounding error.
  const centered = Boolean(settings.centered);
  const free = freeKeys(subject);
  const degenerate = free.flatMap((key) => {
    let values = DEGENERATE[key] ?? [];
    if (subject.algorithm === undefined) values = key === "steps" ? [3] : [];
    if (centered && (key === "rho" || key === "epsilon")) values = [];
    // A schedule must outlast its warm-up.
    const warms = key === "steps" && Boolean(settings.warmupSteps);
    if (warms) values = values.filter((value) => value > 1 && free.includes("warmupSteps"));
    return values.map((value): Recipe => {
      const fixed = { [key]: value, ...(warms && { warmupSteps: 1 }) };
      return { label: `${key} = ${value}`, fixed, gradients: "noisy", mayRefuse: true };
    });
  });
  if (subject.schedule) return [...ends, ...degenerate];
  if (isDriven(subject)) return ends;
  const options = exercisedOptions(subject).filter((option) => option !== "weightDecay");
  return [
    { label: "zero gradients", gradients: "zero", steps: 3 },
    { label: "gradients that are zero at first and now and then", gradients: "intermittent" },
    { label: "a constant gradient", gradients: "constant", steps: centered ? 3 : SHORT },
    { label: "tiny gradients", gradients: "tiny", steps: 6 },
    { label: "huge gradients", gradients: "huge", steps: 6 },
    ...options.map((option): Recipe => ({ label: `${option} on zero gradients`, options: [option], ...ZERO_FIRST })),
    ...ends,
    ...degenerate,
  ];
}

const MANY_SIZES: Recipe = { label: "gradients of many sizes", tensors: "one" };
const ZERO_FIRST = { gradients: "intermittent", steps: 4 } as const;

/** The runs on which a subject is compared with its reference, the simplest first. */
export function trajectoryScenarios(
  subject: ResolvedSubject,
  { seed, runs = 4, steps }: { seed: number; runs?: number; steps?: number },
): Scenario[] {
  const repeat = (recipe: Recipe): Recipe[] => new Array<Recipe>(Math.min(runs, MOST_RUNS)).fill(recipe);
  const edges = [...optionRecipes(subject, 2), ...edgeRecipes(subject)];
  let recipes: Recipe[];
  if (subject.schedule) {
    const losses = algorithmOf(subject)?.readsLoss ? { steps: 120 } : {};
    const long = freeKeys(subject).includes("steps") ? [{ label: "a long period", fixed: { steps: 300 } }] : [];
    recipes = [...repeat({ label: "ordinary settings" }), ...edges, ...long].map((one) => ({ ...one, ...losses }));
  } else if (isDriven(subject)) {
    const long = isBuiltIn(subject.reference ?? subject) ? [{ label: "a long run", steps: steps ?? 300 }] : [];
    const short = [1, 2].map((horizon) => ({ label: `a horizon of ${horizon}`, steps: horizon }));
    const noisy: Recipe = { label: "recorded gradients", gradients: "noisy" };
    recipes = [...repeat(noisy), { label: "gradients of many sizes" }, ...edges, ...short, ...long];
  } else {
    const options = exercisedOptions(subject).filter((option) => option !== "weightDecay");
    const long = { label: "a long run", tensors: "one", steps: steps ?? (subject.create ? LONG : 100) } as const;
    recipes = [
      { label: "one tensor", tensors: "one", gradients: "noisy" },
      MANY_SIZES,
      { label: "gradients that swing in size", tensors: "one", gradients: "swinging" },
      ...repeat({ label: "several tensors" }),
      { label: "several tensors and swinging gradients", gradients: "swinging" },
      ...edges,
      long,
      ...(options.length > 0
        ? [{ ...long, label: "options on a long run", options, steps: 300, mayRefuse: true }]
        : []),
      { label: "a tensor of more than 65,536 entries", tensors: "large", gradients: "noisy", steps: 2 },
    ];
  }
  return scenariosFor(subject, wellConditioned(subject, recipes), seed);
}

/**
 * Gradients of very different sizes or of low rank, and degenerate settings, leave a Gram matrix's small eigenvalues and their vectors to
 * rounding, and two correct factorisations then differ by any amount. So those are not compared.
 */
function wellConditioned(subject: ResolvedSubject, recipes: Recipe[]): Recipe[] {
  if (!factorizes(ruleOf(subject.reference))) return recipes;
  return recipes
    .filter(
      (recipe) => recipe !== MANY_SIZES && !recipe.fixed && ["noisy", "zero"].includes(recipe.gradients ?? "noisy"),
    )
    .map((recipe) => ({ gradients: "noisy", ...recipe }));
}
