import { inspect } from "node:util";
import { type DecayFit, fitDecay, fitLog, type Law, type LogOptions } from "../fit/index.js";
import { InputError, suggest } from "../math/input-error.js";
import { describeDecay } from "../report/decay-text.js";
import { awaited, type Context, type MatcherResult } from "./awaited.js";

const LAWS = ["power", "linear", "faster", "stalled", "diverging"] as const;
const FIGURES = ["exponent", "factor", "floor"] as const;
type Figure = (typeof FIGURES)[number];

/** A figure is a number, or a range such as `{ max: -1 }`. */
export type ExpectedDecay = { law: Exclude<Law, "undecided"> } & {
  [F in Figure]?: number | { min?: number; max?: number };
};
type Options = LogOptions & { steps?: ArrayLike<number> };

export interface FitMatchers {
  /** An array of losses, or the log at a path, follows this law. A log that cannot decide fails, even with `.not`. */
  toDecayAs(expected: ExpectedDecay, options?: Options): Promise<void>;
}

/** A single number stands for this range: the accuracy that `fit` has on a log of a few hundred rows with 2% noise. */
const AROUND: Record<Figure, (value: number) => number[]> = {
  exponent: (value) => [value - 0.02, value + 0.02],
  factor: (value) => [value ** 1.02, value ** 0.98],
  floor: (value) => [-1, 1].map((side) => value + side * 0.01 * Math.max(1, Math.abs(value))),
};

/** A range with no end, as a misspelt key or an array would give, holds every fit, and an empty range holds none. */
function rangeOf(name: Figure, wanted: NonNullable<ExpectedDecay[Figure]>): number[] {
  if (Number.isFinite(wanted)) return AROUND[name](wanted as number);
  const { min = -Infinity, max = Infinity, ...others } = Object(wanted);
  const hasEnd = Number.isFinite(min) || Number.isFinite(max);
  if (hasEnd && min <= max && Object.keys(others).length === 0) return [min, max];
  throw new InputError(`toDecayAs takes a number or { min, max } as the ${name}, and was given ${inspect(wanted)}.`);
}

/** Compares a fitted figure with its range. The answer is "unsure" if the estimate is outside and its interval is not. */
function compare(fit: DecayFit, name: Figure, wanted: ExpectedDecay[Figure]): "inside" | "unsure" | "outside" {
  if (wanted === undefined) return "inside";
  const [min, max] = rangeOf(name, wanted);
  const value = fit[name] ?? Number.NaN;
  const [low, high] = fit.intervals[name] ?? [value, value];
  return min <= value && value <= max ? "inside" : low <= max && min <= high ? "unsure" : "outside";
}

export const fitMatchers = {
  toDecayAs(
    this: Context,
    log: string | ArrayLike<number>,
    expected: ExpectedDecay,
    options?: Options,
  ): Promise<MatcherResult> {
    const { isNot } = this;
    return awaited("toDecayAs", this, async () => {
      if (!LAWS.includes(expected?.law))
        throw new InputError(`toDecayAs takes { law }. ${suggest(String(expected?.law), LAWS)}`);
      const unknown = Object.keys(expected).find((key) => key !== "law" && !FIGURES.includes(key as Figure));
      if (unknown) throw new InputError(`toDecayAs does not know "${unknown}". ${suggest(unknown, FIGURES)}`);
      const fit = typeof log === "string" ? await fitLog(log, options) : fitDecay(log, options);
      const figures = FIGURES.map((name) => compare(fit, name, expected[name]));
      const agrees = fit.law === expected.law && figures.every((figure) => figure === "inside");
      const differs = fit.law !== "undecided" && (fit.law !== expected.law || figures.includes("outside"));
      const doubt = agrees || differs ? "" : " The log is too short or too noisy to tell.";
      return {
        pass: isNot ? !differs : agrees,
        message: () =>
          `Expected the loss ${isNot ? "not " : ""}to decay as ${JSON.stringify(expected)}.${doubt}\n\n${describeDecay(fit)}`,
      };
    });
  },
};
