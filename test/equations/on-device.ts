import { DeviceRules } from "../../src/algorithms/shared/device-rules.js";
import { createBuffer } from "../../src/equations/wgsl/recording.js";

/** The recorded oracle, g + curvature·(y − x). `batch` holds the curvature, and then x and g at the step's start. */
const ORACLE = `
  @group(0) @binding(0) var<storage> y: array<f32>;
  @group(0) @binding(1) var<storage, read_write> g: array<f32>;
  @group(0) @binding(2) var<storage> batch: array<f32>;
  @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) at: vec3u) {
    let n = arrayLength(&y);
    if (at.x < n) { g[at.x] = batch[1 + n + at.x] + batch[0] * (y[at.x] - batch[1 + at.x]); }
  }`;

/** Runs, each `{ subject, hyper, shapes, x0 }`, side by side on the device. Rows are as in a recorded trace. */
export function startRuns(gpu, runs, curvature = 0) {
  const { device } = gpu;
  const { length } = runs[0].x0;
  const [all, bytes] = [length * runs.length, 4 * length];
  const [x, g, batch] = [all, all, 1 + 2 * all].map((floats) => createBuffer(device, floats));
  const rules = new DeviceRules(gpu, runs, { x, g, stride: length });
  for (const [k, { x0 }] of runs.entries()) device.queue.writeBuffer(x, k * bytes, Float32Array.from(x0));
  device.queue.writeBuffer(batch, 0, Float32Array.of(curvature));
  let oracle: GPUComputePipeline;
  const differentiate = (pass) => {
    oracle ??= device.createComputePipeline({
      layout: "auto",
      compute: { module: device.createShaderModule({ code: ORACLE }) },
    });
    const entries = [x, g, batch].map((buffer, binding) => ({ binding, resource: { buffer } }));
    pass.setPipeline(oracle);
    pass.setBindGroup(0, device.createBindGroup({ layout: oracle.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(Math.ceil(all / 64));
  };

  /** Takes a step on each gradient, which all runs are given, and returns each run's rows. */
  async function steps(gradients, ratesAt) {
    const [given, log] = [length, 2 * all].map((floats) => createBuffer(device, floats * gradients.length));
    const flat = new Float32Array(length * gradients.length);
    for (const [t, gradient] of gradients.entries()) flat.set(gradient, t * length);
    device.queue.writeBuffer(given, 0, flat);
    const rowAt = (k, t) => 2 * bytes * (k * gradients.length + t);
    for (const t of gradients.keys()) {
      const encoder = device.createCommandEncoder();
      for (const k of runs.keys()) encoder.copyBufferToBuffer(given, t * bytes, g, k * bytes, bytes);
      encoder.copyBufferToBuffer(x, 0, batch, 4, 4 * all);
      encoder.copyBufferToBuffer(g, 0, batch, 4 + 4 * all, 4 * all);
      const pass = encoder.beginComputePass();
      rules.step(pass, ratesAt(t), () => differentiate(pass));
      pass.end();
      for (const k of runs.keys()) {
        encoder.copyBufferToBuffer(x, k * bytes, log, rowAt(k, t), bytes);
        if (rules.hasOutput(k)) rules.copyOutput(encoder, k, log, rowAt(k, t) + bytes);
      }
      device.queue.submit([encoder.finish()]);
    }
    const logged = await gpu.read(log);
    for (const buffer of [given, log]) buffer.destroy();
    const row = (k, t) =>
      new Float64Array(new Float32Array(logged, rowAt(k, t), (rules.hasOutput(k) ? 2 : 1) * length));
    return runs.map((_, k) => gradients.map((_, t) => row(k, t)));
  }
  return { rules, steps };
}

/** The device, with some of its members replaced. */
export function altered(gpu, members) {
  const bound = (target, key) => (typeof target[key] === "function" ? target[key].bind(target) : target[key]);
  return { ...gpu, device: new Proxy(gpu.device, { get: (target, key) => members[key] ?? bound(target, key) }) };
}
