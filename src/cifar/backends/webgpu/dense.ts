import { forEach, type Shader, type Tensor, unrolled } from "./shader.js";

// The dense layer has ten outputs, which make no whole number of quads, so it works on single numbers.

/** The threads that share each of a dense layer's sums. */
const SLICES = 16;

const singly = (x: Tensor): Tensor => ({ ...x, element: "f32" });

/** A workgroup makes one image's logits. Neighbouring threads read neighbouring weights. */
export function denseShader(x: Tensor, weights: Tensor, bias: Tensor): Shader {
  const [inputs, outputs] = weights.shape;
  const threads = SLICES * outputs;
  return {
    name: "Dense",
    inputs: { x: singly(x), weights, bias },
    groups: [x.shape[0], 1],
    threads,
    pooled: threads,
    code: `
      var total = 0.0;
      for (var j = thread; j < ${weights.size}; j += ${threads}) { total += x(group.x * ${inputs} + j / ${outputs}) * weights(j); }
      pooled[thread] = vec4(total);
      workgroupBarrier();
      if (thread < ${outputs}) {
        store(group.x * ${outputs} + thread, bias(thread) ${unrolled(SLICES, (s) => `+ pooled[thread + ${s * outputs}].x`)});
      }`,
  };
}

/** Sets `value` to quad i of dx = dy·Wᵀ. */
export function denseInputGradient({ shape: [inputs, outputs] }: Tensor): string {
  return `var value = vec4f();
    for (var k = 0; k < ${outputs}; k++) {
      let at = i % ${inputs / 4} * ${4 * outputs} + k;
      value += dy(i / ${inputs / 4} * ${outputs} + k) * vec4(${unrolled(4, (j) => `weights(at + ${j * outputs}),`)});
    }`;
}

/** dW = xᵀ·dy, and then the bias's gradient, as the row of an input that is always 1. */
export function denseGradientShader(x: Tensor, dy: Tensor): Shader {
  const [images, outputs] = dy.shape;
  const inputs = x.size / images;
  const body = `let row = i / ${outputs};
    var total = 0.0;
    for (var n = 0; n < ${images}; n++) {
      total += select(x(n * ${inputs} + min(row, ${inputs - 1})), 1.0, row == ${inputs}) * dy(n * ${outputs} + i % ${outputs});
    }
    store(i, total);`;
  return { name: "DenseGradient", inputs: { x: singly(x), dy }, ...forEach((inputs + 1) * outputs, body) };
}
