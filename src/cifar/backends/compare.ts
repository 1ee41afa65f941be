import { createRandom } from "../../math/random.js";
import { norm, squaredDistance } from "../../math/vector.js";
import { CLASS_COUNT, initialWeights, type Model, PIXELS } from "../models.js";
import { createNetwork } from "../network.js";
import { type Backend, cut } from "./backend.js";

/**
 * This finds a wrong kernel, and says nothing of accuracy. Rounding settles near-ties in pooling and ReLU either way, so
 * an error of ε in the activations moves the gradient by about √ε. TensorFlow's batch norm on the CPU has ε near 1e-4
 * on a full batch.
 */
export const AGREEMENT = 0.1;

/** How far apart two back ends' gradients are on a random batch: the worst tensor, relative to its norm. */
export function disagreement(backend: Backend, reference: Backend, model: Model, images: number): number {
  const random = createRandom(1);
  const { parameters } = initialWeights(model, random);
  const pixels = Float32Array.from({ length: images * PIXELS }, random.normal);
  const batch = { pixels, labels: Uint8Array.from({ length: images }, (_, i) => i % CLASS_COUNT), seed: 1 };
  const sizes = model.parameters.map(({ size }) => size);
  const [ours, theirs] = [backend, reference].map((one) => {
    const { gradient } = createNetwork(one, model).differentiate(parameters, batch);
    return cut(gradient, sizes).map((tensor) => new Float64Array(tensor));
  });
  return Math.max(...theirs.map((tensor, i) => Math.sqrt(squaredDistance(ours[i], tensor)) / norm(tensor)));
}
