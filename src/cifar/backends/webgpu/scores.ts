import { CLASS_COUNT, MODELS } from "../../models.js";
import { DIVERGED_LOSS, STATISTICS_RATE } from "../../progress.js";
import type { Pass } from "../backend.js";
import { type NetworkMemory, SOFTMAX } from "./network.js";
import { forEach, type Memory, type Shader, THREADS, wordsOf } from "./shader.js";

/** The places of a run's totals over some batches. The last becomes 1 when the run diverges. */
export const TOTALS = { loss: 0, correct: 1, images: 2, diverged: 3 } as const;

/** WGSL lets a compiler assume that no number is infinite or NaN, so this compares bits, which order all of them. */
function reaches(value: string, limit: number): string {
  return `(bitcast<u32>(${value}) & 0x7fffffffu) >= ${new Uint32Array(Float32Array.of(limit).buffer)[0]}u`;
}

/** Adds a batch to each run's totals and, in training, to its running statistics. A thread scores one image. */
export function scoreShader({ model, images, training }: Pass, memory: NetworkMemory, totals: Memory): Shader {
  const learn = `
    for (var i = thread; i < ${MODELS[model].untrainable}; i += ${THREADS}) {
      set_running(i, running(i) + ${STATISTICS_RATE} * (measured(i) - running(i)));
    }
    if (thread == 0 && ${reaches("batch.x", DIVERGED_LOSS * images)}) { set_totals(${TOTALS.diverged}, 1); }`;
  return {
    name: "Score",
    inputs: { logits: wordsOf(memory.logits), labels: wordsOf(memory.labels), measured: wordsOf(memory.measured) },
    outputs: { totals: wordsOf(totals), running: wordsOf(memory.running) },
    groups: [1, 1],
    pooled: images,
    code: `
      if (thread < ${images}) {
        let first = thread * ${CLASS_COUNT};
        ${SOFTMAX}
        var own = vec4f();
        var guess = 0;
        for (var k = 1; k < ${CLASS_COUNT}; k++) { if (logits(first + k) > logits(first + guess)) { guess = k; } }
        for (var k = 0; k < ${CLASS_COUNT}; k++) {
          if (labels(first + k) > 0) { own = vec4(log(total) + (top - logits(first + k)), f32(k == guess), 1, 0); }
        }
        pooled[thread] = own;
      }
      workgroupBarrier();
      var batch = vec4f();
      if (thread == 0) {
        for (var image = 0; image < ${images}; image++) { batch += pooled[image]; }
        for (var k = 0; k < ${TOTALS.diverged}; k++) { set_totals(k, totals(k) + batch[k]); }
      }
      ${training ? learn : ""}`,
  };
}

/** Marks as diverged each run with a weight that is not finite. Pooling can hide such a weight from the loss. */
export function finiteShader(parameters: Memory, count: number, totals: Memory): Shader {
  return {
    name: "RequireFinite",
    inputs: { parameters: wordsOf(parameters) },
    outputs: { totals: wordsOf(totals) },
    ...forEach(count, `if (${reaches("parameters(i)", Infinity)}) { set_totals(${TOTALS.diverged}, 1); }`),
  };
}
