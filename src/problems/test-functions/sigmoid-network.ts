import type { Vector } from "../../math/vector.js";
import type { Objective } from "../problem.js";

export interface Example {
  point: readonly [number, number];
  /** The output that should be 1. The other should be 0. */
  label: 0 | 1;
}

/** The ten points of Higham and Higham (2019), "Deep learning: an introduction for applied mathematicians". */
export const EXAMPLES: readonly Example[] = [
  [0.1, 0.1],
  [0.3, 0.4],
  [0.1, 0.5],
  [0.6, 0.9],
  [0.4, 0.2],
  [0.6, 0.3],
  [0.5, 0.6],
  [0.9, 0.2],
  [0.4, 0.4],
  [0.7, 0.6],
].map(([u, v], i) => ({ point: [u, v], label: i < 5 ? 0 : 1 }));

const WIDTHS = [2, 2, 3, 2];
/** For each unit in turn, its weights and then its bias. */
export const PARAMETER_COUNT = WIDTHS.slice(1).reduce((sum, width, layer) => sum + width * (WIDTHS[layer] + 1), 0);

const activations = WIDTHS.map((width) => new Float64Array(width));
const errors = WIDTHS.map((width) => new Float64Array(width));
const LAST = WIDTHS.length - 1;

/** a ← sigmoid(Wa + b), layer by layer. The next call overwrites the result. */
function forward(w: Vector, point: Example["point"]): Vector {
  activations[0][0] = point[0];
  activations[0][1] = point[1];
  for (let layer = 1, k = 0; layer <= LAST; layer++) {
    const input = activations[layer - 1];
    for (let unit = 0; unit < WIDTHS[layer]; unit++) {
      let z = 0;
      for (let i = 0; i < input.length; i++) z += w[k++] * input[i];
      activations[layer][unit] = 1 / (1 + Math.exp(-z - w[k++]));
    }
  }
  return activations[LAST];
}

/** Adds `weight` times the gradient of ‖y − a‖²/2 to `out`, by backpropagation. */
function backward(w: Vector, { point, label }: Example, weight: number, out: Vector): void {
  const output = forward(w, point);
  for (let unit = 0; unit < output.length; unit++)
    errors[LAST][unit] = weight * (output[unit] - Number(unit === label));
  for (let layer = LAST, k = PARAMETER_COUNT; layer >= 1; layer--) {
    const input = activations[layer - 1];
    const inputError = errors[layer - 1];
    for (let i = 0; i < input.length; i++) inputError[i] = 0;
    for (let unit = WIDTHS[layer] - 1; unit >= 0; unit--) {
      const a = activations[layer][unit];
      const delta = errors[layer][unit] * a * (1 - a);
      out[--k] += delta;
      for (let i = input.length - 1; i >= 0; i--) {
        out[--k] += delta * input[i];
        inputError[i] += delta * w[k];
      }
    }
  }
}

/** The second output less the first: the network names label 1 where this is positive. */
export function margin(w: Vector, point: Example["point"]): number {
  const [first, second] = forward(w, point);
  return second - first;
}

/** The mean of ‖y − a‖²/2 over the examples, for a 2-2-3-2 network of sigmoids. */
export function sigmoidNetwork(examples: readonly Example[]): Objective {
  return {
    value: (w) =>
      examples.reduce((sum, { point, label }) => {
        const output = forward(w, point);
        return sum + ((1 - output[label]) ** 2 + output[1 - label] ** 2) / (2 * examples.length);
      }, 0),
    gradient(w, out) {
      out.fill(0);
      for (const example of examples) backward(w, example, 1 / examples.length, out);
    },
  };
}
