import type { TensorInfo } from "@tensorflow/tfjs-core";
import {
  BATCH_NORM_EPSILON,
  dropoutThreshold,
  type Kernels,
  rowsOf,
  stockConvolutions,
  stockSlice,
  type Tensor,
} from "./kernels.js";
import type { Recorder } from "./recorder.js";

interface ShaderRunner {
  runWebGPUProgram(program: object, inputs: Tensor[], dtype: "float32"): TensorInfo;
}

/** In a shader, each input is a flat array under its key, and the output is `result`. */
type Inputs = Record<string, Tensor>;

const GROUP = 128;
/** The filter gradient is split over about this many workgroups, which is several for each core of a large GPU. */
const TARGET_GROUPS = 512;
/** Pixels that a workgroup holds in its shared memory at a time. */
const DEPTH = 16;

/** Stock tiled shaders convolve forward and back. The stock filter gradient is a naive loop, so ours replaces it. */
export function webgpuKernels({ tf, view }: Recorder): Kernels {
  const backend = tf.backend() as unknown as ShaderRunner;
  const shader = (name: string, shape: number[], inputs: Inputs, code: string, launch: object): Tensor => {
    const program = {
      constructor: { name }, // Becomes the pipeline's label.
      shaderKey: code,
      variableNames: Object.keys(inputs),
      outputShape: shape,
      size: true,
      getUserCode: () => code,
      ...launch,
    };
    return tf.engine().makeTensorFromTensorInfo(backend.runWebGPUProgram(program, Object.values(inputs), "float32"));
  };

  /** One thread for each index i of the result. `body` returns its value; c is its channel. */
  const map = (name: string, shape: number[], inputs: Inputs, body: string): Tensor => {
    const code = `
      fn valueAt(i: i32) -> f32 { let c = i % ${shape.at(-1)}; ${body} }
      fn main(i: i32) { if (i < uniforms.size) { result[i] = valueAt(i); } }`;
    return shader(name, shape, inputs, code, {
      workgroupSize: [GROUP, 1, 1],
      dispatchLayout: { x: shape.map((_, axis) => axis) },
      dispatch: [Math.ceil(tf.util.sizeFromShape(shape) / GROUP), 1, 1],
    });
  };

  /**
   * For each of `terms` in turn, an expression in the index j, its sum down each column times `factor`. A long sum is
   * split into parts, which a second round adds up.
   */
  const sums = ([rows, columns]: number[], inputs: Inputs, terms: string[], factor = 1, split = rows > 64): Tensor => {
    const [parts, width] = [split ? Math.ceil(2 * Math.sqrt(rows)) : 1, terms.length * columns];
    const loops = terms.map(
      (term, k) => `if (i / ${columns} % ${terms.length} == ${k}) {
        for (var j = i / ${width} * ${columns} + c; j < ${rows * columns}; j += ${parts * columns}) { total += ${term}; }
      }`,
    );
    const body = `var total = 0.0; ${loops.join(" ")} return total * ${factor};`;
    const partial = map("ColumnSums", [parts * terms.length, columns], inputs, body);
    return split ? sums([parts, width], { partial }, ["partial[j]"], 1, false) : partial;
  };

  const turn = (filter: Tensor): Tensor => {
    const [, , inputs, outputs] = filter.shape;
    const at = `((8 - i / ${inputs * outputs}) * ${inputs} + c) * ${outputs} + i / ${inputs} % ${outputs}`;
    return map("TurnFilter", [3, 3, outputs, inputs], { weights: filter }, `return weights[${at}];`);
  };

  return {
    tf,
    slice: (input, first, shape) => view(first, shape) ?? stockSlice(tf)(input, first, shape),
    ...stockConvolutions(tf, turn),
    filterGradients(x, dy) {
      const [pixels, outputs] = rowsOf(dy);
      const [, side, , inputs] = x.shape;
      const rows = 9 * inputs + 1;
      const tile = [inputs < 8 ? 32 : 64, Math.min(64, outputs)];
      const tiles = [Math.ceil(rows / tile[0]), outputs / tile[1]];
      const share = DEPTH * Math.ceil(Math.max(8, (pixels * tiles[0] * tiles[1]) / (TARGET_GROUPS * DEPTH)));
      const splits = Math.ceil(pixels / share);
      const code = filterGradientShader({ side, inputs, outputs, pixels, share, tile });
      const partial = shader("TiledFilterGradient", [splits, rows, outputs], { x, dy }, code, {
        workgroupSize: [tile[1] / 4, tile[0] / 4, 1],
        dispatchLayout: { x: [2], y: [1], z: [0] },
        dispatch: [tiles[1], tiles[0], splits],
      });
      return [sums([splits, rows * outputs], { partial }, ["partial[j]"])];
    },
    channelSum: (x) => sums(rowsOf(x), { x }, ["x[j]"]),
    reluGradient: (dy, y) => map("ReluGradient", y.shape, { dy, y }, "return select(0.0, dy[i], y[i] > 0.0);"),
    pool(x) {
      const [count, side, , channels] = x.shape;
      const line = side * channels;
      const window = `let w = vec4(x[at], x[at + ${channels}], x[at + ${line}], x[at + ${line + channels}]);
        let top = max(max(w.x, w.y), max(w.z, w.w));`;
      const forward = `let at = i / ${line / 2} * ${2 * line} + (i % ${line / 2} - c) * 2 + c; ${window} return top;`;
      const back = `let row = i / ${line}; let column = i % ${line} / ${channels};
        let at = i - row % 2 * ${line} - column % 2 * ${channels}; ${window}
        let first = select(select(select(3, 2, w.z == top), 1, w.y == top), 0, w.x == top);
        return select(0.0, dy[row / 2 * ${line / 2} + column / 2 * ${channels} + c], first == row % 2 * 2 + column % 2);`;
      return {
        y: map("Pool", [count, side / 2, side / 2, channels], { x }, forward),
        back: (dy) => map("PoolGradient", x.shape, { x, dy }, back),
      };
    },
    normalize(x, scale, bias) {
      const size = rowsOf(x);
      const [rows, channels] = size;
      const mean = sums(size, { x }, ["x[j]"], 1 / rows);
      const variance = sums(size, { x, mean }, ["(x[j] - mean[c]) * (x[j] - mean[c])"], 1 / (rows - 1));
      const inverse = `inverseSqrt(variance[c] * ${(rows - 1) / rows} + ${BATCH_NORM_EPSILON})`;
      const unit = (index: string): string => `(x[${index}] - mean[c]) * ${inverse}`;
      const given = { x, mean, variance };
      return {
        y: map("BatchNorm", x.shape, { ...given, scale, bias }, `return ${unit("i")} * scale[c] + bias[c];`),
        mean,
        variance,
        back(dy) {
          const both = sums(size, { ...given, dy }, [`dy[j] * ${unit("j")}`, "dy[j]"]);
          const body = `let dScale = both[c]; let dBias = both[${channels} + c];
            return scale[c] * ${inverse} * (dy[i] - (dBias + ${unit("i")} * dScale) / ${rows});`;
          return [map("BatchNormGradient", x.shape, { ...given, dy, scale, both }, body), both];
        },
      };
    },
    mask(shape, rate, seed, layer) {
      const mix = `h = (h ^ (h >> 16)) * 0x85ebca6bu; h = (h ^ (h >> 13)) * 0xc2b2ae35u; h ^= h >> 16;`;
      const body = `var h = u32(seed[0]) ^ ${layer << 24}u; ${mix} h ^= u32(i); ${mix}
        return select(0.0, ${1 / (1 - rate)}, i32(h >> 8) > ${dropoutThreshold(rate)});`;
      return map("DropoutMask", shape, { seed }, body);
    },
  };
}

type Sizes = Record<"side" | "inputs" | "outputs" | "pixels" | "share", number> & { tile: number[] };

/**
 * dW = Pᵀ·dY, where row p of P is the 3×3 patch around pixel p, read straight from x, and then a 1 for the bias. A
 * workgroup sums one tile of dW over its `share` of the pixels, staging both factors in shared memory, and each thread
 * keeps a 4×4 block.
 */
function filterGradientShader({ side, inputs, outputs, pixels, share, tile }: Sizes): string {
  const [high, wide] = [tile[0] / 4, tile[1] / 4];
  const four = (term: (k: number) => string): string => [0, 1, 2, 3].map(term).join(" ");
  return `
    var<workgroup> patches: array<vec4f, ${DEPTH * high}>;
    var<workgroup> gradients: array<vec4f, ${DEPTH * wide}>;

    fn patchAt(p: i32, m: i32) -> f32 {
      if (m == ${9 * inputs}) { return 1.0; }
      let down = m / ${3 * inputs} - 1;
      let right = m / ${inputs} % 3 - 1;
      let at = vec2(p / ${side} % ${side} + down, p % ${side} + right);
      if (p >= ${pixels} || m >= ${9 * inputs} || any(at < vec2(0)) || any(at >= vec2(${side}))) { return 0.0; }
      return x[(p + down * ${side} + right) * ${inputs} + m % ${inputs}];
    }

    fn gradientAt(p: i32, n: i32) -> f32 {
      if (p >= ${pixels}) { return 0.0; }
      return dy[p * ${outputs} + n];
    }

    fn main() {
      let tile = vec3i(workgroupId);
      let own = vec3i(localId);
      ${four((k) => `var sum${k} = vec4f();`)}
      for (var offset = 0; offset < ${share}; offset += ${DEPTH}) {
        let first = tile.z * ${share} + offset;
        for (var e = i32(localIndex); e < ${DEPTH * high}; e += ${high * wide}) {
          let m = tile.y * ${tile[0]} + e % ${high} * 4;
          patches[e] = vec4(${four((j) => `patchAt(first + e / ${high}, m + ${j}),`)});
        }
        for (var k = own.y; k < ${DEPTH}; k += ${high}) {
          let n = tile.x * ${tile[1]} + own.x * 4;
          gradients[k * ${wide} + own.x] = vec4(${four((j) => `gradientAt(first + k, n + ${j}),`)});
        }
        workgroupBarrier();
        for (var k = 0; k < ${DEPTH}; k++) {
          let a = patches[k * ${high} + own.y];
          let b = gradients[k * ${wide} + own.x];
          ${four((k) => `sum${k} += a[${k}] * b;`)}
        }
        workgroupBarrier();
      }
      let block = array(sum0, sum1, sum2, sum3);
      for (var e = 0; e < 16; e++) {
        let m = tile.y * ${tile[0]} + own.y * 4 + e / 4;
        let at = (tile.z * ${9 * inputs + 1} + m) * ${outputs} + tile.x * ${tile[1]} + own.x * 4 + e % 4;
        if (m <= ${9 * inputs} && at < uniforms.size) { result[at] = block[e / 4][e % 4]; }
      }
    }`;
}
