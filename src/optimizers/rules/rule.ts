import type { Hyper } from "../../contract/hyper.js";
import type { Oracle, TensorOptions, UpdateRule } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import type { Vector } from "../../math/vector.js";
import { type BuiltIn, builtIn, type Definition, settingsOf } from "../settings.js";
import { addPenalty, shrink } from "../transforms/weight-decay.js";

/** The options that every rule has. */
export const COMMON = {
  learningRate: Number.NaN,
  weightDecay: 0,
  /** Weight decay is x ← (1 − ηλ)x, and not g ← g + λx. */
  decoupled: false,
  /** d in η/(1 + d(t − 1)). */
  rateDecay: 0,
  maximize: false,
  /** t counts every step, and not only those in which the tensor had a gradient. */
  sharedCount: false,
};
export type Common = typeof COMMON;

export const KERAS = { decoupled: true, sharedCount: true };
export const COMMON_SUPPORTS = ["schedule", "groups", "missingGradients", "weightDecay", "rateDecay", "maximize"];
/** The invariances of any rule that treats each coordinate alone. */
export const ELEMENTWISE = ["translation", "permutation", "reflection", "tensor-split", "tensor-order"];

/** One tensor's part of one step: coordinates `from` to `to`, the latter excluded. */
export interface Span {
  from: number;
  to: number;
  /** Counts updates from 1. */
  t: number;
  rate: number;
  /** A running product that the rule may keep. It starts at 1. */
  product: number;
}

export interface RuleDefinition<S extends Common> extends Definition<S> {
  /** How many vectors of state there are. They start at 0, and are float64 whatever x is. */
  slots: number;
  update(x: Vector, g: Vector, state: Vector[], span: Span, settings: S): void;
  /** With the option `lookAhead`, moves y from x to where the gradient is taken. */
  moveAhead?(y: Vector, state: Vector[], span: Span, settings: S): void;
}

interface Saved {
  counts: ArrayLike<number>;
  products: ArrayLike<number>;
  slots: ArrayLike<number>[];
}

export function defineRule<S extends Common>(definition: RuleDefinition<S>): BuiltIn {
  return builtIn(definition, { create: (hyper, sizes) => createRule(definition, hyper, sizes) });
}

function createRule<S extends Common>(rule: RuleDefinition<S>, hyper: Hyper, sizes: readonly number[]): UpdateRule {
  const shared = settingsOf(rule, hyper);
  let length = 0;
  const spans = sizes.map((size): Span => {
    length += size;
    return { from: length - size, to: length, t: 0, rate: Number.NaN, product: 1 };
  });
  const state = Array.from({ length: rule.slots }, () => new Float64Array(length));
  const groups: { hyper: object; settings: S }[] = [];
  let scratch: Vector | undefined;

  /** A group's settings are read again whenever its `hyper` is a new object. */
  const settingsFor = (index: number, own?: Partial<Hyper>): S => {
    if (!own) return shared;
    if (groups[index]?.hyper !== own) groups[index] = { hyper: own, settings: settingsOf(rule, { ...hyper, ...own }) };
    return groups[index].settings;
  };

  const gradientAhead = (x: Vector, f: Oracle, tensors?: readonly TensorOptions[]): Vector => {
    scratch ??= new Float64Array(length);
    scratch.set(x);
    for (let k = 0; k < spans.length; k++) {
      if (!tensors?.[k]?.missing) rule.moveAhead?.(scratch, state, spans[k], settingsFor(k, tensors?.[k]?.hyper));
    }
    return f.gradient(scratch);
  };

  return {
    step(x, given, learningRate, f, tensors) {
      if (x.length !== length || given.length !== length) {
        throw new InputError(`${rule.name} has ${length} parameters, but x has ${x.length} and g ${given.length}.`);
      }
      const g = "lookAhead" in shared && shared.lookAhead ? gradientAhead(x, f, tensors) : given;
      for (let k = 0; k < spans.length; k++) {
        const span = spans[k];
        const own = tensors?.[k];
        const settings = settingsFor(k, own?.hyper);
        if (own?.missing && !settings.sharedCount) continue;
        span.rate = own?.hyper?.learningRate ?? learningRate ?? settings.learningRate;
        if (!(span.rate >= 0 && span.rate < Infinity)) {
          throw new InputError(`${rule.name}: learningRate must be a finite number, 0 or more, but is ${span.rate}.`);
        }
        span.rate /= 1 + settings.rateDecay * span.t++;
        const { to } = span;
        // A missing tensor that shares the count takes a step on no coordinates.
        if (own?.missing) span.to = span.from;
        if (settings.weightDecay > 0 && settings.decoupled) shrink(x, span, settings);
        if (settings.maximize || (settings.weightDecay > 0 && !settings.decoupled)) {
          scratch ??= new Float64Array(length);
          addPenalty(scratch, x, g, span, settings);
          rule.update(x, scratch, state, span, settings);
        } else rule.update(x, g, state, span, settings);
        span.to = to;
      }
    },
    save: (): Saved => ({
      counts: spans.map(({ t }) => t),
      products: spans.map(({ product }) => product),
      slots: state.map((slot) => slot.slice()),
    }),
    load(saved) {
      const { counts, products, slots } = (saved ?? {}) as Partial<Saved>;
      const fits = Array.isArray(slots) && slots.length === rule.slots && slots.every((s) => s?.length === length);
      if (!fits || counts?.length !== spans.length || products?.length !== spans.length) {
        throw new InputError(`${rule.name} cannot load this state: it was saved by another rule or for other tensors.`);
      }
      for (const [k, span] of spans.entries()) Object.assign(span, { t: counts[k], product: products[k] });
      for (const [k, slot] of state.entries()) slot.set(slots[k]);
    },
  };
}
