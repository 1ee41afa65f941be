import { isAtLastIterate } from "../../../contract/claim.js";
import { mixRows, type Row } from "../../../math/rows.js";
import { norm, type Vector } from "../../../math/vector.js";
import type { Sample } from "../../../problems/parts/part-class.js";
import type { Setting } from "../../../problems/parts/setting.js";
import { Span } from "../../system/span.js";
import { Unprovable } from "../../unprovable.js";
import { formulasOn } from "../formulate.js";
import type { SumModel } from "../model.js";
import type { Quadratic } from "../quadratic.js";
import type { Samples } from "../samples.js";
import { withTilts } from "../write.js";

/** A sample, with its term and its index among that term's. */
export interface Seen extends Sample {
  term: number;
  index: number;
}

/** What a potential at one step may depend on. */
export interface Stage {
  /** The samples that this step brought. */
  added: Seen[];
  remembered: Seen[];
  /** A basis of all that is settled by now and matters later. */
  state: Vector[];
  /** The measure that this stage's potential bounds. */
  measure?: Quadratic;
}

export interface Stages {
  samples: Samples;
  start: Quadratic;
  stages: Stage[];
  /** Stage t + lag bounds the measure at step t, since that may need an answer which the code asks for only later. */
  lag: number;
  padded(row: Row): Vector;
  /** The stage in which each vector of the basis is settled. */
  times: number[];
}

/** A vector lies in a span if no more than this share of it is outside. The coefficients of 256 steps are good to 1e-13. */
export const IN_SPAN = 1e-11;
const MAX_STATE = 10;

export function rowsOf({ products }: Quadratic): Row[] {
  return products.flatMap(([, u, v]) => (u === v ? [u] : [u, v]));
}

export function vectorsOf(seen: readonly Sample[]): Row[] {
  return seen.flatMap(({ x, g = [] }) => [g, x]);
}

function requireChainable({ question, terms }: Setting, { paths, precision }: SumModel, { facts }: Samples): void {
  const obstacles: [boolean, string][] = [
    [paths.length > 1 || paths[0].runs.length > 1, "an expectation or two runs"],
    [facts.length > 0 || question.given !== undefined, "inexact oracles or searches"],
    [terms.some((term) => term.class.kind === "set" || term.class.maxTilt), "sets or Lipschitz functions"],
    [!isAtLastIterate(question), "pooled iterates"],
    [precision !== "float64", `code in ${precision}`],
  ];
  const [, obstacle] = obstacles.find(([applies]) => applies) ?? [];
  if (obstacle) throw new Unprovable(`a chain of potentials does not cover ${obstacle}`);
}

/** A basis of the targets' span, made of candidates wherever those will do. */
function basisOf(targets: Vector[], candidates: Vector[]): Vector[] {
  const outside = (row: Vector): number => IN_SPAN * Math.max(1, norm(row));
  const needed = new Span();
  // The large parts come first, because a small one is known less accurately.
  for (const least of [1e-3, 0]) for (const row of targets) needed.add(row, Math.max(least, 8 * outside(row)));
  if (needed.members.length > MAX_STATE) throw new Unprovable(`the method remembers more than ${MAX_STATE} vectors`);
  const inside = candidates.filter((row) => needed.fit(row).distance <= outside(row));
  const chosen = new Span();
  return [...inside, ...needed.members].filter(
    (row) => chosen.members.length < needed.members.length && chosen.add(row, 8 * outside(row)),
  );
}

/**
 * Cuts a long run into stages, working back from its end: the state of each spans the settled part of every later
 * vector. A potential remembers the samples of its last `memory` stages. The model has one step more than is measured.
 */
export function stagesOf(setting: Setting, model: SumModel, memory: number): Stages {
  const { question } = setting;
  const [samples, formulas] = formulasOn(setting, model);
  requireChainable(setting, model, samples);
  const [records] = model.paths[0].runs;
  const times: number[] = [];
  const settle = (length: number, t: number): void => {
    while (times.length < length) times.push(t);
  };
  for (const [t, named] of records.entries()) {
    for (const value of Object.values(named)) if (typeof value === "object") settle(value.length, t);
  }
  settle(samples.dimension, records.length);
  for (const k of samples.optional) times[k] = 0;
  const formula = (text: string, t: number): Quadratic => {
    const quadratic = withTilts(formulas.of(text, t), samples);
    settle(samples.dimension, t);
    if (quadratic.constant !== 0)
      throw new Unprovable("a chain of potentials does not cover a formula with a constant");
    return quadratic;
  };
  const start = formula(question.start ?? "0", 0);
  // A start may speak of the code's first answers, which then belong to the first stage.
  const valuedAtStart = start.values.map(([, term, index]) => samples.ofTerms[term][index]);
  const reach = Math.max(
    0,
    ...[...rowsOf(start), ...vectorsOf(valuedAtStart)].map((row) =>
      row.findLastIndex((entry, k) => entry !== 0 && times[k] > 0),
    ),
  );
  if (times[reach] === 1) times.fill(0, 0, reach + 1);
  const measures = Array.from({ length: question.steps - 1 }, (_, t) => formula(question.measure, t + 1));

  const timeOf = (rows: Row[]): number => {
    let latest = 0;
    for (const row of rows)
      for (let k = 0; k < row.length; k++) if (row[k] !== 0 && times[k] > latest) latest = times[k];
    return latest;
  };
  const seen = samples.ofTerms.map((own, term) => own.map((sample, index): Seen => ({ ...sample, term, index })));
  const valuedIn = ({ values }: Quadratic): Seen[] => values.map(([, term, index]) => seen[term][index]);
  const lateness = (quadratic: Quadratic): number => timeOf([...rowsOf(quadratic), ...vectorsOf(valuedIn(quadratic))]);
  const lag = Math.max(0, ...measures.map((measure, t) => lateness(measure) - t - 1));
  if (lag > 1 || lateness(start) > 0)
    throw new Unprovable("a chain of potentials does not cover a formula that looks ahead");

  const stages = Array.from(
    { length: measures.length + lag + 1 },
    (_, s): Stage => ({ added: [], remembered: [], state: [], measure: measures[s - lag - 1] }),
  );
  for (const sample of seen.flat()) stages[timeOf(vectorsOf([sample]))]?.added.push(sample);
  const padded = (row: Row): Vector => {
    const vector = new Float64Array(samples.dimension);
    vector.set(row);
    return vector;
  };
  let later: Vector[] = [];
  for (let s = stages.length - 1; s >= 0; s--) {
    const stage = stages[s];
    const valued = [stage, ...stages.slice(s + 1, s + 3)].flatMap(({ measure }) => (measure ? valuedIn(measure) : []));
    const recent = stages.slice(Math.max(0, s + 1 - memory), s + 1).flatMap(({ added }) => added);
    stage.remembered = [...new Set([...recent, ...valued.filter((sample) => timeOf(vectorsOf([sample])) <= s)])];
    const own = [...vectorsOf(stage.remembered), ...(stage.measure ? rowsOf(stage.measure) : [])].map(padded);
    const settled = later.map((row) => row.map((entry, k) => (times[k] <= s ? entry : 0)));
    const [x, before, first] = [s, Math.max(0, s - 1), 0].map((t) =>
      mixRows(1, records[t].x as Row, -1, samples.solution),
    );
    const candidates = [
      x,
      ...stage.remembered.map(({ g = [] }) => g),
      mixRows(1, x, -1, before),
      ...stage.remembered.map((sample) => mixRows(1, sample.x, -1, x)),
      mixRows(1, x, -1, first),
    ];
    stage.state = basisOf([...own, ...settled], candidates.map(padded));
    later = [...vectorsOf(stage.added).map(padded), ...stage.state];
  }
  return { samples, start, stages, lag, padded, times };
}
