import { windowOf } from "../../contract/claim.js";
import type { Algebra, Evaluator, Yields } from "../../problems/parts/evaluate.js";
import type { SumQuestion } from "../../problems/parts/question.js";
import type { Path } from "./paths.js";

/** What a path's code yielded, with each point made a vector of the algebra. A point with no start of its own starts at x₀. */
export function yieldsOf<Point, V>({ runs }: Path<Point>, vectorOf: (point: Point, t: number) => V): Yields<V> {
  const isPoint = (name: string): boolean => typeof runs[0][1][name] === "object";
  return {
    names: () => Object.keys({ ...runs[0][0], ...runs[0][1] }),
    isEmpty: runs.some(([starts, first]) => first === starts),
    read(name, t, other) {
      const records = runs[Number(other)];
      const named = records?.[t] ?? {};
      const value = Object.hasOwn(named, name) ? named[name] : t === 0 && isPoint(name) ? named.x : undefined;
      return typeof value === "object" ? { vector: vectorOf(value as Point, t) } : (value as number | undefined);
    },
  };
}

/** A question's formulas on all the paths of a run. */
export class Expectation<V, S> {
  private readonly algebra: Algebra<V, S>;
  private readonly evaluator: Evaluator<V, S>;
  readonly paths: readonly { probability: number; yields: Yields<V> }[];
  private readonly measures: S[] = [];

  constructor(algebra: Algebra<V, S>, evaluator: Evaluator<V, S>, paths: Expectation<V, S>["paths"]) {
    this.algebra = algebra;
    this.evaluator = evaluator;
    this.paths = paths;
  }

  of(text: string, t: number, change = (yields: Yields<V>): Yields<V> => yields): S {
    return this.sum(
      this.paths.map(({ probability, yields }) => [probability, this.evaluator.scalar(text, change(yields), t)]),
    );
  }

  bound(text: string, t: number): number {
    return this.paths.reduce(
      (sum, { probability, yields }) => sum + probability * this.evaluator.number(text, yields, t),
      0,
    );
  }

  /** The measure after t steps is the least of these. Only `best` has more than one. */
  measured(question: SumQuestion, t: number): S[] {
    const { measure, iterate = "last" } = question;
    const at = (k: number): S => {
      this.measures[k] ??= this.of(measure, k);
      return this.measures[k];
    };
    if (iterate === "last") return [at(t)];
    const window = windowOf(question);
    const steps = Array.from({ length: window === "all" ? t + 1 : t }, (_, k) => k + Number(window === "after"));
    if (iterate === "best") return steps.map(at);
    const { length } = steps;
    if (iterate === "average-value") return [this.sum(steps.map((k) => [1 / length, at(k)]))];
    const weightOf = (i: number): number =>
      iterate === "average" ? 1 / length : (2 * (i + 1)) / (length * (length + 1));
    const averaged = (yields: Yields<V>): Yields<V> => ({
      names: yields.names,
      read: (name, step, other) => {
        const last = yields.read(name, step, other);
        if (step !== t || typeof last !== "object") return last;
        const add = (sum: V, k: number, i: number): V =>
          this.algebra.mixVectors(
            Math.sign(i),
            sum,
            weightOf(i),
            (yields.read(name, k, other) as { vector: V }).vector,
          );
        return { vector: steps.reduce(add, last.vector) };
      },
    });
    return [this.of(measure, t, averaged)];
  }

  private sum(terms: [weight: number, scalar: S][]): S {
    if (terms.length === 1) return terms[0][1];
    // Adding by halves keeps the work near linear where a sum is a list of its terms.
    const [left, right] = [terms.slice(0, terms.length >> 1), terms.slice(terms.length >> 1)];
    const weight = (half: typeof terms): number => (half.length === 1 ? half[0][0] : 1);
    return this.algebra.mixScalars(weight(left), this.sum(left), weight(right), this.sum(right));
  }
}
