import * as z from "zod";
import { optionsOff, SUPPORTS } from "../algorithms/shared/options.js";
import { hyperSchema } from "../contract/claim-schema.js";
import { formulaScope, type Known } from "../contract/classes.js";
import { describeHyper, type HyperSpec, type ResolvedHyper, resolveHyper } from "../contract/hyper.js";
import type { Oracle, Subject } from "../contract/subject.js";
import { drive } from "../execute/drive.js";
import { dot, freshVector, type Vector } from "../math/vector.js";
import { type Objective, oracleOf } from "../problems/problem.js";
import { knownIn, type Question, scoredPoints, UNIT } from "./question.js";
import type { Witness } from "./witness.js";
import { memberOf } from "./witness-function.js";

export interface Settings {
  hyper: HyperSpec;
  /** Where in its range each ranged hyperparameter lies, from 0 to 1. */
  position: number;
  /** The hyperparameters that lie elsewhere in their ranges. */
  positions?: Record<string, number>;
}

const position = z.number().min(0).max(1);
export const settingsShape = { hyper: hyperSchema, position, positions: z.record(z.string(), position).optional() };

/** The code under test, with its settings. */
export interface Code extends Settings {
  subject: Subject;
  seed: number;
}

/** The code at these settings, with the one seed that proofs use, so that they are the same in every run. */
export function codeAt(subject: Subject, { hyper, position, positions }: Settings): Code {
  return { subject, hyper, position, positions, seed: 1 };
}

export function settingsOf(
  { hyper, position, positions }: Settings,
  question: Pick<Question, "class" | "mu" | "steps">,
  units = UNIT,
): ResolvedHyper & { known: Partial<Known> } {
  const known = knownIn(question, units);
  return { known, ...resolveHyper(hyper, formulaScope(known), (key) => positions?.[key] ?? position) };
}

/**
 * Words the settings at L = R = 1, as in "learningRate = 0.1, momentum = 0.9". A rate that varies is given as its
 * formula.
 */
export function describeSettings(settings: Settings, question: Question): string {
  const { hyper, learningRateAt } = settingsOf(settings, question);
  const shown = Object.entries({ ...hyper, ...(learningRateAt && { learningRate: settings.hyper.learningRate }) });
  const off: HyperSpec = optionsOff(SUPPORTS);
  return describeHyper(Object.fromEntries(shown.filter(([key, value]) => off[key] !== value)), 4);
}

export interface Iterates {
  /** x_0 … x_N. Where step t gave no new point, x_t is the one before. */
  points: Vector[];
  /** Each step gave exactly one point. */
  regular: boolean;
}

/** Runs the code and keeps its iterates. `observe` sees each x_t as soon as the code gives it. */
export function iteratesOf(
  code: Code,
  question: Question,
  x0: Vector,
  oracle: Oracle,
  units = UNIT,
  observe?: (x: Vector, t: number) => void,
): Iterates {
  const { steps, count } = question;
  const points: Vector[] = [x0];
  let regular = true;
  drive(code.subject, { ...settingsOf(code, question, units), x0, oracle, steps, count }, (x, t) => {
    if (t === 0) return undefined;
    // A `solve` subject may return the point of its last gradient, which is then seen twice.
    regular &&= t === points.length || code.subject.solve !== undefined;
    while (points.length < t) points.push(points[points.length - 1]);
    points[t] = freshVector(x.length);
    points[t].set(x);
    observe?.(x, t);
  });
  regular &&= points.length > steps;
  while (points.length <= steps) points.push(points[points.length - 1]);
  return { points, regular };
}

function translated(x: Vector, shift: number): Vector {
  if (shift === 0) return x;
  const moved = x.slice();
  moved[0] += shift;
  return moved;
}

function shifted(f: Objective, shift: number): Objective {
  const { project, prox } = f;
  return {
    value: (x) => f.value(translated(x, -shift)),
    gradient: (x, out) => f.gradient(translated(x, -shift), out),
    project: project && ((x) => translated(project(translated(x, -shift)), shift)),
    prox: prox && ((x, step) => translated(prox(translated(x, -shift), step), shift)),
  };
}

/** The measure that the real code reaches on a witness: a lower bound on its worst case. NaN counts as infinite. */
export function attain(code: Code, question: Question, witness: Witness, units = UNIT): number {
  const member = memberOf(question, witness);
  const { shift = 0 } = witness;
  const oracle = oracleOf(shift === 0 ? member : shifted(member, shift), code.seed);
  const { points } = iteratesOf(code, question, translated(member.x0, shift), oracle, units);
  const values = scoredPoints(question, points).map((point) => {
    const x = translated(point as Vector, -shift);
    if (question.metric === "distance-squared") return dot(x, x);
    if (question.metric !== "gradient-squared") return member.gap(x);
    const g = freshVector(x.length);
    member.gradient(x, g);
    return dot(g, g);
  });
  const finite = values.map((value) => (Number.isNaN(value) ? Number.POSITIVE_INFINITY : value));
  return question.iterate === "best"
    ? finite.reduce((a, b) => Math.min(a, b))
    : finite.reduce((sum, value) => sum + value) / finite.length;
}
