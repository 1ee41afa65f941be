import * as z from "zod";
import type { Variation } from "../../math/evolution.js";
import { logUniform, normalVector, type Random, unitVector } from "../../math/random.js";
import { mixRows } from "../../math/rows.js";
import type { MemberData } from "./part-class.js";
import { inUnits, type Setting } from "./setting.js";

/** A problem and its starts, in units of its size. Any numbers at all describe a problem of the class. */
export interface Instance {
  /** The problem's size, as a multiple of R. */
  size: number;
  /** Where x* is. Its length is the dimension. */
  solution: number[];
  /** The starts, measured from x*, in the order in which they are asked for. */
  starts: number[][];
  /** For each term, its answer at x*. Their mean is subtracted from each, so that they add up to zero. */
  tilts: number[][];
  members: MemberData[];
  /** The errors of inexact oracles in turn, before they are clipped. */
  errors: number[][];
  /** The multiple of the true answer that is added to each error. */
  bias: number;
  /** The least value. */
  level: number;
  /** x₀ is moved into the problem's set. */
  feasible?: boolean;
}

const MAX_DIMENSION = 2000;
const rows = z.array(z.array(z.number()));

export const instanceSchema: z.ZodType<Instance> = z
  .object({
    size: z.number().positive(),
    solution: z.array(z.number()).min(1).max(MAX_DIMENSION),
    starts: rows.min(1),
    tilts: rows,
    members: z
      .array(z.object({ form: z.enum(["simple", "piecewise"]), vectors: rows, numbers: z.array(z.number()) }))
      .min(1),
    errors: rows,
    bias: z.number(),
    level: z.number(),
    feasible: z.boolean().optional(),
  })
  .refine(
    ({ solution: { length }, starts, tilts, errors, members }) =>
      [...starts, ...tilts, ...errors].every((row) => row.length === length) &&
      members.every(({ vectors }) => vectors.every((row) => row.length === length || row.length === 2 * length)),
    "its lengths do not agree",
  );

const PLAIN = { size: 1, tilts: [], errors: [], bias: -1, level: 0 };

/** Each term's textbook hard members, alone and beside the plainest members of the others. */
export function hardInstances(setting: Setting, slope: number): Instance[] {
  const membersAt = (at: number): MemberData[][] =>
    setting.terms.map((term) => term.class.hard(at, inUnits(term, setting.unit, setting.scope.R)));
  const [hard, plain] = [membersAt(slope), membersAt(0)];
  const choices = hard.flatMap((own, term) =>
    own.flatMap((member, variant) => [
      ...(term === 0 ? [hard.map((others) => others[variant % others.length])] : []),
      ...(hard.length > 1 ? [plain.map((others, i) => (i === term ? member : others[variant % others.length]))] : []),
    ]),
  );
  return choices.map((members) => ({
    ...PLAIN,
    solution: [0, 0],
    starts: [
      [1, 0],
      [0, 0],
    ],
    members,
  }));
}

export function drawInstance(setting: Setting, random: Random, given?: number): Instance {
  // Some methods are exact after as many steps as there are dimensions.
  const dimension = given ?? random.integer(1, random.uniform() < 0.8 ? 4 : Math.min(12, setting.question.steps + 4));
  const vectors = (count: number, size: number): number[][] =>
    Array.from({ length: count }, () => mixRows(size, normalVector(random, dimension)));
  const sometimes = (size: number): number => (random.uniform() < 0.5 ? 0 : size);
  return {
    size: 1,
    solution: vectors(1, sometimes(logUniform(random, 0.1, 100)))[0],
    starts: [[...unitVector(random, dimension)], ...vectors(3, logUniform(random, 0.03, 1))],
    tilts: vectors(setting.terms.length, sometimes(logUniform(random, 1e-3, 30))),
    members: setting.terms.map((term) =>
      term.class.draw(random, dimension, inUnits(term, setting.unit, setting.scope.R)),
    ),
    errors: vectors(random.integer(1, 3), sometimes(logUniform(random, 0.01, 10))),
    bias: random.normal(),
    level: sometimes(random.normal()),
    feasible: random.uniform() < 0.5,
  };
}

export function mutated(instance: Instance, vary: Variation): Instance {
  const { starts, tilts, members, errors, bias } = instance;
  return {
    ...instance,
    starts: starts.map(vary),
    tilts: tilts.map(vary),
    members: members.map(({ form, vectors, numbers }) => ({
      form,
      vectors: vectors.map(vary),
      numbers: vary(numbers),
    })),
    errors: errors.map(vary),
    bias: vary([bias])[0],
  };
}

function mapRows(instance: Instance, change: (row: number[]) => number[], numbers = (all: number[]) => all): Instance {
  const { solution, starts, tilts, errors, members } = instance;
  const { length } = solution;
  const halves = (row: number[]): number[] =>
    row.length > length ? [...change(row.slice(0, length)), ...change(row.slice(length))] : change(row);
  return {
    ...instance,
    solution: change(solution),
    starts: starts.map(change),
    tilts: tilts.map(change),
    errors: errors.map(change),
    members: members.map((member) => ({
      ...member,
      vectors: member.vectors.map(halves),
      numbers: numbers(member.numbers),
    })),
  };
}

/** Instances to try in place of one that breaks a claim: with less in them, fewer dimensions, and rounder numbers. */
export function* simplerInstances(instance: Instance): Iterable<Instance> {
  const { solution, tilts, errors, level, members } = instance;
  if (solution.some(Boolean) || level !== 0) yield { ...instance, solution: solution.map(() => 0), level: 0 };
  if (tilts.length > 0) yield { ...instance, tilts: [] };
  if (errors.length > 0) yield { ...instance, errors: [] };
  for (const kept of [1, 2, solution.length >> 1]) {
    if (kept > 0 && kept < solution.length) yield mapRows(instance, (row) => row.slice(0, kept));
  }
  for (const [term, { form, vectors, numbers }] of members.entries()) {
    for (let i = 0; i < vectors.length && form === "piecewise"; i++) {
      const fewer = { form, vectors: vectors.toSpliced(i, 1), numbers: numbers.toSpliced(i, 1) };
      yield { ...instance, members: members.with(term, fewer) };
    }
  }
  for (const digits of [1, 2, 3]) {
    const round = (row: number[]): number[] => row.map((entry) => Number(entry.toPrecision(digits)));
    const rounded = mapRows(instance, round, round);
    if (JSON.stringify(rounded) !== JSON.stringify(instance)) yield rounded;
  }
}
