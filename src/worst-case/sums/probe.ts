import { isHalf, type Precision, type Subject } from "../../contract/subject.js";
import { formatNumber } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { createRandom, type Random } from "../../math/random.js";
import { largestEntry, type Row, trimmed } from "../../math/rows.js";
import { allFinite, freshVector, type Vector } from "../../math/vector.js";
import type { Call } from "../../problems/parts/oracles.js";
import { outcomesIn, type Setting } from "../../problems/parts/setting.js";
import { allowance } from "../confirm.js";
import { TOO_COARSE } from "../identify.js";
import { NotFixedStep } from "../probe.js";
import { LARGEST_SIZE, SMALLEST_SIZE } from "../trials.js";
import { answerCall } from "./answers.js";
import { MAX_ANSWERS, type SumModel } from "./model.js";
import { type Named, runPaths, type Script } from "./paths.js";
import { precisionOn } from "./precision.js";
import { Samples } from "./samples.js";

export class TooManyAnswers extends InputError {}

class NeedsRoom extends Error {}

/** Each pair of pieces of gradients costs two inequalities, and 30 pieces already take the solver several seconds. */
const MAX_PIECES = 24;
const IMAGE_ERRORS = ["relativeError", "absoluteError", "subgradientError"];

interface Probed extends SumModel {
  /** The answer to each of `calls`. */
  answers: Row[];
  /** For each call that the code made, which of `calls` it was. */
  sequence: number[];
  dimension: number;
}

function refuse(reason: string): () => never {
  return () => {
    throw new NotFixedStep(reason);
  };
}

export const REFUSALS = {
  value: refuse("reads function values"),
  random: refuse("draws random numbers"),
  optimum: refuse("is told the optimum"),
};

/** Runs the code with a coordinate for each vector of the basis, so that each point spells out its coefficients. */
function probeWithin(subject: Subject, setting: Setting, room: number, most: number): Probed {
  const samples = new Samples(setting, 0);
  const probed = { calls: [] as Call<Row>[], answers: [] as Row[], sequence: [] as number[] };
  const indices = new Map<string, number>();
  const rowOf = (x: ArrayLike<number>): Row => {
    if (!allFinite(x)) throw new NotFixedStep("gives numbers that are not finite");
    const row = trimmed(x);
    if (row.length > samples.dimension) throw new NotFixedStep("moves in directions that no oracle has shown it");
    return row;
  };
  const script: Script = {
    ...REFUSALS,
    answer(asked, key) {
      const call = { ...asked, at: asked.at.map(rowOf) };
      const { oracle, term, at, step, block } = call;
      const { constants, class: partClass } = setting.terms[term];
      // Any other answer is free to differ when the same question comes again.
      const isUnique =
        oracle === "resolvent"
          ? !constants.proxError
          : oracle === "image" && !partClass.multivalued && !IMAGE_ERRORS.some((error) => constants[error]);
      const identity = isUnique && outcomesIn(setting) ? `${oracle} ${term} ${step} ${block} ${at}` : key;
      if (!indices.has(identity)) {
        if (probed.calls.length === most) {
          throw new TooManyAnswers(
            `${subject.name} needs more than ${most} answers from its oracles, which is the most that a proof can have.`,
          );
        }
        indices.set(identity, probed.calls.push(call) - 1);
        probed.answers.push(answerCall(samples, call));
        if (samples.splits.flat().length > MAX_PIECES) {
          throw new TooManyAnswers(
            `${subject.name} needs more than ${MAX_PIECES} blocks of gradients, which is the most that a proof can have.`,
          );
        }
        if (samples.dimension > room) throw new NeedsRoom();
      }
      const index = indices.get(identity) as number;
      probed.sequence.push(index);
      const answer = freshVector(room);
      answer.set(probed.answers[index].slice(0, room));
      return answer;
    },
  };
  const asRows = (named: Named<Vector>): Named<Row> =>
    Object.fromEntries(
      Object.entries(named).map(([name, value]) => [name, typeof value === "number" ? value : rowOf(value)]),
    );
  const paths = runPaths(subject, setting, script).map(({ probability, runs }) => ({
    probability,
    runs: runs.map((records) => records.map(asRows)),
  }));
  return { ...probed, paths, dimension: samples.dimension, precision: subject.precision ?? "float64" };
}

function probe(subject: Subject, setting: Setting, most: number): Probed {
  const { terms, question } = setting;
  for (let room = terms.length * (question.steps + 1) + 2; ; room *= 2) {
    try {
      return probeWithin(subject, setting, room, most);
    } catch (error) {
      if (!(error instanceof NeedsRoom)) throw error;
    }
  }
}

/** A fresh run, in which each vector of the basis is random. */
interface Trial {
  dimension: number;
  /** The size of the k-th vector of the basis. The first is x*. */
  size(k: number, count: number, random: Random): number;
  description: string;
}

const sized = (dimension: number, size: number): Trial => ({
  dimension,
  size: () => size,
  description: `in dimension ${dimension}, with answers of size ${formatNumber(size)}`,
});

const TRIALS: readonly Trial[] = [
  sized(3, 1),
  sized(1, SMALLEST_SIZE),
  sized(2, LARGEST_SIZE),
  sized(130, 0.1),
  { dimension: 2, size: (_, __, random) => 10 ** random.integer(-10, 6), description: "with answers of mixed sizes" },
  { dimension: 2, size: (k) => (k === 0 ? 1e10 : 1), description: "with answers that are small beside the point" },
  { dimension: 1, size: (k, count) => (k === 0 ? 0 : 1e-14 ** (k / count)), description: "as the answers die away" },
  { dimension: 1, size: (k, count) => (k === 0 ? 0 : 1e-14 ** (1 - k / count)), description: "as the answers grow" },
];

/** Says what the trials covered. */
export function describeTrials(precision: Precision): string {
  const sizes = `${formatNumber(SMALLEST_SIZE)} to ${formatNumber(LARGEST_SIZE)}`;
  return `That the code follows its coefficients is tested, not proved: in dimensions 1, 2, 3 and 130, at sizes from ${sizes}, in ${precision}.`;
}

/** Throws `NotFixedStep` unless the code follows its coefficients on the trial. Gives the precision to which it did. */
function confirm(subject: Subject, setting: Setting, probed: Probed, trial: Trial, random: Random): Precision {
  const { dimension } = trial;
  const count = probed.dimension;
  const sizes = Array.from({ length: count }, (_, k) => trial.size(k, count, random));
  const basis = Array.from({ length: dimension }, () => sizes.map((size) => size * (4 * random.uniform() - 2)));
  const depart = refuse(`is not linear in its oracles' answers (${trial.description})`);
  const vectorOf = (row: Row): Vector => {
    const x = freshVector(dimension);
    for (let i = 0; i < dimension; i++) for (let k = 0; k < row.length; k++) x[i] += row[k] * basis[i][k];
    return x;
  };
  const magnitudes = new Map<string, number>();
  let [made, error, isSingle] = [0, 0, true];
  // A direction may be made of differences of points, which are rounded at the size of x*.
  const points = new Set(
    probed.answers.flatMap((row, i) => (probed.calls[i].oracle === "image" ? [] : row.length - 1)),
  );
  const sizeOf = (kind: string, k: number): number => sizes[k] + (kind === "direction" && points.has(k) ? sizes[0] : 0);
  /** Each kind of vector is judged against the largest that the terms of one have been. */
  const magnitudeWith = (kind: string, row: Row): number => {
    const terms = row.reduce((sum, weight, k) => sum + Math.abs(weight) * sizeOf(kind, k), 0);
    const magnitude = Math.max(magnitudes.get(kind) ?? 0, 2 * terms);
    magnitudes.set(kind, magnitude);
    return magnitude;
  };
  const compare = (kind: string, x: ArrayLike<number>, row: Row): void => {
    const magnitude = magnitudeWith(kind, row);
    const miss = largestEntry(vectorOf(row).map((predicted, i) => predicted - x[i]));
    if (miss !== 0) error = Math.max(error, miss / magnitude);
  };
  const script: Script = {
    ...REFUSALS,
    answer({ oracle, term, at, step, name, batch, block, weights }) {
      const index = probed.sequence[made++];
      const call = probed.calls[index];
      if (
        call?.oracle !== oracle ||
        call.term !== term ||
        call.name !== name ||
        call.step !== step ||
        call.batch !== batch ||
        call.block !== block ||
        String(call.weights) !== String(weights) ||
        call.at.length !== at.length
      )
        depart();
      for (const [i, x] of at.entries())
        compare(i > 0 || oracle === "linearMinimizer" || weights ? "direction" : "point", x, call.at[i]);
      // Gradients that cancel in a direction leave their rounding in it.
      if (oracle === "image") magnitudeWith("direction", probed.answers[index]);
      return vectorOf(probed.answers[index]);
    },
  };
  const paths = runPaths(subject, setting, script);
  if (made !== probed.sequence.length || paths.length !== probed.paths.length) depart();
  const records = (all: readonly { runs: Named<ArrayLike<number>>[][] }[]) => all.flatMap(({ runs }) => runs.flat());
  const expected = records(probed.paths);
  magnitudes.clear();
  for (const [i, named] of records(paths).entries()) {
    for (const [name, row] of Object.entries(expected[i])) {
      const found = named[name];
      if (typeof row === "number" || typeof found !== "object") {
        if (found !== row) refuse(`reports a ${name} that depends on the problem`)();
      } else compare("point", found, row as Row);
    }
    const x = named.x as Vector;
    isSingle &&= i % (setting.question.steps + 1) === 0 || x.every((entry) => Math.fround(entry) === entry);
  }
  const precision = subject.precision ?? (isSingle ? "float32" : precisionOn(subject, setting));
  return error <= allowance(precision, probed.calls.length) ? precision : depart();
}

/**
 * The code's coefficients, once fresh runs have followed them. Otherwise it gives the reason, which completes the
 * sentence "The code …".
 */
export function modelOf(subject: Subject, setting: Setting, most = MAX_ANSWERS): SumModel | string {
  if (isHalf(subject.precision)) return TOO_COARSE;
  try {
    const probed = probe(subject, setting, most);
    const random = createRandom(setting.question.steps);
    const [precision] = TRIALS.map((trial) => confirm(subject, setting, probed, trial, random));
    return { calls: probed.calls, paths: probed.paths, precision };
  } catch (error) {
    if (error instanceof NotFixedStep) return error.message;
    throw error;
  }
}
