import * as z from "zod";
import { type Formulas, ITERATES, type Measure, type StatedClaim, WINDOWS } from "../../contract/claim.js";
import { formulasShape, hyperSchema } from "../../contract/claim-schema.js";
import { formulasOf, type HyperSpec, variesWithStep } from "../../contract/hyper.js";
import { parseFormula } from "../../math/formula.js";
import { InputError } from "../../math/input-error.js";
import { symbolsIn } from "./notation.js";
import { kernelOf, type Part, parseSum } from "./sum.js";

/** How large can this measure be after so many steps, on this sum of parts, from a start of at most R²? */
export interface SumQuestion extends Formulas, Pick<Measure, "iterate" | "window"> {
  class: string;
  steps: number;
  /** What is at most R² at the start. It is absent where a set's diameter bounds the start instead. */
  start?: string;
  measure: string;
  /** Further equations and inequalities that the run is assumed to meet. */
  given?: readonly string[];
  /** The hyperparameters, R, and every symbol that the parts' constants use. */
  hyper: HyperSpec;
  /** Where in its range each drawn setting lies, from 0 to 1. One that is not listed lies in the middle. */
  positions: Readonly<Record<string, number>>;
}

export function sumQuestionSchema(mostSteps: number): z.ZodType<SumQuestion> {
  return z.object({
    ...formulasShape,
    class: z.string(),
    steps: z.int().min(1).max(mostSteps),
    measure: z.string(),
    iterate: z.enum(ITERATES).optional(),
    window: z.enum(WINDOWS).optional(),
    given: z.array(z.string()).optional(),
    hyper: hyperSchema,
    positions: z.record(z.string(), z.number().min(0).max(1)),
  });
}

export const DISTANCE = "|x - x*|^2";
export const GAP = "F(x) - F*";
/** The two usual starts, written out. Only the first tells the code R, and only the second gives `gap0` a value. */
export const STARTS = { distance: "|x0 - x*|^2", gap: "F(x0) - F*" };

function hasValues(parts: readonly Part[]): boolean {
  return parts.every(({ class: { kind } }) => kind === "function" || kind === "set");
}

/** The squared norm of an element of the whole operator at x, which is zero only at a solution. */
function residualOf(parts: readonly Part[]): string {
  if (parts[0].class.isDisplaced) return `|x - ${parts[0].name}(x) - (x* - ${parts[0].name}(x*))|^2`;
  if (parts.some(({ sign }) => sign !== 1)) return "|grad(F, x)|^2";
  const elements = parts.map(({ name, class: { kind } }) =>
    kind === "map" ? `x - ${name}(x)` : kind === "operator" ? `${name}(x)` : `grad(${name}, x)`,
  );
  return `|${elements.join(" + ")}|^2`;
}

function measureOf(parts: readonly Part[], metric: Measure["metric"]): string {
  if (metric === "distance-squared") return DISTANCE;
  if (metric === "gap" && !hasValues(parts)) throw new InputError("An operator has no values, so it has no gap.");
  if (metric === "gradient-squared" || !hasValues(parts)) return residualOf(parts);
  if (parts.some((part) => part.class.kind === "function")) return GAP;
  return parts.map(({ name }) => `|x - project(${name}, x)|^2`).join(" + ");
}

function startOf(parts: readonly Part[], start: string | undefined): string | undefined {
  const usual = parts.some(({ constants }) => constants.D) ? undefined : (parts[0].class.start ?? "distance");
  const h = kernelOf(parts);
  const named = start ?? (h ? `${h}(x*) - ${h}(x0) - <grad(${h}, x0), x* - x0>` : usual);
  if (named === "gap") return measureOf(parts, "gap").replace("F(x)", "F(x0)");
  if (named === "distance") return STARTS.distance;
  const unspaced = (text = ""): string => text.replace(/\s/g, "");
  return Object.values(STARTS).find((text) => unspaced(text) === unspaced(named)) ?? named;
}

/** These symbols set the units of a problem, so a true bound holds at any size of each. */
export const SCALES = ["L", "G", "D", "R", "beta"];
const ANY_SIZE = { min: 1e-4, max: 1e4 };

function symbolsOf(parts: readonly Part[]): string[] {
  return parts.flatMap(({ constants }) => Object.values(constants).flatMap((text) => [...parseFormula(text).symbols]));
}

/** The scales that a class has. On any other class, a name such as beta is an ordinary hyperparameter. */
export function scalesOf(name: string): string[] {
  const used = symbolsOf(parseSum(name));
  return SCALES.filter((symbol) => symbol === "R" || used.includes(symbol));
}

/** The ranges of the constants that a claim leaves open. The middle of each is its value in a worst case. */
function rangesOf(parts: readonly Part[]): HyperSpec {
  const strong = parts.find(({ constants }) => constants.mu)?.constants ?? {};
  const most = strong.L ? `(${strong.L})` : strong.beta ? `1 / (${strong.beta})` : "10";
  const unit = parts.flatMap(({ constants: { L, G } }) => (L ? `(${L}) * R` : G ? `(${G})` : [])).at(0) ?? "R";
  return {
    ...Object.fromEntries(SCALES.map((symbol) => [symbol, ANY_SIZE])),
    mu: { min: `${most} / 900`, max: `0.9 * ${most}`, scale: "log" },
    rho: { min: 0.01, max: 0.99 },
    n: { oneOf: [2, 3, 4] },
    sigma: { min: `${unit} / 100`, max: `${unit} * 100` },
  };
}

/** Adds to the settings a range or a formula for each of the class's symbols that they leave out. */
export function withConstants(name: string, hyper: HyperSpec): HyperSpec {
  const parts = parseSum(name);
  const ranges = rangesOf(parts);
  const used = symbolsOf(parts);
  const spec: Record<string, HyperSpec[string]> = {};
  // A symbol that no formula uses names the constant of the first part that has it.
  for (const { constants } of parts) for (const [key, text] of Object.entries(constants)) spec[key] ??= text;
  for (const symbol of used) if (Object.hasOwn(ranges, symbol)) spec[symbol] = ranges[symbol];
  spec.R = "D" in spec ? "D" : ranges.R;
  if ("L" in spec && "mu" in spec) spec.kappa = "L / mu";
  const fixed = Object.keys(hyper).find((key) => typeof spec[key] === "string" && key !== "R" && !used.includes(key));
  if (fixed && String(hyper[fixed]) !== spec[fixed])
    throw new InputError(`The class already sets ${fixed} to ${spec[fixed]}.`);
  return { ...spec, ...hyper };
}

/** Whether `hyper` gives a value to every symbol that this setting uses. */
export function isMeaningful(setting: HyperSpec[string], hyper: HyperSpec): boolean {
  const isKnown = (symbol: string): boolean => symbol === "T" || symbol === "t" || Object.hasOwn(hyper, symbol);
  return formulasOf(setting).every((text) => [...parseFormula(text).symbols].every(isKnown));
}

export type Stated = Omit<StatedClaim, "at"> & Pick<SumQuestion, "given">;

/** Refuses names that a formula would read as something other than what was meant. */
function requireDistinctNames({ start, measure, bound, sequences = {} }: Stated, hyper: HyperSpec): void {
  const taken = Object.keys(sequences).find((name) => Object.hasOwn(hyper, name) || /^(x|t|T|e|pi)$/.test(name));
  if (taken) throw new InputError(`A sequence cannot have the name ${taken}, which formulas already use. Rename it.`);
  const texts = [start, measure, bound, ...Object.values(sequences).flatMap(({ first, next }) => [first, next])];
  if (variesWithStep(hyper) && texts.some((text) => /\blearningRate/.test(String(text)))) {
    throw new InputError("learningRate changes with t, so a formula must write it out, at the step that it means.");
  }
}

/** Whether a measure uses an earlier step, or something that the code yields besides x, so that step 0 has none. */
function needsYield({ measure = "", sequences = {} }: Stated, hyper: HyperSpec): boolean {
  const isGiven = (name: string): boolean =>
    /^(x|t|T)$/.test(name) || Object.hasOwn(hyper, name) || Object.hasOwn(sequences, name);
  return measure !== "" && (/[[{]\s*[tk]\s*[-−]/.test(measure) || !symbolsIn(measure).every(isGiven));
}

/** Writes out the start and the measure that a claim names or leaves to its class. */
export function questionFrom(stated: Stated, steps: number): SumQuestion {
  const { metric, iterate, sequences, grants, given, bound = "", count } = stated;
  const parts = parseSum(stated.class);
  if (metric && stated.measure) throw new InputError("Give a metric or a measure, and not both.");
  if (count === "gradients") throw new InputError("On a sum of parts, and with formulas, t counts iterations.");
  if (grants?.length && !(parts.length === 1 && hasValues(parts))) {
    throw new InputError("The optimum can be granted only of a single function.");
  }
  if (/\bgap0\b/.test(bound) && /\bR\b/.test(bound)) {
    throw new InputError(
      'Here a bound cannot use both gap0 and R. Put their sum in the start, as in "F(x0) - F* + L |x0 - x*|^2", and use R^2.',
    );
  }
  const start = startOf(parts, stated.start ?? (/\bgap0\b/.test(bound) ? "gap" : undefined));
  const measure = stated.measure ?? measureOf(parts, metric);
  // A diameter stands in for R only while there is no start. Beside one, R = D would hide a bound that needs D.
  const hasOwnRadius = start && /\b(R|gap0)\b/.test(bound) && parts.some(({ constants }) => constants.D);
  const hyper = withConstants(stated.class, {
    ...(hasOwnRadius && { R: { min: "D / 100", max: "D" } }),
    ...stated.hyper,
  });
  requireDistinctNames(stated, hyper);
  const window = stated.window ?? ((iterate ?? "last") !== "last" && needsYield(stated, hyper) ? "after" : undefined);
  return {
    class: stated.class,
    steps,
    start,
    measure,
    iterate,
    window,
    sequences,
    grants,
    given,
    hyper,
    positions: {},
  };
}
