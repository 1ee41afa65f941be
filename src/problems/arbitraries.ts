import fc from "fast-check";
import { CLASS_NAMES, type ClassName, splitClass } from "../contract/classes.js";
import { choice, parseInput } from "../contract/input.js";
import { FAMILIES, type GeneratedSpec, RANGES, REGULARIZERS, SETS, type TermFamily, type TermSpec } from "./spec.js";

export interface ProblemOptions {
  /** One dimension for all problems, instead of 1 to `maxDimension`. */
  dimension?: number;
  /** The default is 200. */
  maxDimension?: number;
  /** The largest ‖x*‖/R. The default is 1,000. */
  maxShift?: number;
}

const TICKS_PER_DECADE = 100;

/** Draws log-uniformly, and shrinks towards 1. (`fc.double` is uniform over bit patterns, which is not the same.) */
function logUniform([min, max]: readonly [number, number]): fc.Arbitrary<number> {
  const ticks = (value: number): number => TICKS_PER_DECADE * Math.log10(value);
  return fc
    .integer({ min: Math.ceil(ticks(min)), max: Math.floor(ticks(max)) })
    .map((tick) => 10 ** (tick / TICKS_PER_DECADE));
}

/** Gives `plain` in one draw out of `odds`. Shrinking also tries it first. */
function plainOr<T>(plain: T, other: fc.Arbitrary<T>, odds: number): fc.Arbitrary<T> {
  return fc.oneof({ withCrossShrink: true }, fc.constant(plain), { arbitrary: other, weight: odds - 1 });
}

function terms(families: readonly TermFamily[]): fc.Arbitrary<TermSpec[]> {
  const level = fc.oneof(fc.constantFrom(1, 0), logUniform([0.01, 1]));
  const term = fc
    .tuple(
      fc.constantFrom(...families),
      fc.oneof({ arbitrary: fc.constant(1), weight: 3 }, logUniform([1e-4, 1])),
      logUniform(RANGES.spread),
      fc.oneof(logUniform([0.01, RANGES.width[1]]), logUniform([1e-7, 0.01])),
      fc.array(level, { minLength: 6, maxLength: 6 }),
    )
    .map(([family, strength, spread, width, levels]): TermSpec => {
      return { family, strength, spread, width, ...(family === "piecewise-quadratic" && { levels }) };
    });
  const several = fc.array(term, { minLength: 2, maxLength: 3 });
  return fc.oneof({ withCrossShrink: true }, { arbitrary: term.map((one) => [one]), weight: 2 }, several);
}

/** Problems of a class as plain data. */
export function problemSpecs(name: ClassName, options: ProblemOptions = {}): fc.Arbitrary<GeneratedSpec> {
  const { dimension, maxDimension = 200, maxShift = 1000 } = options;
  const { base, setting } = splitClass(parseInput("The problem class", choice(CLASS_NAMES), name));
  const kinds = setting === "composite" ? REGULARIZERS : setting === "constrained" ? SETS : undefined;
  const pressure = plainOr(0, logUniform([1e-5, 1]), 5);
  return fc.record(
    {
      kind: fc.constant("generated" as const),
      class: fc.constant(name),
      dimension: dimension ? fc.constant(dimension) : logUniform([1, maxDimension + 0.49]).map(Math.round),
      terms: terms(FAMILIES[base]),
      ...(kinds && {
        regularizer: fc.record({ kind: fc.constantFrom(...kinds), pressure }, { noNullPrototype: true }),
      }),
      rotated: plainOr(false, fc.constant(true), 4),
      shift: maxShift > 0 ? plainOr(0, logUniform([maxShift / 1e4, maxShift]), 4) : fc.constant(0),
      offset: plainOr(0, fc.constantFrom(1, -1), 2),
      scale: logUniform(RANGES.scale),
      radius: logUniform(RANGES.radius),
      kappa: logUniform(RANGES.kappa),
      tilt: fc.integer({ min: -100, max: 100 }).map((percent) => (percent / 100) ** 3),
      seed: fc.nat(),
    },
    { noNullPrototype: true },
  );
}
