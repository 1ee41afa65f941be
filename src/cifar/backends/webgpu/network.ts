import { sum } from "../../../math/statistics.js";
import { CHANNELS, CLASS_COUNT, MODELS, PIXELS, SIDE } from "../../models.js";
import type { Pass } from "../backend.js";
import { forward } from "../forward.js";
import { recordingLayers } from "./layers.js";
import { forEach, type Memory, memoryOf, type Shader, type Tensor, THREADS, tensorOf, unrolled } from "./shader.js";

/** Every device lets a shader bind eight buffers, and one is its result. */
const MOST_INPUTS = 7;

/** What a pass reads and writes. Labels are one-hot, and `measured` has the batch's own statistics. */
export type NetworkMemory = Record<
  "pixels" | "running" | "parameters" | "labels" | "seed" | "logits" | "gradient" | "measured",
  Memory
>;

/** The memory for passes of up to that many images. */
export function networkMemory({ model, images }: Omit<Pass, "training">): NetworkMemory {
  const { trainable, untrainable } = MODELS[model];
  const kept = (words: number): Memory => memoryOf("kept", words);
  return {
    pixels: kept(images * PIXELS),
    running: kept(untrainable),
    parameters: kept(trainable),
    labels: kept(images * CLASS_COUNT),
    seed: kept(1),
    logits: kept(images * CLASS_COUNT),
    gradient: kept(trainable),
    measured: kept(untrainable),
  };
}

/** Sets `top` to the largest of the logits z that start at `first`, and `total` to Σ exp(z − top). */
export const SOFTMAX = `var top = logits(first);
  ${unrolled(CLASS_COUNT - 1, (k) => `top = max(top, logits(first + ${k + 1}));`)}
  let total = ${unrolled(CLASS_COUNT, (k) => `${k ? "+" : ""} exp(logits(first + ${k}) - top)`)};`;

/** The dispatches of a pass, forward and, in training, back. */
export function passShaders(pass: Pass, memory: NetworkMemory): Shader[] {
  const model = MODELS[pass.model];
  const shaders: Shader[] = [];
  const { logits, backs, measured } = forward(recordingLayers(shaders), pass, {
    images: tensorOf([pass.images, SIDE, SIDE, CHANNELS], memory.pixels),
    parameters: placed(
      model.parameters.map(({ shape }) => tensorOf(shape)),
      memory.parameters,
    ),
    running: placed(
      model.statistics.map((length) => tensorOf([length])),
      memory.running,
    ),
    seed: tensorOf([1], memory.seed),
  });
  placed([logits], memory.logits);
  if (!pass.training) return shaders;
  placed(measured, memory.measured);

  // The mean cross-entropy has gradient (softmax(z) − y)/n.
  let dy = tensorOf(logits.shape);
  const body = `let first = i - i % ${CLASS_COUNT}; ${SOFTMAX}
    store(i, (exp(logits(i) - top) / total - labels(i)) / ${pass.images});`;
  const inputs = { logits, labels: tensorOf(logits.shape, memory.labels) };
  shaders.push({ name: "LossGradient", inputs, outputs: { result: dy }, ...forEach(dy.size, body) });
  const gradients: Tensor[] = [];
  for (const back of backs) {
    const [dx, ...own] = back(dy);
    gradients.unshift(...own);
    dy = dx;
  }
  return [...shaders, ...gathered(gradients, memory.gradient)];
}

/** Moves the tensors into `memory`, one after another. The shaders that use them follow, so nothing is copied. */
function placed(tensors: Tensor[], memory: Memory): Tensor[] {
  return tensors.map((tensor, k) => Object.assign(tensor, { memory, offset: sum(tensors.slice(0, k).map(sizeOf)) }));
}

const sizeOf = ({ size }: Tensor): number => size;

/** Lays the gradients end to end in `memory`. Those that come in parts need dispatches, to add the parts up. */
function gathered(gradients: Tensor[], memory: Memory): Shader[] {
  const totals = placed(
    gradients.map(({ shape }) => tensorOf(shape.slice(1))),
    memory,
  );
  const split: { parts: Tensor; total: Tensor }[] = [];
  for (const [k, parts] of gradients.entries()) {
    if (parts.shape[0] > 1) split.push({ parts, total: totals[k] });
    else Object.assign(parts, { memory, offset: totals[k].offset });
  }
  return Array.from({ length: Math.ceil(split.length / MOST_INPUTS) }, (_, round): Shader => {
    const own = split.slice(round * MOST_INPUTS, (round + 1) * MOST_INPUTS);
    let groups = 0;
    const code = unrolled(own.length, (k) => {
      const { parts, total } = own[k];
      const [quads, start] = [total.size / 4, groups];
      groups += Math.ceil(quads / THREADS);
      return `if (group.x >= ${start} && group.x < ${groups}) {
        let i = (group.x - ${start}) * ${THREADS} + thread;
        if (i >= ${quads}) { return; }
        var total = vec4f();
        for (var part = 0; part < ${parts.shape[0]}; part++) { total += x${k}(part * ${quads} + i); }
        store(${total.offset / 4} + i, total);
      }`;
    });
    const inputs = Object.fromEntries(own.map(({ parts }, k) => [`x${k}`, parts]));
    const outputs = { result: tensorOf([memory.stride], memory) };
    return { name: "AddParts", inputs, outputs, groups: [groups, 1], code };
  });
}
