import * as z from "zod";
import { type Formulas, isPlain, type Measure, type StatedClaim } from "../contract/claim.js";
import { classSchema, formulasShape, hyperSchema, measureShape } from "../contract/claim-schema.js";
import type { HyperSpec } from "../contract/hyper.js";
import { exactObject, parseInput } from "../contract/input.js";
import { stamp } from "../contract/stored.js";
import { InputError } from "../math/input-error.js";
import { parseSum } from "../problems/parts/sum.js";
import { resolveClaim } from "../subjects/plain-claims.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { refuseMisspeltSettings } from "../subjects/schema.js";
import { needsParts } from "../subjects/sum-claims.js";
import { type Analysis, analyze } from "./analyze.js";
import { CERTIFICATE_FORMAT, type Certificate } from "./certificate.js";
import { type LinearRate, linearRateOf } from "./linear-rate.js";
import {
  faultOf,
  hasStationaryProofs,
  isWorstCaseClass,
  MAX_STEPS,
  type Question,
  WORST_CASE_CLASSES,
} from "./question.js";
import { type Recurrence, recognize } from "./recurrence.js";
import { type Code, describeSettings } from "./run.js";
import { type SumWorstCase, sumWorstCaseOf } from "./sums/worst-case.js";

export interface WorstCaseOptions extends Measure, Formulas {
  class: StatedClaim["class"];
  steps: number;
  /** μ/L, which a strongly convex class needs. */
  mu?: number;
  /** Equations and inequalities in the code's points that the run is assumed to meet. */
  given?: readonly string[];
  /** Settings that override the subject's. Nothing is drawn: a range stands for its middle, and a list for its first. */
  hyper?: HyperSpec;
  /** The subject's name, where the target has several. */
  subject?: string;
  seed?: number;
}

export type EveryStepOptions = Omit<WorstCaseOptions, "steps"> & { steps: "all" };

export interface WorstCase extends Omit<Analysis, "proved"> {
  subject: string;
  question: Question;
  /** The hyperparameters that were used, for a person. */
  settings: string;
  method?: Recurrence;
  /** The certificate is present when `upper` is finite. As JSON it is a file that `replay` verifies. */
  certificate?: Certificate;
}

const optionsSchema = exactObject({
  ...formulasShape,
  class: classSchema,
  given: z.array(z.string()).optional(),
  steps: z.int().min(1).max(MAX_STEPS, `the longest horizon is ${MAX_STEPS} steps`),
  mu: z.number().optional(),
  ...measureShape,
  hyper: hyperSchema.optional(),
  subject: z.string().optional(),
  seed: z.int().optional(),
});

/** Whether the question needs the general program for sums of parts, whatever the code. */
function isAboutSum(options: WorstCaseOptions): boolean {
  const { start = "gap", given, class: name } = options;
  const isNamed = isPlain({ ...options, start: undefined }) && !/finite-sum|stochastic/.test(name);
  return !isNamed || given !== undefined || !["distance", "gap"].includes(start);
}

/** Refuses bad options before any code is loaded. */
export function validateOptions(options: WorstCaseOptions): void {
  parseInput("Worst case", optionsSchema, options);
  if (isAboutSum(options)) parseSum(options.class);
  else questionOf(options);
}

export function questionOf(options: WorstCaseOptions): Question {
  const { class: name, steps, mu = 0, metric, iterate, window, count } = options;
  if (!isWorstCaseClass(name)) {
    throw new InputError(`There is no worst case on ${name}. Choose from: ${WORST_CASE_CLASSES.join(", ")}.`);
  }
  const fromGap = (options.start ?? (name === "smooth" ? "gap" : "distance")) === "gap";
  const start = { distance: Number(!fromGap), gap: Number(fromGap) };
  const question = { class: name, steps, mu, start, metric, iterate, window, count };
  const fault = faultOf(question);
  if (fault) throw new InputError(`Worst case: ${fault}.`);
  return question;
}

function codeAndQuestion(subject: ResolvedSubject, options: WorstCaseOptions): [Code, Question] {
  const countsIterations = !subject.solve && subject.claims.some(({ count }) => count === "iterations");
  const question = questionOf({ ...options, count: options.count ?? (countsIterations ? "iterations" : undefined) });
  refuseMisspeltSettings(subject.name, options.hyper ?? {});
  // A claim with a trivial bound completes and checks the settings as every other claim's are.
  const { hyper: settings } = resolveClaim(subject, { class: question.class, bound: "0", hyper: options.hyper });
  const hyper = Object.fromEntries(
    Object.entries(settings).map(([key, setting]) => [
      key,
      typeof setting === "object" && "oneOf" in setting ? { oneOf: setting.oneOf.slice(0, 1) } : setting,
    ]),
  );
  return [{ subject, hyper, position: 0.5, seed: options.seed ?? 1 }, question];
}

/** The options of `steps: "all"` as those of one run. Refuses what one potential cannot answer. */
export function withoutHorizon({ steps: _, ...options }: EveryStepOptions): WorstCaseOptions {
  const asked = { ...options, steps: 1, metric: options.metric ?? "distance-squared" };
  validateOptions(asked);
  if (isAboutSum(asked)) {
    const obstacle = isAboutSum({ class: asked.class, steps: 1 }) ? `on ${asked.class}` : "with formulas";
    throw new InputError(`There is no factor for all steps ${obstacle}, so give a number of steps.`);
  }
  const { class: name, metric, iterate = "last", start } = questionOf(asked);
  if (!hasStationaryProofs(name)) {
    throw new InputError(`One potential for every step needs a smooth-strongly-convex class, and not ${name}.`);
  }
  if (metric !== "distance-squared" || iterate !== "last" || start.gap > 0) {
    throw new InputError(
      "With steps all, the factor is that of the last iterate's squared distance, so leave out metric, iterate and start.",
    );
  }
  return asked;
}

/** Does what `worstCase` does with `steps: "all"`, for a subject that is already loaded. */
export function everyStepOf(subject: ResolvedSubject, options: EveryStepOptions): LinearRate {
  return linearRateOf(...codeAndQuestion(subject, withoutHorizon(options)));
}

/** Does what `worstCase` does, for a subject that is already loaded. */
export function worstCaseOf(subject: ResolvedSubject, options: WorstCaseOptions): WorstCase | SumWorstCase {
  validateOptions(options);
  if (isAboutSum(options) || needsParts(subject)) return sumWorstCaseOf(subject, options);
  const [code, question] = codeAndQuestion(subject, options);
  const { proved, ...analysis } = analyze(code, question);
  return {
    subject: subject.name,
    question,
    settings: describeSettings(code, question),
    ...analysis,
    method: proved && recognize(proved.model, question.mu),
    certificate: proved && stamp(CERTIFICATE_FORMAT, { subject: subject.name, cases: [proved], proofs: [] }),
  };
}
