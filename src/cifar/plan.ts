import { RULE_TABLE } from "../algorithms/index.js";
import { asSpec } from "../algorithms/shared/definition.js";
import { optionsOff } from "../algorithms/shared/options.js";
import type { Training } from "../algorithms/shared/rule.js";
import { type HyperSpec, type HyperValue, resolveHyper } from "../contract/hyper.js";
import type { OptionsOf, TRAINING_OPTIONS } from "../contract/options.js";
import { shapeOf } from "../contract/subject.js";
import { InputError, messageOf, suggest } from "../math/input-error.js";
import { DEFAULT_SEED } from "../math/random.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn, ownSettings } from "../subjects/settings.js";
import type { ModelName } from "./models.js";
import { CONTROL, formerRates, PROTOCOLS, SEEDS, SETTINGS } from "./protocol.js";
import type { RunSpec } from "./run.js";

export interface PlanOptions extends OptionsOf<typeof TRAINING_OPTIONS> {
  /** The default is Model A. */
  models?: readonly ModelName[];
  /** The default is "both". */
  rates?: "both" | "higher" | readonly number[];
  /**
   * Each run is made once with each seed. The default is three seeds for the whole experiment, and one for any part of
   * it.
   */
  seeds?: readonly number[];
  /** False keeps the rate constant. */
  plateau?: boolean;
}

const QUICK = { rates: "higher", epochs: 2, images: 2000 } as const;

/** These are the settings for a subject that is like no built-in rule. */
const UNKNOWN: Training = {
  rates: { a: [0.01, 0.001], b: [0.01, 0.001] },
  hyper: { momentum: 0.9, rho: 0.9, beta1: 0.9, beta2: 0.999, epsilon: 1e-7 },
};

/** Every run of an experiment. No run depends on another. */
export function planRuns(subjects: readonly ResolvedSubject[], options: PlanOptions = {}): RunSpec[] {
  const preset: PlanOptions = options.quick ? QUICK : {};
  const { models = ["a"], plateau = true } = options;
  const { rates = preset.rates ?? "both", epochs = preset.epochs, images = preset.images } = options;
  const wholeGrid =
    plateau && rates === "both" && Object.keys(SETTINGS).every((name) => subjects.some((s) => s.name === name));
  const { seeds = wholeGrid && epochs === undefined && images === undefined ? SEEDS : [DEFAULT_SEED] } = options;
  requireWhole("epochs", epochs, 1);
  requireWhole("images", images, 2);
  for (const seed of seeds) requireWhole("seed", seed, 0);
  requireRead(subjects, Object.keys(options.hyper ?? {}));
  const runs: RunSpec[] = [];
  for (const model of new Set(models)) {
    for (const subject of subjects) {
      const { learningRate: own, ...hyper } = hyperOf(subject, options.hyper);
      const usual = own === undefined ? settingsOf(subject).rates[model] : [own as number];
      const chosen = typeof rates !== "string" ? rates : rates === "higher" ? usual.slice(0, 1) : usual;
      for (const learningRate of new Set(chosen)) {
        if (!(Number.isFinite(learningRate) && learningRate > 0)) {
          throw new InputError(`A learning rate must be a number above 0, but one is ${learningRate}.`);
        }
        for (const seed of new Set(seeds)) {
          const run = {
            model,
            optimizer: subject.name,
            algorithm: subject.algorithm,
            learningRate,
            hyper,
            plateau,
            seed,
          };
          runs.push({
            ...run,
            epochs: epochs ?? PROTOCOLS[model].epochs,
            images,
            shortBatch: options.shortBatch || undefined,
          });
        }
      }
    }
  }
  const controls = runs.filter(
    ({ model, optimizer, learningRate, epochs }) =>
      wholeGrid &&
      model === CONTROL.model &&
      optimizer === CONTROL.optimizer &&
      learningRate === SETTINGS[optimizer].rates[model][0] &&
      epochs > PROTOCOLS[model].plateau.patience + 1,
  );
  return [...runs, ...controls.map((run) => ({ ...run, plateau: false }))];
}

/** The run that version 0.1 planned in this one's place, under the same options. It had one seed unless given more. */
export function formerRun(spec: RunSpec, { seeds = [DEFAULT_SEED], rates }: PlanOptions): RunSpec | undefined {
  if (!seeds.includes(spec.seed)) return undefined;
  const { optimizer, model, learningRate } = spec;
  if (typeof rates === "object" || !Object.hasOwn(SETTINGS, optimizer)) return spec;
  const place = SETTINGS[optimizer].rates[model].indexOf(learningRate);
  return { ...spec, learningRate: formerRates(optimizer, model)[place] ?? learningRate };
}

export function requireWhole(name: string, value: number | undefined, least: number): void {
  if (value !== undefined && !(Number.isSafeInteger(value) && value >= least)) {
    throw new InputError(`${name} must be a whole number, ${least} or more, but is ${value}.`);
  }
}

/** A built-in ignores a key that it does not know, so a misspelt one would pass unseen. */
function requireRead(subjects: readonly ResolvedSubject[], keys: string[]): void {
  if (!subjects.every(isBuiltIn)) return;
  const rules = RULE_TABLE.filter(({ definition }) => subjects.some(({ name }) => name === definition.name));
  const read = [...new Set(["convention", ...rules.flatMap(({ definition }) => Object.keys(definition.defaults))])];
  const unread = keys.find((key) => !read.includes(key));
  if (unread) throw new InputError(`There is no hyperparameter "${unread}" here. ${suggest(unread, read)}`);
}

function settingsOf({ algorithm }: ResolvedSubject): Training {
  return RULE_TABLE.find(({ subject }) => subject.name === algorithm)?.definition.training ?? UNKNOWN;
}

/** The experiment's settings, then the subject's own, then those given. A range that is left over gives its middle. */
function hyperOf(subject: ResolvedSubject, given: PlanOptions["hyper"] = {}): Record<string, HyperValue> {
  if (!subject.create) {
    throw new InputError(
      `${subject.name} has the shape ${shapeOf(subject)}, and only an update rule can train a network. ` +
        `Give a subject with create, or one of ${Object.keys(SETTINGS).join(", ")}.`,
    );
  }
  if (subject.ranks?.every((rank) => rank === 0)) {
    throw new InputError(`${subject.name} takes only scalars, and a network's parameters are tensors.`);
  }
  const usual: HyperSpec = {
    ...(!isBuiltIn(subject) && optionsOff(subject.supports)),
    ...asSpec(settingsOf(subject).hyper),
  };
  // Ranges and formulas in L and the like are for the checks, so they do not displace a setting made for networks.
  const own = Object.entries(ownSettings(subject)).filter(
    ([key, setting]) =>
      !(key in given) &&
      (typeof setting === "number" || typeof setting === "boolean" || !(key in usual || key === "learningRate")),
  );
  try {
    return resolveHyper({ ...usual, ...Object.fromEntries(own), ...given }, {}, () => 0.5).hyper;
  } catch (error) {
    throw new InputError(`${subject.name}: ${messageOf(error)} Set it for the network with --hyper key=value.`);
  }
}
