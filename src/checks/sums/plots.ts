import { pathOn } from "../../compare/sums/path.js";
import type { Field, Plot, Series } from "../../contract/plot.js";
import type { Subject } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { allFinite, copyOf, type Vector } from "../../math/vector.js";
import { Unanswerable } from "../../problems/parts/part-class.js";
import { questionFrom, type SumQuestion } from "../../problems/parts/question.js";
import { RealSum } from "../../problems/parts/real-sum.js";
import type { Setting } from "../../problems/parts/setting.js";
import type { SumClaim } from "../../subjects/resolved.js";
import { describeSumMeasure } from "../../worst-case/sums/explain.js";
import type { Step } from "../sampling/claims.js";
import { plotAgainstBound } from "../sampling/plots.js";
import { type SumTrial, settingAt } from "./trial.js";

/** A longer formula does not fit beside an axis. */
const LONGEST_LABEL = 44;

export function measureLabel(question: SumQuestion): string {
  const label = describeSumMeasure(question, "t");
  return label.length > LONGEST_LABEL ? "the claim's measure at step t" : label;
}

export function plotSteps(claim: SumClaim, title: string, label: string, steps: readonly Step[]): Plot[] {
  const shown = steps.filter(({ value }) => Number.isFinite(value));
  if (shown.length < 2) return [];
  const question = questionFrom(claim, 1);
  return [
    plotAgainstBound(shown, { title, label, measure: measureLabel(question), geometric: "mu" in question.hyper }),
  ];
}

const MOST_ITERATES = 48;
const GRID = 33;
const OUTLINE_POINTS = 96;
/** Contours pass through these quantiles of the values in view. */
const CONTOURS = [0.02, 0.08, 0.18, 0.32, 0.5, 0.7, 0.88];
/** A path that is thinner than this share of its length is a line, and its picture would show nothing. */
const THINNEST = 0.08;
const MOST_TRIES = 40;

const rounded = (value: number): number => Number(value.toPrecision(5));

function seriesOf(label: string, role: Series["role"], points: readonly Vector[]): Series {
  const [x, y] = [0, 1].map((axis) => points.map((point) => rounded(point[axis])));
  return { label, role, x, y };
}

/** The width of a cloud of points across its longest direction, as a share of its length. */
function thicknessOf(points: readonly Vector[]): number {
  const mean = (of: (point: Vector) => number): number => points.reduce((sum, p) => sum + of(p), 0) / points.length;
  const [mx, my] = [mean((p) => p[0]), mean((p) => p[1])];
  const [xx, xy, yy] = [
    mean((p) => (p[0] - mx) ** 2),
    mean((p) => (p[0] - mx) * (p[1] - my)),
    mean((p) => (p[1] - my) ** 2),
  ];
  return Math.sqrt(Math.max(0, xx * yy - xy * xy)) / (xx + yy);
}

/** The boundary of a set, as the projections of a circle far around it. */
function outlineOf(problem: RealSum, term: number): Vector[] {
  return Array.from({ length: OUTLINE_POINTS + 1 }, (_, k) => {
    const angle = (2 * Math.PI * k) / OUTLINE_POINTS;
    const far = problem.solution.map(
      (entry, axis) => entry + 1e3 * problem.size * Math.cos(angle - (axis * Math.PI) / 2),
    );
    return problem.resolvent(term, far, 1);
  });
}

/** The sum of the functions, around the points in view. */
function fieldOf({ terms }: Setting, problem: RealSum, points: readonly Vector[]): Field | undefined {
  if (terms.some(({ class: { kind } }) => kind === "operator" || kind === "map")) return undefined;
  const functions = [...terms.keys()].filter((term) => terms[term].class.kind === "function");
  const [x, y] = [0, 1].map((axis): [number, number] => {
    const [low, high] = [Math.min, Math.max].map((end) => end(...points.map((point) => point[axis])));
    return [rounded(low - (high - low) / 8), rounded(high + (high - low) / 8)];
  });
  const along = ([low, high]: [number, number]): number[] =>
    Array.from({ length: GRID }, (_, k) => low + ((high - low) * k) / (GRID - 1));
  const valueAt = (point: Vector): number =>
    functions.reduce((sum, term) => sum + terms[term].weight * problem.value(term, point), 0);
  const values = along(y).map((b) => along(x).map((a) => rounded(valueAt(copyOf([a, b])))));
  const sorted = values.flat().sort((a, b) => a - b);
  const levels = [...new Set(CONTOURS.map((share) => sorted[Math.floor(share * sorted.length)]))];
  return levels.length > 1 ? { x, y, values, levels } : undefined;
}

function plotTrial(subject: Subject, claim: SumClaim, trial: SumTrial, title: string): Plot | undefined {
  const setting = settingAt(claim, trial.steps, trial.positions);
  const records = pathOn(subject, setting, trial.instance)?.records ?? [];
  const iterates = records.slice(0, MOST_ITERATES + 1).map(({ x }) => x as Vector);
  const problem = new RealSum(setting, trial.instance);
  if (iterates.length < 2 || !iterates.every(allFinite)) return undefined;
  if (!(thicknessOf([...iterates, problem.solution]) > THINNEST)) return undefined;
  const sets = setting.terms.flatMap(({ name, class: { kind } }, term) =>
    kind === "set" ? [{ name, outline: outlineOf(problem, term) }] : [],
  );
  const field = fieldOf(setting, problem, [...iterates, problem.solution, ...sets.flatMap(({ outline }) => outline)]);
  const steps = iterates.length - 1 === 1 ? "first step" : `first ${iterates.length - 1} steps`;
  return {
    title,
    caption: `The ${steps} of ${subject.name} from x₀${field ? ", over the contours of the objective" : ""}.`,
    x: { label: "first coordinate", scale: "linear" },
    y: { label: "second coordinate", scale: "linear" },
    series: [
      seriesOf("iterates", "path", iterates),
      ...sets.map(({ name, outline }) => seriesOf(`the set ${name}`, "reference", outline)),
      seriesOf("x₀", "points", iterates.slice(0, 1)),
      seriesOf("x*", "points", [problem.solution]),
    ],
    ...(field && { field }),
  };
}

/** The iterates on the first of these problems that lies in the plane and uses both of its dimensions. */
export function plotIterates(subject: Subject, claim: SumClaim, trials: readonly SumTrial[], title: string): Plot[] {
  const planar = trials.filter(({ instance }) => instance.solution.length === 2);
  // A search ends on many near copies of its best problem, so the tries are spread over the whole list.
  const stride = Math.ceil(planar.length / MOST_TRIES);
  for (const trial of planar.filter((_, k) => k % stride === 0)) {
    try {
      const plot = tryRunning(() => plotTrial(subject, claim, trial, title));
      if (plot) return [plot];
    } catch (error) {
      if (!(error instanceof Unanswerable)) throw error;
    }
  }
  return [];
}
