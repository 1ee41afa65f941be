import { sum } from "../models.js";
import { type Backend, inputSizes, type Pass, type Program } from "./backend.js";
import { type Dawn, openDawn } from "./dawn.js";
import { computePass } from "./pass.js";
import { record, replay } from "./recorder.js";
import { webgpuKernels } from "./webgpu-kernels.js";

/** Mesa's, Google's and Microsoft's renderers that run on the CPU. */
export function isSoftware(adapter: string): boolean {
  return /llvmpipe|lavapipe|softpipe|swiftshader|basic.render|\bwarp\b|software/i.test(adapter);
}

/** WebGPU through Dawn. TensorFlow.js goes through each pass once, and every step replays what it asked for. */
export async function openWebGpu(): Promise<Backend> {
  const dawn = await openDawn();
  const { vendor, device: model, description, isFallbackAdapter } = dawn.info;
  const name = `${model.startsWith(vendor) ? "" : `${vendor} `}${model.replace(/-$/, "")}, ${description}`;
  let waited = 0;
  return {
    device: { backend: "webgpu", name, gpu: !isFallbackAdapter && !isSoftware(name) },
    compile: (pass) =>
      replayedProgram(dawn, pass, (seconds) => {
        waited += seconds;
      }),
    waited: () => waited,
    close: async () => dawn.device.destroy(),
  };
}

/** The input and the output are views of mapped buffers, so the host copies neither. */
function replayedProgram(dawn: Dawn, pass: Pass, onWait: (seconds: number) => void): Program {
  const { device } = dawn;
  const { source, result, dispatches } = record(dawn, sum(inputSizes(pass)), (recorder, input) =>
    computePass(webgpuKernels(recorder), pass, input),
  );
  const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const writable = device.createBuffer({ size: source.size, usage: MAP_WRITE | COPY_SRC, mappedAtCreation: true });
  const readable = device.createBuffer({ size: result.size, usage: MAP_READ | COPY_DST });
  const encode = (): GPUCommandBuffer => {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(writable, 0, source, 0, source.size);
    replay(encoder, dispatches);
    encoder.copyBufferToBuffer(result, 0, readable, 0, result.size);
    return encoder.finish();
  };
  let commands = encode();
  const encodeNext = (): void => {
    commands = encode();
  };
  dawn.requireSound();

  let input: Float32Array | undefined;
  return {
    // One view at a time: V8 counts mapped bytes as its own, and Model B's two would start a full collection each step.
    get input() {
      readable.unmap();
      input ??= new Float32Array(writable.getMappedRange());
      return input;
    },
    run() {
      input = undefined;
      writable.unmap();
      device.queue.submit([commands]);
      onWait(dawn.map([writable, readable], encodeNext));
      return new Float32Array(readable.getMappedRange());
    },
    shaders: dispatches.map(({ pipeline }) => pipeline.label),
  };
}
