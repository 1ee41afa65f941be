import type { Oracle, TensorOptions } from "../contract/subject.js";
import type { Vector } from "../math/vector.js";

/** Consecutive steps of an update rule on recorded gradients. */
export interface Steps {
  /** The point at which the steps start. It is changed in place. */
  x: Vector;
  gradients: readonly Vector[];
  rates: readonly number[];
  tensors: readonly (readonly TensorOptions[] | undefined)[];
  /** The oracle of the k-th of these steps, which starts from `start`. */
  oracleAt(k: number, start: Vector): Oracle;
}

/**
 * For code in another process, the ways to make many calls in one message. Each is filed under the function that it
 * repeats, so a wrapper around that function is never passed over. Each gives a row for every call, and then throws if
 * the next call did.
 */
export const BATCHED = {
  /** These are filed under a rule's `step`. A row is x, followed by the rule's `output` if it has one. */
  steps: new WeakMap<object, (steps: Steps) => Iterable<Vector>>(),
  transforms: new WeakMap<object, (gradients: readonly Vector[]) => Iterable<Vector>>(),
  schedules: new WeakMap<object, (steps: readonly number[], losses: readonly number[]) => Iterable<Vector>>(),
};
