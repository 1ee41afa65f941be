import type { Backend } from "../backend.js";
import { type Dawn, findAdapter, openDawn } from "./dawn.js";
import { PassThread } from "./pass-thread.js";

/** Mesa's, Google's and Microsoft's renderers that run on the CPU. */
export function isSoftware(adapter: string): boolean {
  return /llvmpipe|lavapipe|softpipe|swiftshader|basic.render|\bwarp\b|software/i.test(adapter);
}

/** WebGPU through Dawn. A device takes some of the GPU's memory, so none is opened until it has work. */
export async function openWebGpu(): Promise<Backend> {
  const { vendor, device: model, description, isFallbackAdapter } = (await findAdapter()).info;
  const name = `${model.startsWith(vendor) ? "" : `${vendor} `}${model.replace(/-$/, "")}, ${description}`;
  let thread: PassThread | undefined;
  let dawn: Promise<Dawn> | undefined;
  return {
    device: { backend: "webgpu", name, gpu: !isFallbackAdapter && !isSoftware(name) },
    compile(pass) {
      thread ??= new PassThread();
      return thread.compile(pass);
    },
    waited: () => thread?.waited ?? 0,
    dawn() {
      dawn ??= openDawn();
      return dawn;
    },
    async close() {
      await thread?.close();
      await dawn?.then(
        ({ close }) => close(),
        () => {},
      );
    },
  };
}
