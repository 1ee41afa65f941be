// The WebGPU specification fixes these values. A browser has them as globals, and Node does not.

/** `GPUBufferUsage`. */
export const USAGE = { MAP_READ: 1, MAP_WRITE: 2, COPY_SRC: 4, COPY_DST: 8, UNIFORM: 64, STORAGE: 128 } as const;

/** `GPUMapMode`. */
export const MAP_MODE = { READ: 1, WRITE: 2 } as const;

/** `GPUShaderStage.COMPUTE`. */
export const COMPUTE_STAGE = 4;
