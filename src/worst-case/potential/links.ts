import { isAtLastIterate, windowOf } from "../../contract/claim.js";
import { type Expression, type Program, scaled, squared, sumOf } from "../../math/program.js";
import { isAnchored } from "../formulate.js";
import { isLipschitz } from "../question.js";
import { Unprovable } from "../unprovable.js";
import type { Sizes } from "./constrain.js";
import { gapFactor, type Layout, type Purpose, Window } from "./window.js";

/**
 * One inequality of a proof. Given weights on the terms of `before` and `after`, it says that the second sum is at most
 * the first plus a constant, wherever the program's inequalities hold.
 */
export interface Link {
  program: Program;
  before: Expression[];
  after: Expression[];
  /** The values that hold a running sum or minimum. */
  pools: number[];
}

/** The links of a chain of potentials for one method and measure. */
export interface Links {
  /** How many steps ahead of V_t the measure is bounded. */
  lead: number;
  /** Each step may raise the potential by a constant, as on the Lipschitz classes. */
  accumulates: boolean;
  /** The measure falls by a factor at each step, and not as a power of t. */
  isGeometric: boolean;
  start(): Link;
  step(t: number): Link;
  measure(t: number): Link;
  /** What the `after` of the measure's link is, as a multiple of the measure. */
  measureFactor(t: number): number;
  sizes(t: number, exponent: number, logBound: number): Sizes;
}

/** A multiple of one of the program's values. */
function unknown(index: number, weight = 1): Expression {
  return { products: [], values: [[weight, index]] };
}

/** How many iterates the measure at step t pools, or 0 where it takes the last alone. */
function pooledCount({ question }: Layout, t: number): number {
  if (isAtLastIterate(question)) return 0;
  return t + Number(windowOf(question) === "all");
}

/** What the `after` of a measure's link is, as a multiple of the measure. */
export function measureFactor(layout: Layout, t: number): number {
  const { question } = layout;
  const count = pooledCount(layout, t);
  const total = {
    last: 1,
    best: 1,
    average: count,
    "average-value": count,
    "weighted-average": (count * (count + 1)) / 2,
  };
  return total[question.iterate ?? "last"] * ((question.metric ?? "gap") === "gap" ? gapFactor(question) : 1);
}

/** The potential's terms at x_t. Where the measure pools iterates, the last is a new value for the sum or the minimum. */
function termsAt(layout: Layout, window: Window, t: number, pools: number[]): Expression[] {
  const terms = window.potentialTerms(t);
  if (pooledCount(layout, t) === 0) return terms;
  pools.push(window.program.newValue());
  return [...terms, unknown(pools[pools.length - 1])];
}

/** Jensen's inequality puts the metric at a mean of iterates under the mean of its values, if the metric is convex. */
function requirePoolable({ question, lead }: Layout): void {
  if (lead > 0 && !isAtLastIterate(question)) throw new Unprovable("a pool of iterates has no lead");
  const isMean = question.iterate === "average" || question.iterate === "weighted-average";
  const { metric = "gap" } = question;
  if (isMean && (metric === "gradient-squared" || (metric === "gap" && question.class === "smooth"))) {
    throw new Unprovable("the metric is not convex, so its value at a mean of iterates has no running sum");
  }
}

/** V_t, or else the metric at x_t, is at most a constant, for every start that is allowed. */
export function startLink(layout: Layout, t = 0, purpose: Purpose = "potential"): Link {
  requirePoolable(layout);
  const { question } = layout;
  const { distance, gap } = question.start;
  const window = new Window(layout, 0, t, purpose);
  const { program } = window;
  const pools: number[] = [];
  const after = purpose === "potential" ? termsAt(layout, window, t, pools) : [window.metric(t)];
  const used = [{ products: [squared(distance, window.position)], values: [] } as Expression];
  if (gap > 0) {
    const gap0 = program.newValue();
    const shrunk = sumOf([unknown(gap0, -1), unknown(gap0, isLipschitz(question) ? 0 : question.mu)]);
    program.require("", sumOf([window.gap(0), shrunk]));
    used.push(unknown(gap0, gap));
  }
  program.require("", sumOf(used), [1]);
  if (pools.length > 0) program.require("", sumOf([unknown(pools[0]), scaled(-1, window.metric(0))]));
  return { program, before: [], after, pools };
}

/** V_{t+1} ≤ V_t, plus a constant on the Lipschitz classes. */
export function stepLink(layout: Layout, t: number): Link {
  const { question } = layout;
  const window = new Window(layout, t, t + 1, "potential");
  const { program } = window;
  const pools: number[] = [];
  const [before, after] = [t, t + 1].map((at) => termsAt(layout, window, at, pools));
  if (pools.length > 0) {
    const weight = question.iterate === "weighted-average" ? pooledCount(layout, t + 1) : 1;
    const newest = scaled(-weight, window.metric(windowOf(question) === "before" ? t : t + 1));
    const [pool, earlier] = [unknown(pools[pools.length - 1]), pools.slice(0, -1).map((index) => unknown(index, -1))];
    const limits = question.iterate === "best" ? [[newest], ...earlier.map((one) => [one])] : [[newest, ...earlier]];
    for (const limit of limits) program.require("", sumOf([pool, ...limit]));
  }
  return { program, before, after, pools };
}

/** A multiple of the measure at step t + `lead` is at most V_t. */
export function measureLink(layout: Layout, t: number): Link {
  const window = new Window(layout, t, t + layout.lead, "metric");
  const pools: number[] = [];
  const before = termsAt(layout, window, t, pools);
  const measure = pools.length > 0 ? unknown(pools[0]) : window.metric(t + layout.lead);
  return { program: window.program, before, after: [measure], pools };
}

/** The metric at x_{t+1} is at most a multiple of the metric at x_t, whatever the method remembers. */
export function contractionLink(layout: Layout, t: number): Link {
  const window = new Window({ ...layout, memory: 1, lead: 0 }, t, t + 1, "contraction");
  return { program: window.program, before: [window.metric(t)], after: [window.metric(t + 1)], pools: [] };
}

function sizesAt(layout: Layout, t: number, exponent: number, logBound: number): Sizes {
  const { question } = layout;
  const { mu, metric = "gap" } = question;
  const farthest = { gap: 1 / mu, "distance-squared": 1, "gradient-squared": 1 / mu ** 2 }[metric];
  const value = isLipschitz(question) && mu > 0 && metric === "gap" && Number.isFinite(logBound) ? 2 ** logBound : 1;
  const position = isLipschitz(question) ? (mu > 0 ? value * farthest : 1) : Math.min(2 ** exponent, farthest);
  return {
    position: isAnchored(question) ? Math.max(1, position) : 1,
    value,
    pool: value * Math.max(1, measureFactor(layout, t)),
  };
}

export function linksOf(layout: Layout): Links {
  return {
    lead: layout.lead,
    accumulates: isLipschitz(layout.question),
    isGeometric: layout.question.mu > 0,
    start: () => startLink(layout),
    step: (t) => stepLink(layout, t),
    measure: (t) => measureLink(layout, t),
    measureFactor: (t) => measureFactor(layout, t),
    sizes: (t, exponent, logBound) => sizesAt(layout, t, exponent, logBound),
  };
}
