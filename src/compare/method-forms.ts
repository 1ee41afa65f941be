import type { Hyper, HyperSetting } from "../contract/hyper.js";
import type { Point, Subject } from "../contract/subject.js";
import { drive } from "../execute/drive.js";
import { addScaled } from "../math/vector.js";
import { proximalStep, stepSize } from "../optimizers/methods/method.js";
import { textbookMethod } from "../optimizers/methods/textbook.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { isBuiltIn, theoremsOf } from "../subjects/settings.js";
import type { Variant } from "./variants.js";

/** The same method, showing the points at which it takes gradients in place of its iterates. */
function byGradientPoints(code: Subject): Subject {
  return {
    name: code.name,
    solve(x0, oracle, known, hyper) {
      drive(code, { x0, oracle, known, hyper, steps: known.horizon + 1, count: "iterations" }, () => false);
      return x0;
    },
  };
}

/** OGM as it is often printed: the gradient steps x_t, and y only at the horizon. */
function byGradientSteps(code: Subject): Subject {
  return {
    name: code.name,
    *method(x0, f, known, hyper) {
      let stepped = x0;
      let t = 0;
      const gradient = (y: Point): Float64Array => {
        const g = f.gradient(y);
        stepped = g.map((slope, i) => y[i] - slope / known.L);
        return g;
      };
      for (const y of code.method?.(x0, { ...f, gradient }, known, hyper) ?? [])
        yield ++t < known.horizon ? stepped : y;
    },
  };
}

/** Nesterov's method with a momentum sequence, whatever `hyper.momentum` is. */
function withSequence(code: Subject, sequence: string): Subject {
  return {
    name: code.name,
    method: (x0, f, known, { momentum: _, ...hyper }) =>
      code.method?.(x0, f, known, { ...hyper, sequence } as unknown as Hyper) ?? [],
  };
}

/** The momentum after each step, given q = μ/L. */
type Momenta = (q: number) => Generator<number>;

function* ratios(first: number): Generator<number> {
  for (let k = first; ; k++) yield k / (k + 3);
}

/**
 * Nesterov's general scheme: α′² = (1 − α′)α² + qα′ from α = 1, and momentum α(1 − α)/(α² + α′). At q = 0, α is 1/θ.
 * Starting it from γ₀ = L, as his book does, skips the first term.
 */
function* generalScheme(q: number, skipped: number): Generator<number> {
  for (let k = 0, alpha = 1; ; k++) {
    const b = alpha * alpha - q;
    const next = (Math.hypot(b, 2 * alpha) - b) / 2;
    if (k >= skipped) yield (alpha * (1 - alpha)) / (alpha * alpha + next);
    alpha = next;
  }
}

/** Books differ in where they start counting, and in whether the extrapolation opens or closes a step. */
const OTHER_MOMENTA: Record<string, Momenta> = {
  "with momentum k/(k + 3), counting k from 1": () => ratios(1),
  "with momentum k/(k + 3) before step k": () => ratios(2),
  "with momentum (θ_k − 1)/θ_{k+1}, counting k from 1": () => generalScheme(0, 1),
  "with the momentum of Nesterov's general scheme, from α₀ = 1": (q) => generalScheme(q, 0),
  "with the momentum of Nesterov's general scheme, from γ₀ = L": (q) => generalScheme(q, 1),
};

function withMomenta({ name }: Subject, momenta: Momenta): Subject {
  return {
    name,
    *method(x0, f, known, hyper) {
      const step = stepSize(name, known, hyper);
      let [x, y] = [x0, x0];
      for (const momentum of momenta(known.mu / known.L || 0)) {
        const previous = x;
        x = Float64Array.from(proximalStep(f, addScaled(y.slice(), -step, f.gradient(y)), step));
        y = x.map((value, i) => value + momentum * (value - previous[i]));
        yield x;
      }
    },
  };
}

const SEQUENCES = { simple: "with momentum t/(t + 3)", theta: "with momentum (θ_t − 1)/θ_{t+1}" };

/** The formulas that the theorems about an algorithm give for one key. */
function tuningsOf(algorithm: string, key: string): HyperSetting[] {
  const settings = theoremsOf(algorithm).map(({ hyper }) => hyper?.[key]);
  return [...new Set(settings.filter((setting) => typeof setting === "string"))];
}

/**
 * The forms in which a subject that drives an oracle may follow its reference: it may take its settings from `known`
 * by a theorem's formula, use any usual momentum sequence, and give either the iterate or the look-ahead point.
 */
export function methodForms(subject: ResolvedSubject, reference: ResolvedSubject, forms: Variant[]): Variant[] {
  const { name } = reference;
  let variants = forms;
  const add = (derive: (variant: Variant) => Variant[]): void => {
    variants = [...variants, ...variants.flatMap(derive)];
  };
  const recoded = (variant: Variant, code: Subject, note: string): Variant => ({
    ...variant,
    code,
    notes: [...variant.notes, note],
  });
  if (isBuiltIn(reference)) {
    const { accelerated, printedAsGradientSteps } = textbookMethod(name) ?? {};
    for (const key of ["learningRate", "momentum"]) {
      add((variant) => [
        ...tuningsOf(name, key).map((formula) => ({
          ...recoded(variant, variant.code, `with ${key} = ${formula}`),
          tuning: { ...variant.tuning, [key]: formula },
        })),
        ...Object.entries(accelerated && key === "momentum" ? SEQUENCES : {}).map(([sequence, note]) =>
          recoded(variant, withSequence(variant.code, sequence), note),
        ),
        ...Object.entries(accelerated && key === "momentum" ? OTHER_MOMENTA : {}).map(([note, momenta]) =>
          recoded(variant, withMomenta(variant.code, momenta), note),
        ),
      ]);
    }
    if (printedAsGradientSteps && !subject.solve)
      add((one) => [recoded(one, byGradientSteps(one.code), "yielding x until y_T")]);
    if (accelerated && !subject.solve) {
      add((one) => [recoded(one, byGradientPoints(one.code), "storing the look-ahead point")]);
    }
  }
  if (!subject.solve) return variants;
  return variants.map((variant) => ({ ...variant, code: byGradientPoints(variant.code) }));
}
