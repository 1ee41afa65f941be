import type { Hyper } from "../../contract/hyper.js";
import type { Line, Oracle } from "../../contract/subject.js";
import { formatVector } from "../../math/format.js";
import { InputError, suggest } from "../../math/input-error.js";
import { allFinite, combine, dot, type Vector } from "../../math/vector.js";
import type { Search } from "../line-searches/conditions.js";
import { SEARCHES, type SearchName } from "../line-searches/index.js";

/** The step just taken: along p from where the gradient was g, changing x by s and the gradient by y. */
export interface Step {
  p: Vector;
  g: Vector;
  s: Vector;
  y: Vector;
}

/** The direction in which to search from x, where the gradient is g. It may keep state, and changes no argument. */
export type Direction = (g: Vector, last: Step | undefined, x: Vector) => Vector;

/** The word that `hyper` gives for `key`, or `usual` if it gives none. */
export function choose<Word extends string>(hyper: Hyper, key: string, usual: Word, words: readonly Word[]): Word {
  const word = String(hyper[key] ?? usual) as Word;
  if (words.includes(word)) return word;
  throw new InputError(`There is no ${key} "${word}". ${suggest(word, words)}`);
}

/** The search that `hyper.lineSearch` names. With "none", every step is 1. */
export function searchOf(hyper: Hyper, usual: SearchName): Search {
  const name = choose(hyper, "lineSearch", usual, [...(Object.keys(SEARCHES) as SearchName[]), "none"]);
  return name === "none" ? () => 1 : SEARCHES[name](hyper);
}

/** x ← x + a·p, with p from `direction` and a from `search`. Once no step lowers f, it stays where it is. */
export function* descend(x0: Vector, f: Oracle, search: Search, direction: Direction): Generator<Vector> {
  let here: Place = { x: x0 };
  let last: Step | undefined;
  for (;;) {
    const { x } = here;
    here.value ??= f.value(x);
    here.g ??= f.gradient(x);
    const { value, g } = here;
    if (!Number.isFinite(value) || !allFinite(g)) {
      throw new InputError(`f or its gradient is not finite at x = ${formatVector(x)}.`);
    }
    const p = direction(g, last, x);
    const line = new SearchLine(f, here, p);
    const a = dot(g, p) < 0 ? search(line) : 0;
    if (a === 0) break;
    here = line.at(a);
    yield here.x;
    here.g ??= f.gradient(here.x);
    last = { p, g, s: combine(1, here.x, -1, x), y: combine(1, here.g, -1, g) };
    if (last.s.every((change) => change === 0)) break;
  }
  for (;;) yield here.x;
}

interface Place {
  x: Vector;
  value?: number;
  g?: Vector;
}

/** φ(a) = f(x + a·p). It remembers its start and its latest trial, so that the step taken is not evaluated twice. */
class SearchLine implements Line {
  private readonly f: Oracle;
  private readonly start: Place;
  private readonly p: Vector;
  private step = 0;
  private trial: Place;

  constructor(f: Oracle, start: Place, p: Vector) {
    [this.f, this.start, this.trial, this.p] = [f, start, start, p];
  }

  at(a: number): Place {
    if (a === 0) return this.start;
    if (a !== this.step) [this.step, this.trial] = [a, { x: combine(1, this.start.x, a, this.p) }];
    return this.trial;
  }

  value(a: number): number {
    const place = this.at(a);
    place.value ??= this.f.value(place.x);
    return place.value;
  }

  slope(a: number): number {
    const place = this.at(a);
    place.g ??= this.f.gradient(place.x);
    return dot(place.g, this.p);
  }
}
