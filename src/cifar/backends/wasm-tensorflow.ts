// A module of its own, so that TensorFlow.js is loaded only to train.
import "@tensorflow/tfjs-backend-wasm";
import core from "@tensorflow/tfjs-core";
import type { TensorFlow } from "./kernels.js";

export const tf = core as TensorFlow;
