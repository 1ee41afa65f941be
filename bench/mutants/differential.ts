// Whether two versions of a subject behave alike, decided without the gate: every number that they give is compared,
// on random legal inputs that the gate never sees.
import { createRandom, type Hyper, type Subject } from "ratecheck";
import { OPTIONS } from "../../src/algorithms/shared/options.js";
import { formulaScope, type Known } from "../../src/contract/classes.js";
import { resolveHyper } from "../../src/contract/hyper.js";
import type { Random } from "../../src/math/random.js";
import { chain, iterates, lineAlong, SHAPES, type Task } from "./problems.js";

const CASES = 80;
/** A smaller relative difference is rounding, which the gate is meant to pass. */
const ROUNDING = 1e-9;
const NUDGE = 1e-13;
const THREW = -123456789;

type Give = (values: ArrayLike<number>) => void;

function drawTask({ uniform, normal, integer }: Random, steps: number, nudge: number): Task {
  const size = uniform() < 0.05 ? 0 : 10 ** (2 * uniform() - 1);
  const x0 = Float64Array.from({ length: integer(1, 6) }, () => size * normal() * (1 + nudge));
  const task = chain(SHAPES[integer(0, SHAPES.length - 1)], x0, 10 ** (6 * uniform() - 3), 2 * 300 ** uniform());
  return { ...task, known: { ...task.known, radius: 1, lipschitz: task.known.L, horizon: steps } };
}

/** Each option is on in a third of the cases. In a quarter, the code falls back on its defaults. */
function drawHyper({ hyper, supports = [] }: Subject, { uniform }: Random, known: Partial<Known>) {
  const options = supports.filter((option) => option in OPTIONS && uniform() < 1 / 3);
  const spec = Object.assign({}, hyper, ...options.map((option) => OPTIONS[option].on));
  const drawn = resolveHyper(spec, formulaScope(known), () => Math.min(1, Math.max(0, 1.2 * uniform() - 0.1))).hyper;
  const bare = uniform() < 0.25;
  const kept = Object.entries(drawn).filter(([key]) => !bare || key === "learningRate" || uniform() < 0.3);
  return { hyper: Object.fromEntries(kept) as Hyper, options };
}

function feed(subject: Subject, random: Random, steps: number, known: Partial<Known>, give: Give): void {
  const { uniform, normal, integer } = random;
  const { hyper, options } = drawHyper(subject, random, known);
  const sizes = Array.from({ length: integer(1, 3) }, () => integer(1, 3));
  const shapes = sizes.map((size) => [size]);
  const x = Float64Array.from({ length: sizes.reduce((a, b) => a + b) }, () => (uniform() < 0.3 ? 0 : normal()));
  const scale = 10 ** (12 * uniform() - 9);
  const transform = subject.transform?.(hyper, sizes, shapes);
  let rule = subject.create?.(hyper, sizes, shapes);
  const groups = sizes.map(() => (options.includes("groups") ? drawHyper(subject, random, known).hyper : undefined));
  for (let t = 0; t < steps; t++) {
    const silent = uniform() < 0.1;
    const g = x.map(() => (silent || uniform() < 0.15 ? 0 : scale * normal()));
    const f = {
      value: () => 1,
      gradient: (y: ArrayLike<number>) => g.map((gi, i) => gi + scale * y[i]),
      random: uniform,
    };
    const tensors = groups.map((own) => ({
      hyper: own,
      missing: options.includes("missingGradients") && uniform() < 0.3,
    }));
    rule?.step(x, g, hyper.learningRate * (options.includes("schedule") ? integer(0, 4) / 2 : 1), f, tensors);
    give(transform?.(g) ?? x);
    if (rule && t === 7) {
      const state = rule.save?.();
      rule = subject.create?.(hyper, sizes, shapes);
      rule?.load?.(state);
    }
  }
}

function runCase(subject: Subject, index: number, nudge: number, give: Give): void {
  const random = createRandom(1e6 + index);
  const { uniform } = random;
  const steps = index % 40 === 39 ? 500 : 20;
  const task = drawTask(random, steps, nudge);
  if (subject.create || subject.transform) {
    feed(subject, random, steps, task.known, give);
    return;
  }
  const { hyper } = drawHyper(subject, random, task.known);
  if (subject.schedule) {
    const schedule = subject.schedule(hyper);
    for (let t = 0, loss = 5; t < 10 * steps; t++) {
      loss -= uniform() < 0.7 ? 0 : 10 ** (-1 - 5 * uniform()) * (loss / 10);
      give([schedule(t, uniform() < 0.05 ? undefined : loss + (uniform() < 0.3 ? 0.01 : 0))]);
    }
  } else if (subject.lineSearch) {
    for (let k = 0; k < 10; k++) {
      const { f, x0 } = drawTask(random, steps, nudge);
      const line = lineAlong(f, x0, f.gradient(x0));
      const wall = uniform() < 0.1 ? uniform() : Infinity;
      const value = (a: number): number => (a > wall ? Number.NaN : line.value(a));
      give([subject.lineSearch(hyper)({ ...line, value })]);
    }
  } else {
    const shrunk = (x: ArrayLike<number>, step: number) => Float64Array.from(x, (xi) => xi / (1 + step));
    if (index % 5 === 3 && !subject.supports) task.f.prox = shrunk;
    if (index % 5 === 4 && !subject.supports) task.f.project = (x) => Float64Array.from(x, (xi) => Math.max(xi, -0.2));
    if (index % 3 === 2) task.known.mu = undefined;
    let t = 0;
    for (const x of iterates(subject, task, hyper)) {
      give(x);
      if (++t === Math.min(steps, 100)) break;
    }
  }
}

function observe(subject: Subject, index: number, nudge = 0): Float64Array {
  const seen: number[] = [];
  try {
    runCase(subject, index, nudge, (values) => {
      for (let i = 0; i < values.length; i++) seen.push(values[i]);
    });
  } catch {
    seen.push(THREW);
  }
  return Float64Array.from(seen);
}

/** Each difference, as a share of the largest number that was wanted. */
function gapsBetween(wanted: Float64Array, found: Float64Array): Float64Array {
  const size = wanted.reduce((most, value) => Math.max(most, Math.abs(value) || 0), 0);
  return wanted.map((value, i) => {
    const gap = value === found[i] || Object.is(value, found[i]) ? 0 : Math.abs(value - found[i]) / size;
    return Number.isNaN(gap) ? Infinity : gap;
  });
}

/** What the original gives, and how much of it comes before its closed loop has magnified the last bits of its start. */
function expectationOf(original: Subject, index: number): { wanted: Float64Array; stable: number } {
  const wanted = observe(original, index);
  const nudges = original.method || original.lineSearch ? [-NUDGE, NUDGE] : [];
  const partings = nudges.map((nudge) =>
    gapsBetween(wanted, observe(original, index, nudge)).findIndex((gap) => gap > ROUNDING / 10),
  );
  return { wanted, stable: Math.min(wanted.length, ...partings.filter((at) => at >= 0)) };
}

const expectations = new Map<Subject, ReturnType<typeof expectationOf>[]>();

/** `distance` is 0 if every bit agrees. It stops at the first difference that is beyond rounding. */
export function compare(original: Subject, mutant: Subject): { changed: boolean; distance: number } {
  const cases = expectations.get(original) ?? [];
  expectations.set(original, cases);
  let distance = 0;
  for (let index = 0; index < CASES; index++) {
    cases[index] ??= expectationOf(original, index);
    const { wanted, stable } = cases[index];
    // Where the original refuses, the input is not legal.
    if (wanted.at(-1) === THREW) continue;
    const gaps = gapsBetween(wanted, observe(mutant, index));
    const largest = (end: number): number => gaps.subarray(0, end).reduce((a, b) => Math.max(a, b), 0);
    if (largest(stable) > ROUNDING) return { changed: true, distance: largest(stable) };
    distance = Math.max(distance, largest(gaps.length));
  }
  return { changed: false, distance };
}
