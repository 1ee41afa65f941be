// Runs as a thread: computes passes for a `PassThread`, on a device of its own.
import { workerData } from "node:worker_threads";
import { MAP_MODE, USAGE } from "../../../equations/webgpu-flags.js";
import { messageOf } from "../../../math/input-error.js";
import { inputSizes, outputSizes } from "../backend.js";
import { type Dawn, deviceError, openDawn } from "./dawn.js";
import { networkMemory, passShaders } from "./network.js";
import type { PassChannel, PassReply, PassRequest } from "./pass-thread.js";
import { WORD } from "./shader.js";
import { allocate, layOut, Workspace } from "./workspace.js";

/** Computes `output` from `input`, and gives the seconds that it waited for the device. */
type Program = () => Promise<number>;

async function compile(dawn: Dawn, { pass, input, output }: Extract<PassRequest, { pass: unknown }>): Promise<Program> {
  const { device, wait } = dawn;
  const memory = networkMemory(pass);
  const { pixels, running, parameters, labels, seed, logits, gradient, measured } = memory;
  const [inputs, outputs] = [
    [pixels, running, parameters, labels, seed],
    [logits, gradient, measured],
  ];
  const shaders = passShaders(pass, memory);
  const space = await allocate(dawn, () => new Workspace(dawn, layOut([shaders], Object.values(memory)), 1));
  if (!space) throw deviceError("has too little memory for one more network");
  await space.compile(shaders);
  const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST } = USAGE;
  const writable = device.createBuffer({ size: input.byteLength, usage: MAP_WRITE | COPY_SRC });
  const readable = device.createBuffer({ size: output.byteLength, usage: MAP_READ | COPY_DST });
  await wait(writable.mapAsync(MAP_MODE.WRITE));

  return async () => {
    new Float32Array(writable.getMappedRange()).set(input);
    writable.unmap();
    const encoder = device.createCommandEncoder();
    let at = 0;
    for (const [k, size] of inputSizes(pass).entries()) {
      encoder.copyBufferToBuffer(writable, at, ...space.locate(inputs[k]), size * WORD);
      at += size * WORD;
    }
    const computing = encoder.beginComputePass();
    space.dispatch(computing, shaders, [0]);
    computing.end();
    at = 0;
    for (const [k, size] of outputSizes(pass).entries()) {
      encoder.copyBufferToBuffer(...space.locate(outputs[k]), readable, at, size * WORD);
      at += size * WORD;
    }
    device.queue.submit([encoder.finish()]);
    const start = performance.now();
    await wait(Promise.all([writable.mapAsync(MAP_MODE.WRITE), readable.mapAsync(MAP_MODE.READ)]));
    const waited = (performance.now() - start) / 1e3;
    output.set(new Float32Array(readable.getMappedRange()));
    readable.unmap();
    return waited;
  };
}

const { port, replied } = workerData as PassChannel;
const programs: Program[] = [];
let dawn: Dawn | undefined;

async function answer(request: PassRequest): Promise<PassReply> {
  if ("program" in request) return { waited: await programs[request.program]() };
  dawn ??= await openDawn();
  programs.push(await compile(dawn, request));
  return { waited: 0 };
}

port.on("message", async (request: PassRequest) => {
  port.postMessage(await answer(request).catch((error): PassReply => ({ fault: messageOf(error) })));
  Atomics.store(replied, 0, 1);
  Atomics.notify(replied, 0);
});
port.on("close", () => dawn?.close());
