import type { Backend, BackendName } from "./backend.js";
import { openNative } from "./native.js";
import { openWasm } from "./wasm.js";
import { openWebGpu } from "./webgpu/open.js";

export const OPENERS: Record<BackendName, () => Promise<Backend>> = {
  native: openNative,
  webgpu: openWebGpu,
  wasm: openWasm,
};
