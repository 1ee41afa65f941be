import { InputError } from "../../math/input-error.js";
import { sum } from "../../math/statistics.js";
import { CLASS_COUNT, MODELS, type ModelName, PIXELS } from "../models.js";
import type { Dawn } from "./webgpu/dawn.js";

export const BACKEND_NAMES = ["native", "webgpu", "wasm"] as const;
export type BackendName = (typeof BACKEND_NAMES)[number];

export interface Device {
  backend: BackendName;
  name: string;
  /** A software renderer does not count as a GPU. */
  gpu: boolean;
}

/** One trip through a network: forward only, or with `training` forward and back. */
export interface Pass {
  model: ModelName;
  images: number;
  training: boolean;
}

/** A pass as a function from one flat array to another, which is all that a back end has to move. */
export interface Program {
  /** The input is laid out as `inputSizes` says. Get it and fill it before each call of `run`. */
  readonly input: Float32Array;
  /** The output is laid out as `outputSizes` says, and is valid until `input` is next used. */
  run(): Float32Array;
}

export interface Backend {
  device: Device;
  compile(pass: Pass): Program;
  /** The seconds that programs have spent so far waiting for a device that works apart from the host. */
  waited?(): number;
  /** @internal The device of a back end on which whole runs can train, update and all. */
  dawn?(): Promise<Dawn>;
  close(): Promise<void>;
}

/** Images, running statistics, parameters, one-hot labels, and the seed of the dropout masks. */
export function inputSizes({ model, images }: Pass): number[] {
  return [images * PIXELS, MODELS[model].untrainable, MODELS[model].trainable, images * CLASS_COUNT, 1];
}

/** Logits and, in training, the gradient and the batch's statistics. */
export function outputSizes({ model, images, training }: Pass): number[] {
  return [images * CLASS_COUNT, ...(training ? [MODELS[model].trainable, MODELS[model].untrainable] : [])];
}

export function cut(flat: Float32Array, sizes: readonly number[]): Float32Array[] {
  return sizes.map((size, i) => flat.subarray(sum(sizes.slice(0, i))).subarray(0, size));
}

/** The device failed. No optimizer is at fault, and no other run would fare better. */
export class DeviceFault extends InputError {}
