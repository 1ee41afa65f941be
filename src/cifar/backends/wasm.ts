import type { Backend } from "./backend.js";
import { eagerProgram } from "./pass.js";
import { processorName } from "./processor.js";
import { wasmKernels } from "./wasm-kernels.js";

/** XNNPACK compiled to WebAssembly, on one thread. It needs nothing but Node. */
export async function openWasm(): Promise<Backend> {
  const { tf } = await import("./wasm-tensorflow.js");
  if (!(await tf.setBackend("wasm"))) throw new Error("its WebAssembly module did not start");
  const kernels = wasmKernels(tf);
  return {
    device: { backend: "wasm", name: processorName(), gpu: false },
    compile: (pass) => eagerProgram(kernels, "wasm", pass),
    close: async () => {},
  };
}
