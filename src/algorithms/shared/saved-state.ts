import type { SavedTensor, TensorRun } from "../../equations/tensor.js";
import { InputError } from "../../math/input-error.js";

export interface SavedRule {
  rule: string;
  sizes: number[];
  tensors: SavedTensor[];
}

/** What version 0.1 saved: vectors as long as x, which had places and no names, and Nadam's running product. */
interface SavedSlots {
  counts: ArrayLike<number>;
  products: ArrayLike<number>;
  slots: ArrayLike<number>[];
}

type Spans = readonly Pick<TensorRun, "from" | "size">[];

export function saveRule(rule: string, tensors: readonly TensorRun[]): SavedRule {
  return { rule, sizes: tensors.map(({ size }) => size), tensors: tensors.map((tensor) => tensor.save()) };
}

function fromSlots({ counts, products, slots }: SavedSlots, names: readonly string[], tensors: Spans) {
  const length = tensors.reduce((sum, { size }) => sum + size, 0);
  const fits = slots.length === names.length && slots.every((slot) => slot?.length === length);
  if (!fits || counts?.length !== tensors.length || products?.length !== tensors.length) return undefined;
  const vectors = slots.map((slot) => Float64Array.from(slot));
  return tensors.map(({ from, size }, k): SavedTensor => {
    const state: SavedTensor["state"] = names.map((name, j) => [name, vectors[j].subarray(from, from + size)]);
    return { t: counts[k], started: counts[k] > 0, state: [...state, ["product", [products[k]]]] };
  });
}

/** The state of each tensor in what a rule saved. `slots` names the vectors that version 0.1 saved for this rule, in their order. */
export function savedTensors(rule: string, tensors: Spans, state: unknown, slots?: readonly string[]): SavedTensor[] {
  const saved = (state ?? {}) as Partial<SavedRule & SavedSlots>;
  let each: SavedTensor[] | undefined;
  if (slots && Array.isArray(saved.slots)) each = fromSlots(saved as SavedSlots, slots, tensors);
  else if (saved.rule === rule && String(saved.sizes) === String(tensors.map(({ size }) => size))) each = saved.tensors;
  if (each?.length !== tensors.length) {
    throw new InputError(`${rule} cannot load this state: it was saved by another rule or for other tensors.`);
  }
  return each;
}
