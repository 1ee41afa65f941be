import { type Expression, formOf, OBJECTIVE, Program, type Solved, squared } from "../../math/program.js";
import { mixRows, type Row } from "../../math/rows.js";
import { requireStrongMean } from "../../problems/parts/classes/strong-mean.js";
import { Evaluator } from "../../problems/parts/evaluate.js";
import type { Instance } from "../../problems/parts/instance.js";
import { sidesOf } from "../../problems/parts/notation.js";
import type { PartClass, Sample } from "../../problems/parts/part-class.js";
import type { Setting } from "../../problems/parts/setting.js";
import { answerCall } from "./answers.js";
import { type SumModel, toleranceOf } from "./model.js";
import { replaceNormal } from "./normal.js";
import { Expectation, yieldsOf } from "./pool.js";
import type { Quadratic } from "./quadratic.js";
import { dropIdleVectors } from "./reduce.js";
import { Samples } from "./samples.js";
import { witnessOf } from "./witness.js";
import { withTilts, writer } from "./write.js";

/** The name of the inequality that bounds the size of everything. */
export const SIZE = "size";

/** What shapes a program besides its question. */
export interface Framing {
  /** The squared lengths of the basis vectors and the values add up to at most this. */
  size: number;
  /** The offset is added to the measure, since a program's objective must be positive. */
  offset: number;
  /**
   * Of two runs, each answer is compared only with the same one of the other run. Then only their differences matter,
   * so the runs may be any distance from a solution.
   */
  paired?: boolean;
}

export interface SumFormulation {
  program: Program;
  witness(solved: Solved): Instance;
}

/** The question's formulas on a model. */
export function formulasOn(setting: Setting, model: SumModel): [Samples, Expectation<Row, Quadratic>] {
  const samples = new Samples(setting, toleranceOf(model));
  for (const call of model.calls) answerCall(samples, call);
  const paths = model.paths.map((path) => ({ probability: path.probability, yields: yieldsOf(path, (row) => row) }));
  return [samples, new Expectation(samples, new Evaluator(setting, samples), paths)];
}

/** Whether any point of a member could stand in for x*, as the other run's does in a paired program. */
export function canPair({ terms }: Setting, { paths }: SumModel): boolean {
  const isAnchored = ({ alone, kind, maxTilt }: PartClass): boolean => Boolean((alone && kind !== "map") || maxTilt);
  return paths.length === 1 && paths[0].runs.length === 2 && !terms.some((term) => isAnchored(term.class));
}

/**
 * The differences of the two runs' samples. The samples that the code asked for come run by run, and those that
 * formulas added come in pairs.
 */
function differences(samples: readonly Sample[], ofCode: number): Sample[] {
  const half = ofCode >> 1;
  const pairs = Array.from({ length: samples.length >> 1 }, (_, i) => (i < half ? [i, half + i] : [2 * i, 2 * i + 1]));
  return pairs.map(([i, j]) => {
    const [a, b] = [samples[i], samples[j]];
    return { ...a, x: mixRows(1, a.x, -1, b.x), g: a.g && b.g && mixRows(1, a.g, -1, b.g) };
  });
}

/** Past this many inequalities, the solver starts from those between neighbours and adds the others as it meets them. */
const FEW_INEQUALITIES = 130;

/** The program whose maximum is the model's worst case plus the offset, or none if the measure may be infinite or the runs cannot be paired. */
export function formulateSum(
  setting: Setting,
  model: SumModel,
  { size, offset, paired }: Framing,
): SumFormulation | undefined {
  const { question, terms, scope } = setting;
  const [samples, formulas] = formulasOn(setting, model);
  const ofCode = samples.ofTerms.map(({ length }) => length);
  samples.assumesFinite = true;
  const start =
    question.start && samples.mixScalars(1, formulas.of(question.start, 0), -1, samples.constant(scope.R ** 2));
  samples.assumesFinite = false;
  const given = (question.given ?? []).flatMap(sidesOf).map((side) => formulas.of(side, question.steps));
  const measures = formulas.measured(question, question.steps).filter(({ constant }) => Number.isFinite(constant));
  if (measures.length === 0) return undefined;

  const strong = setting.parts.findIndex(({ isStrongInMean }) => isStrongInMean);
  const shared = strong < 0 || paired ? [] : samples.sharedPoints(strong);
  const program = new Program(samples.dimension);
  if (paired) {
    const hasValues = [start, ...given, ...measures, ...samples.facts].some(
      (quadratic) => quadratic && quadratic.values.length > 0,
    );
    if (hasValues || !canPair(setting, model)) return undefined;
    for (const [i, own] of samples.ofTerms.entries()) samples.ofTerms[i] = differences(own, ofCode[i]);
  }
  const values = terms.map(({ class: { conditions } }, i) => {
    const [own, constants] = [samples.ofTerms[i], samples.constants[i]];
    if (!paired) return conditions(program, own, constants, samples.tilts[i]);
    return own.flatMap((difference) => conditions(program, [difference], constants, []));
  });
  if (shared.length > 0) {
    const points = shared.map((all) => all.map(([term, i]) => [samples.ofTerms[term][i], values[term][i]] as const));
    requireStrongMean(program, points, samples.constants[shared[0][0][0]].mu);
  }
  const writeWithoutTilts = writer(program, values);
  const write = (quadratic: Quadratic): Expression => writeWithoutTilts(withTilts(quadratic, samples));
  const require = (name: string, quadratic: Quadratic): void => {
    if (Number.isFinite(quadratic.constant)) program.require(name, write(quadratic), [-quadratic.constant]);
  };
  if (start) require("start", start);
  for (const [i, fact] of [...samples.facts, ...given].entries()) require(`fact ${i}`, fact);
  for (const [i, measure] of measures.entries()) {
    const { products, values: weights } = write(samples.mixScalars(-1, measure, 0, measure));
    program.require(`measure ${i}`, { products, values: [[1, OBJECTIVE], ...weights] }, [measure.constant, offset]);
  }

  const set = paired ? -1 : terms.findIndex((term) => term.class.kind === "set");
  const depths =
    set < 0 ? undefined : replaceNormal(program, samples.tilts[set], samples.verticesOf(set), toleranceOf(model));
  const everyVector = Array.from({ length: samples.dimension }, (_, k) => k);
  const isFixed = (k: number): boolean => k === 0 || samples.tilts.some((tilt) => tilt[k]);
  const optional = paired
    ? everyVector.toSorted((a, b) => Number(isFixed(a)) - Number(isFixed(b)))
    : [...samples.optional, 0];
  const kept = dropIdleVectors(program, optional, toleranceOf(model));
  for (const [i, k] of kept.entries()) {
    const near = samples.near.get(k);
    if (near)
      program.near.set(
        i,
        kept.slice(0, i).map((j) => near[j] ?? 0),
      );
  }
  const units = kept.map((_, i) => program.vector(formOf([1], i)));
  const everyValue = Array.from({ length: program.valueCount - 1 }, (_, i) => [1 / size, i + 1] as const);
  program.require(SIZE, { products: units.map((unit) => squared(1 / size, unit)), values: everyValue }, [1]);
  if (program.inequalities.length <= FEW_INEQUALITIES)
    for (const inequality of program.inequalities) inequality.core = true;
  return {
    program,
    witness: (solved) =>
      witnessOf(setting, samples, values, solved, new Map(kept.map((k, i) => [k, solved.vector(units[i])])), depths),
  };
}
