import * as z from "zod";
import type { Hyper } from "../contract/hyper.js";
import type { Line } from "../contract/subject.js";
import { formatNumber } from "../math/format.js";
import { logUniform, type Random, uniformIn } from "../math/random.js";
import { hyperClause, hyperSchema } from "./settings.js";

/** A step, and the value and slope of φ there. */
type Knot = [a: number, value: number, slope: number];

/**
 * A smooth line with a minimum, as plain data: cubics join the knots, of which the first is at 0, and at u beyond the
 * last, φ gains curvature·u²/2 + quartic·u⁴/4.
 */
export interface LineCase {
  knots: Knot[];
  curvature: number;
  quartic: number;
  /** Beyond this step φ is not finite, as outside a function's domain. */
  wall?: { at: number; value: "Infinity" | "NaN" };
  hyper: Hyper;
}

export const lineCaseSchema: z.ZodType<LineCase> = z.object({
  knots: z
    .array(z.tuple([z.number(), z.number(), z.number()]))
    .min(1)
    .max(100),
  curvature: z.number().positive(),
  quartic: z.number().nonnegative(),
  wall: z.object({ at: z.number().positive(), value: z.enum(["Infinity", "NaN"]) }).optional(),
  hyper: hyperSchema,
});

export function lineOf({ knots, curvature, quartic, wall }: Omit<LineCase, "hyper">): Line {
  const at = (a: number): [value: number, slope: number] => {
    if (wall && a > wall.at) return [Number(wall.value), Number.NaN];
    const k = Math.max(
      0,
      knots.findLastIndex(([start]) => start <= a),
    );
    const [start, value, slope] = knots[k];
    const u = a - start;
    if (k === knots.length - 1) {
      return [
        value + u * (slope + u * (curvature / 2 + (quartic * u * u) / 4)),
        slope + u * (curvature + quartic * u * u),
      ];
    }
    const [end, endValue, endSlope] = knots[k + 1];
    const width = end - start;
    const secant = (endValue - value) / width;
    const [second, third] = [(3 * secant - 2 * slope - endSlope) / width, (slope + endSlope - 2 * secant) / width ** 2];
    return [value + u * (slope + u * (second + u * third)), slope + u * (2 * second + 3 * u * third)];
  };
  return { value: (a) => at(a)[0], slope: (a) => at(a)[1] };
}

export function isParabola({ knots, quartic, wall }: LineCase): boolean {
  return knots.length === 1 && quartic === 0 && !wall;
}

/** Every line of a family has φ(0) = 0 and φ′(0) = −1. */
type Family = (random: Random, c1: number) => Pick<LineCase, "knots"> & Partial<LineCase>;
const START: Knot = [0, 0, -1];

const CONVEX: Family[] = [
  (random) => ({ knots: [START], curvature: logUniform(random, 0.5, 8) }),
  // The unit step lowers φ by just more, or just less, than c₁ asks.
  (random, c1) => ({ knots: [START], curvature: 2 * (1 - c1 * uniformIn(random, 0.5, 1.5)) }),
  // It is far too long, or far too short.
  (random) => ({ knots: [START], curvature: logUniform(random, 10, 2e4) }),
  (random) => ({ knots: [START], curvature: logUniform(random, 0.02, 0.5) }),
  (random) => ({ knots: [START], curvature: logUniform(random, 0.01, 1), quartic: logUniform(random, 0.01, 1000) }),
];

const NON_CONVEX: Family[] = [
  // φ falls all the way to 1, so the cubic through both ends has no minimum, yet 1 is too short a step, or too long.
  (random) => ({ knots: [START, [1, -uniformIn(random, 0.5, 1.2), -uniformIn(random, 0.95, 1.5)]] }),
  (random, c1) => ({ knots: [START, [1, -c1 * uniformIn(random, 0.9, 0.99), -uniformIn(random, 0.2, 0.3)]] }),
  // One cubic, along which the unit step is too long.
  (random) => ({ knots: [START, [1, uniformIn(random, 0.05, 0.6), uniformIn(random, 0.5, 3)]] }),
  // Several dips, at the steps that searches try first.
  (random) => {
    const knot = (a: number): Knot => [a, a * uniformIn(random, -1, 0.3), uniformIn(random, -1.5, 1)];
    return { knots: [START, ...[0.25, 0.5, 1, 2].filter(() => random.uniform() < 0.7).map(knot)] };
  },
];

export function drawLine(random: Random, index: number, hyper: Hyper, convex: boolean, walled: boolean): LineCase {
  const families = convex ? CONVEX : [...CONVEX, ...NON_CONVEX];
  const { knots, curvature = 1, quartic = 0 } = families[index % families.length](random, hyper.c1 ?? 1e-4);
  const round = Math.floor(index / families.length);
  // The conditions are unchanged by scaling φ or adding to it.
  const size = round === 0 ? 1 : logUniform(random, 1e-2, 1e4);
  const offset = round === 0 ? 0 : size * uniformIn(random, -2, 2);
  const line: LineCase = {
    knots: knots.map(([a, value, slope]) => [a, offset + size * value, size * slope]),
    curvature: size * curvature,
    quartic: size * quartic,
    hyper,
  };
  if (walled && round % 3 === 2 && isParabola(line)) {
    line.wall = { at: uniformIn(random, 1.1, 2) / curvature, value: random.integer(0, 1) ? "Infinity" : "NaN" };
  }
  return line;
}

export function describeLine({ knots, curvature, quartic, wall, hyper }: LineCase): string {
  const [[, value, slope], ...others] = knots;
  const term = (coefficient: number, power: string): string =>
    coefficient === 0 ? "" : ` ${coefficient < 0 ? "−" : "+"} ${formatNumber(Math.abs(coefficient))}${power}`;
  const shape =
    others.length === 0
      ? `φ(a) = ${formatNumber(value)}${term(slope, "a")}${term(curvature / 2, "a²")}${term(quartic / 4, "a⁴")}`
      : `cubics through (a, φ, φ′) = ${knots.map((knot) => `(${knot.map((v) => formatNumber(v)).join(", ")})`).join(", ")}, then a parabola`;
  return `Line: ${shape}${wall ? `, but ${wall.value} beyond ${formatNumber(wall.at)}` : ""}${hyperClause(hyper)}.`;
}
