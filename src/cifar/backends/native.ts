import { createRequire } from "node:module";
import type { Backend } from "./backend.js";
import { BATCH_NORM_EPSILON, eagerKernels, type Kernels, type Tensor, type TensorFlow } from "./kernels.js";
import { eagerProgram } from "./pass.js";
import { processorName } from "./processor.js";

interface Attribute {
  name: string;
  type: number;
  value: unknown;
}

/** What we use of tfjs-node's back end. */
interface NodeBackend {
  isUsingGpuDevice: boolean;
  binding: Record<`TF_${"FLOAT" | "ATTR_TYPE" | "ATTR_INT" | "ATTR_FLOAT" | "ATTR_BOOL" | "ATTR_STRING"}`, number>;
  executeMultipleOutputs(op: string, attributes: Attribute[], inputs: Tensor[], outputs: number): Tensor[];
}

/** TensorFlow's C library through @tensorflow/tfjs-node-gpu: CUDA where it finds a device, otherwise the CPU. */
export async function openNative(): Promise<Backend> {
  const require = createRequire(import.meta.url);
  process.env.TF_CPP_MIN_LOG_LEVEL ??= "2";
  process.env.TF_FORCE_GPU_ALLOW_GROWTH ??= "true"; // Or it takes the whole GPU, and a second shard gets none.
  process.env.NVIDIA_TF32_OVERRIDE ??= "0"; // TF32 keeps three digits, too few to agree with the other back ends.
  if (process.arch === "x64") process.env.TF_ENABLE_ONEDNN_OPTS ??= "1";
  // The package calls these two, which Node 23 removed.
  Object.assign(require("node:util"), { isArray: Array.isArray, isNullOrUndefined: (x: unknown) => x == null });
  const tf: TensorFlow = require("@tensorflow/tfjs-node-gpu");
  await tf.setBackend("tensorflow");
  const backend = tf.backend() as unknown as NodeBackend;
  const gpu = backend.isUsingGpuDevice;
  const kernels = nativeKernels(tf, backend);
  return {
    device: { backend: "native", name: gpu ? "CUDA device 0" : processorName(), gpu },
    compile: (pass) => eagerProgram(kernels, "tensorflow", pass),
    close: async () => {},
  };
}

function nativeKernels(tf: TensorFlow, backend: NodeBackend): Kernels {
  const { binding } = backend;
  const float = (name: string): Attribute => ({ name, type: binding.TF_ATTR_TYPE, value: binding.TF_FLOAT });
  const integers = (name: string, value: number[]): Attribute => ({ name, type: binding.TF_ATTR_INT, value });
  const text = (name: string, value: string): Attribute => ({ name, type: binding.TF_ATTR_STRING, value });
  const on = (name: string): Attribute => ({ name, type: binding.TF_ATTR_BOOL, value: true });
  const op = (name: string, attributes: Attribute[], inputs: Tensor[], outputs = 1): Tensor[] =>
    backend.executeMultipleOutputs(name, [float("T"), ...attributes], inputs, outputs);
  const sizes = (shape: number[]): Tensor => tf.tensor1d(shape, "int32");

  const same = [integers("strides", [1, 1, 1, 1]), text("padding", "SAME")];
  const windows = [integers("ksize", [1, 2, 2, 1]), integers("strides", [1, 2, 2, 1]), text("padding", "VALID")];
  const epsilon = { name: "epsilon", type: binding.TF_ATTR_FLOAT, value: BATCH_NORM_EPSILON };
  const training = [float("U"), epsilon, on("is_training")];

  const stock: Kernels = {
    ...eagerKernels(tf),
    slice: (x, first, shape) => tf.reshape(tf.slice(x, first, tf.util.sizeFromShape(shape)), shape),
    convolve: (x, filter, bias) => op("BiasAdd", [], [op("Conv2D", same, [x, filter])[0], bias])[0],
    inputGradient: (dy, filter) =>
      op("Conv2DBackpropInput", same, [sizes([...dy.shape.slice(0, 3), filter.shape[2] as number]), filter, dy])[0],
    filterGradients: (x, dy) => [
      op("Conv2DBackpropFilter", same, [x, sizes([3, 3, ...x.shape.slice(3), ...dy.shape.slice(3)]), dy])[0],
      stock.channelSum(dy),
    ],
    channelSum: (x) => op("BiasAddGrad", [], [x])[0],
    reluGradient: (dy, y) => op("ReluGrad", [], [dy, y])[0],
    pool(x) {
      const [y] = op("MaxPool", windows, [x]);
      return { y, back: (dy) => op("MaxPoolGrad", windows, [x, y, dy])[0] };
    },
    normalize(x, scale, bias) {
      const none = tf.tensor1d([]);
      const [y, mean, variance, ...saved] = op("FusedBatchNormV3", training, [x, scale, bias, none, none], 6);
      const back = (dy: Tensor): Tensor[] =>
        op("FusedBatchNormGradV3", training, [dy, x, scale, ...saved], 5).slice(0, 3);
      return { y, statistics: [mean, variance], back };
    },
  };
  if (backend.isUsingGpuDevice || process.env.TF_ENABLE_ONEDNN_OPTS !== "1") return stock;

  // On the CPU, MaxPoolGrad and ReluGrad are scalar loops that take as long as all the convolutions. Eager mode never
  // picks oneDNN's pooling, which remembers each maximum, so it is asked for by name.
  const oneDnn = text("_kernel", "MklNameChangeOp");
  const remembering = [...windows, oneDnn, on("workspace_enabled")];
  const tuned: Kernels = {
    ...stock,
    convolve: (x, filter, bias) => op("_MklNativeConv2DWithBias", [...same, oneDnn], [x, filter, bias])[0],
    reluGradient: (dy, y) => op("Mul", [], [op("Sign", [], [y])[0], dy])[0],
    pool(x) {
      const [y, maxima] = op("_MklNativeMaxPool", remembering, [x], 2);
      return { y, back: (dy) => op("_MklNativeMaxPoolGrad", remembering, [x, y, dy, maxima])[0] };
    },
  };
  try {
    tf.tidy(() => tuned.pool(tuned.convolve(tf.ones([1, 2, 2, 1]), tf.ones([3, 3, 1, 1]), tf.ones([1]))).y).dispose();
    return tuned;
  } catch {
    return stock; // A build of TensorFlow without oneDNN.
  }
}
