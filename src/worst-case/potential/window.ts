import { type Expression, type Form, formOf, Program, squared, times, ZERO } from "../../math/program.js";
import type { Row } from "../../math/rows.js";
import { MAX_ORDER } from "../banded/cone.js";
import type { Interpolation, Sample } from "../classes/interpolation.js";
import { type ProxPoint, requireProximal } from "../classes/non-smooth-term.js";
import { hasSet, interpolate, isAnchored } from "../formulate.js";
import { hasProjection, isLipschitz, isSplit, type Question } from "../question.js";
import { proxBehindIterate, type System, stateSize } from "../system/system.js";
import { Unprovable } from "../unprovable.js";

/** How much a potential may know. */
export interface Scheme {
  /** How many of the oracle's answers from x_t on a potential may use. More can prove more, at a higher cost. */
  memory: number;
  /** How many steps ahead of V_t the measure is bounded. At 1, V_t knows nothing of f at x_t unless the method does. */
  lead: 0 | 1;
}

/** A method, a measure, and the kind of potential that joins them. */
export interface Layout extends Scheme {
  question: Omit<Question, "steps">;
  system: System;
}

/** An answer of the oracle, or the gradient at an iterate that only the proof looks at. */
interface Visit {
  answer: Form;
  /** The index of the visit among the samples of f or, for a prox, its point of the non-smooth term. */
  sample: number | ProxPoint;
}

/** All that a potential at x_t may depend on. */
interface Boundary {
  position: Form;
  state: Form[];
  /** Where the visits from x_t on begin. */
  firstVisit: number;
  /** x_t as a point of the non-smooth term, if it is known to be in its domain. */
  entry?: ProxPoint;
  /** The gradient at x_t, if it is known. */
  sample?: Visit;
}

/** What is wanted of a window's last iterate. `contraction` is the metric, after a start from anywhere in the domain. */
export type Purpose = "potential" | "metric" | "contraction";

/** Exact sums of products grow geometrically with the steps of a window, and real proofs need a few hundred terms. */
const LONGEST_FORM = 20_000;
/** Within this many powers of two of 1, a weight's products with the others are exact. */
const EXACT_RANGE = 600;
const TOO_LARGE = "a step of the method is too involved for a potential";

function combine(base: Form, row: Row, terms: readonly Form[]): Form {
  const form = [...base];
  for (let i = 0; i < row.length; i++) form.push(...times(row[i], terms[i]));
  const isInRange = ({ weight }: Form[number]): boolean => Math.abs(Math.log2(Math.abs(weight))) < EXACT_RANGE;
  if (form.length > LONGEST_FORM || !form.every(isInRange)) throw new Unprovable(TOO_LARGE);
  return form;
}

export function takesGradientAtIterate(system: System, t: number): boolean {
  const call = system[t]?.calls[0];
  return call !== undefined && call.step === undefined && call.at.length === 0;
}

const blendsOf = new WeakMap<System, boolean[]>();

/** Whether x_t lies strictly between the result of its step's last prox and an iterate that is itself in the domain. */
export function isBlended({ question, system }: Layout, t: number): boolean {
  if (!isSplit(question)) return false;
  const blends = blendsOf.get(system) ?? [false];
  blendsOf.set(system, blends);
  for (let s = blends.length - 1; s < t; s++) {
    const { calls, move } = system[s];
    const share =
      move.length === stateSize(system, s) + calls.length && calls.at(-1)?.step ? (move.at(-1) as number) : 0;
    const wasInside = blends[s] || (s > 0 && Boolean(system[s - 1].calls[proxBehindIterate(system, s - 1)]?.step));
    blends.push(wasInside && share > 0 && share < 1 && move.slice(0, -1).every((weight) => weight === 0));
  }
  return blends[t];
}

/** Whether a potential at x_t uses a gradient there that the method does not take. */
export function remembersExtraSample({ question, system, lead }: Layout, t: number): boolean {
  const isMeasured = (lead === 0 && question.metric !== "distance-squared") || (t === 0 && question.start.gap > 0);
  return isMeasured && !takesGradientAtIterate(system, t);
}

/**
 * A short stretch of a run from any state, with the class's inequalities among the points that it visits. It reaches
 * from x_first to the last answer that a potential at x_last may use. The order in which it makes vectors, values and
 * inequalities is part of the format of certificates.
 */
export class Window {
  readonly program = new Program(0);
  private readonly layout: Layout;
  private readonly first: number;
  private readonly boundaries: Boundary[] = [];
  private readonly visits: Visit[] = [];
  private readonly samples: Sample[] = [];
  private readonly proxPoints: ProxPoint[] = [];
  private readonly f: Interpolation;
  private readonly anchored: boolean;

  constructor(layout: Layout, first: number, last: number, purpose: Purpose) {
    this.layout = layout;
    this.first = first;
    const { program } = this;
    const { question, system, memory } = layout;
    this.anchored = isAnchored(question);
    let position = this.anchored ? program.newBasisVector() : [];
    let state = Array.from({ length: stateSize(system, first) }, () => program.newBasisVector());
    let entry = this.firstEntry(position, purpose === "contraction");
    const remembering = purpose === "potential" ? last - first : 0;
    const isComplete = (): boolean =>
      this.boundaries.length > last - first && this.visits.length >= this.boundaries[remembering].firstVisit + memory;
    for (let t = first; !isComplete(); t++) {
      const boundary: Boundary = { position, state, firstVisit: this.visits.length, entry };
      this.boundaries.push(boundary);
      const isRemembered = remembersExtraSample(layout, t) && !isComplete();
      const isMeasured = t === last && purpose !== "potential" && question.metric !== "distance-squared";
      if (isRemembered || (isMeasured && (isComplete() || !takesGradientAtIterate(system, t)))) {
        boundary.sample = this.gradientAt(position, Boolean(entry));
        if (isRemembered) this.visits.push(boundary.sample);
      }
      if (t === system.length) break;
      const terms = [...state];
      const behind = proxBehindIterate(system, t);
      let next: ProxPoint | undefined;
      for (const [k, { at, step }] of system[t].calls.entries()) {
        if (isComplete()) break;
        const point = combine(position, at, terms);
        const visit =
          step === undefined
            ? this.gradientAt(point, Boolean(entry) && at.length === 0)
            : this.proxAt(point, position, step);
        this.visits.push(visit);
        terms.push(visit.answer);
        if (k === 0 && takesGradientAtIterate(system, t)) boundary.sample = visit;
        if (k === behind) next = visit.sample as ProxPoint;
      }
      if (isComplete()) break;
      position = combine(position, system[t].move, terms);
      state = system[t].state.map((row) => combine([], row, terms));
      entry = next ?? this.blendedEntry(t + 1, position, entry, this.visits.at(-1)?.sample);
    }
    if (program.dimension > MAX_ORDER) throw new Unprovable(TOO_LARGE);
    this.f = interpolate(question, program, this.samples);
    if (this.proxPoints.length > 0) requireProximal(program, this.proxPoints);
  }

  private firstEntry(position: Form, inDomain: boolean): ProxPoint | undefined {
    const { program, first } = this;
    const { question, system } = this.layout;
    const behind = first > 0 && !inDomain ? proxBehindIterate(system, first - 1) : -1;
    const startsInside = first === 0 && (isSplit(question) ? question.start.gap > 0 : hasProjection(question));
    const isInside = startsInside || (inDomain && isSplit(question)) || isBlended(this.layout, first);
    if (behind < 0 && !isInside) return undefined;
    const step = behind < 0 ? 0 : (system[first - 1].calls[behind].step as number);
    const move = step > 0 ? program.vector(program.newBasisVector()) : ZERO;
    const hasValue = step > 0 || (behind < 0 && isSplit(question));
    const entry = { name: "", x: program.vector(position), move, step, h: hasValue ? program.newValue() : -1 };
    this.proxPoints.push(entry);
    return entry;
  }

  /** x_t where it lies between x_{t−1} and the result of the last call, so that Jensen's inequality bounds h there. */
  private blendedEntry(t: number, position: Form, before?: ProxPoint, result?: Visit["sample"]): ProxPoint | undefined {
    const { program, layout } = this;
    if (!isBlended(layout, t) || !before || typeof result !== "object") return undefined;
    const share = layout.system[t - 1].move.at(-1) as number;
    const entry = { name: "", x: program.vector(position), move: ZERO, step: 0, h: program.newValue() };
    const values = [
      [1, entry.h],
      [-1, before.h],
      [share, before.h],
      [-share, result.h],
    ] as const;
    program.require("", { products: [], values });
    this.proxPoints.push(entry);
    return entry;
  }

  private gradientAt(x: Form, isFeasible: boolean): Visit {
    const { question } = this.layout;
    const answer = this.program.newBasisVector();
    const u = question.mu > 0 ? [...answer, ...times(-question.mu, x)] : answer;
    const isOutside = hasSet(question) && !isFeasible;
    return { answer, sample: this.samples.push({ name: "", x, u, isOutside }) - 1 };
  }

  private proxAt(point: Form, position: Form, step: number): Visit {
    const { program } = this;
    const answer = program.newBasisVector();
    const x = [...position, ...answer];
    const move = program.vector(point, times(-1, x));
    const sample = { name: "", x: program.vector(x), move, step, h: step > 0 ? program.newValue() : -1 };
    this.proxPoints.push(sample);
    return { answer, sample };
  }

  /** For each value of a potential at x_first that is f's, in order: f − f* at that point, times `gapFactor`. */
  rememberedGaps(): (Expression | undefined)[] {
    return this.visits
      .slice(0, this.layout.memory)
      .map(({ sample }) => (typeof sample === "number" ? this.f.gap(sample) : undefined));
  }

  /** The terms of a potential at x_t: the inner products of its vectors, packed, and then its values. */
  potentialTerms(t: number): Expression[] {
    const { program } = this;
    const { position, state, firstVisit, entry } = this.boundaries[t - this.first];
    const remembered = this.visits.slice(firstVisit, firstVisit + this.layout.memory);
    const vectors = [...(this.anchored ? [position] : []), ...state].map((form) => program.vector(form));
    if (entry && entry.step > 0) vectors.push(entry.move);
    vectors.push(...remembered.map(({ answer }) => program.vector(answer)));
    const values = [
      entry?.h ?? -1,
      ...remembered.map(({ sample }) => (typeof sample === "number" ? this.f.values[sample] : sample.h)),
    ];
    const terms: Expression[] = [];
    for (const [p, a] of vectors.entries()) {
      for (let q = 0; q <= p; q++) terms.push({ products: [[1, a, ZERO, vectors[q], ZERO]], values: [] });
    }
    for (const value of values) if (value >= 0) terms.push({ products: [], values: [[1, value]] });
    return terms;
  }

  /** The objective's gap at x_t, times `gapFactor`. */
  gap(t: number): Expression {
    const { question } = this.layout;
    const { sample, entry } = this.boundaries[t - this.first];
    const { products, values } = this.f.gap((sample as Visit).sample as number);
    if (!isSplit(question)) return { products, values };
    if (!entry || entry.h < 0) {
      throw new Unprovable(
        `x_${t} is not a mean of results of the prox or the projection, so the objective may be infinite there`,
      );
    }
    return { products, values: [...values, [1, entry.h], [-question.mu, entry.h]] };
  }

  /** The question's metric at x_t. A gap is multiplied by `gapFactor`. */
  metric(t: number): Expression {
    const { metric = "gap" } = this.layout.question;
    if (metric === "gap") return this.gap(t);
    const { position, sample } = this.boundaries[t - this.first];
    const vector = metric === "distance-squared" ? position : (sample as Visit).answer;
    return { products: [squared(1, this.program.vector(vector))], values: [] };
  }

  /** x_first − x*, where the place of the minimiser matters. */
  get position(): number {
    return this.anchored ? this.program.vector(formOf([1])) : ZERO;
  }
}

/** Smooth classes state a gap times 1 − μ, which keeps division out of their inequalities. */
export function gapFactor(question: Pick<Question, "class" | "mu">): number {
  return isLipschitz(question) ? 1 : 1 - question.mu;
}
