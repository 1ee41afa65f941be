import { BATCH_NORM_EPSILON, dropoutThreshold, type Layers, rowsOf } from "../kernels.js";
import { convolutionShader, filterGradientShader } from "./convolutions.js";
import { denseGradientShader, denseInputGradient, denseShader } from "./dense.js";
import { forEach, type Shader, type Tensor, THREADS, tensorOf, unrolled } from "./shader.js";

type Inputs = Shader["inputs"];

/** A long sum is split over about this many workgroups, which is two for each core of a large GPU. */
const SUM_GROUPS = 256;

/**
 * Layers that compute nothing, and add to `shaders` the dispatches that will. On a large GPU a dispatch costs as much as
 * reading a whole layer, so they make few. They work on quads of channels: in their code, i counts the result's quads
 * and c is the place of one in its pixel. A parameter's gradient stands for its sum along its first axis.
 */
export function recordingLayers(shaders: Shader[]): Layers<Tensor> {
  const make = (shader: Shader, shape: number[]): Tensor => {
    const result = tensorOf(shape);
    shaders.push({ ...shader, outputs: { result } });
    return result;
  };
  const place = (shape: number[]): string => `let c = i % ${shape[shape.length - 1] / 4};`;

  /** Makes a dispatch with one thread for each quad of the result. `body` sets that quad's `value`. */
  const map = (name: string, shape: number[], inputs: Inputs, body: string): Tensor =>
    make({ name, inputs, ...forEach(tensorOf(shape).size / 4, `${place(shape)} ${body} store(i, value);`) }, shape);

  /** Has the dispatch that makes x change each `value` before storing it. The `inputs` must be older than x. */
  const amend = (x: Tensor, inputs: Inputs, body: string): Tensor => {
    const maker = shaders.find(({ outputs }) => outputs?.result === x) as Shader;
    maker.inputs = { ...maker.inputs, ...inputs };
    maker.epilogue = `${maker.epilogue ?? ""} { ${place(x.shape)} ${body} }`;
    return x;
  };

  /**
   * Sums `terms`, which are expressions in the row r and the index j, down each column of `parts` equal runs of rows.
   * The result is [parts, terms, columns], after `finish` has had the `totals`.
   */
  const sums = ([rows, columns]: number[], parts: number, inputs: Inputs, terms: string[], finish = ""): Tensor => {
    const [quads, share] = [columns / 4, Math.ceil(rows / parts)];
    const lanes = parts > 1 ? Math.min(quads, 32) : 2;
    const threads = parts > 1 ? THREADS : 128;
    const each = (body: (k: number) => string): string => unrolled(terms.length, body);
    const code = `
      let c = group.y * ${lanes} + thread % ${lanes};
      var totals = array<vec4f, ${terms.length}>();
      for (var step = 0; step < ${share}; step += ${threads / lanes}) {
        let r = step + thread / ${lanes};
        let j = (group.x * ${share} + r) * ${quads} + c;
        if (r < ${share} && j < ${rows * quads}) { ${each((k) => `totals[${k}] += ${terms[k]};`)} }
      }
      ${each((k) => `pooled[${k * threads} + thread] = totals[${k}];`)}
      workgroupBarrier();
      if (thread < ${lanes}) {
        for (var other = ${lanes}; other < ${threads}; other += ${lanes}) {
          ${each((k) => `totals[${k}] += pooled[${k * threads} + thread + other];`)}
        }
        ${finish}
        ${each((k) => `store((group.x * ${terms.length} + ${k}) * ${quads} + c, totals[${k}]);`)}
      }`;
    const groups: Shader["groups"] = [parts, quads / lanes];
    const pooled = terms.length * threads;
    return make({ name: "ColumnSums", inputs, groups, threads, pooled, code }, [parts, terms.length, columns]);
  };

  /** Two sums over all of x's pixels, in two rounds. `finish` may read the `late` inputs. */
  const channelSums = (x: Tensor, inputs: Inputs, terms: string[], late: Inputs = {}, finish = ""): Tensor => {
    const [rows, channels] = rowsOf(x);
    const parts = Math.max(2, Math.min(SUM_GROUPS, Math.ceil(x.size / (16 * THREADS))));
    const partial = sums([rows, channels], parts, inputs, terms);
    const again = terms.map((_, k) => `partial((2 * r + ${k}) * ${channels / 4} + c)`);
    return sums([parts, channels], 1, { partial, ...late }, again, finish);
  };

  const convolve = (x: Tensor, weights: Tensor): Tensor =>
    make(convolutionShader(x, weights), [...x.shape.slice(0, 3), weights.shape[3]]);

  return {
    convolve: (x, weights, offsets) => amend(convolve(x, weights), { offsets }, "value += offsets(c);"),
    // A convolution by the filter turned half a circle, with its inputs and outputs swapped.
    inputGradient(dy, weights) {
      const [, , inputs, outputs] = weights.shape;
      const body = `let n = i / ${inputs / 4} % ${outputs};
        let at = ((8 - i / ${(inputs * outputs) / 4}) * ${inputs} + 4 * c) * ${outputs / 4} + n / 4;
        let value = vec4(${unrolled(4, (k) => `weights(at + ${(k * outputs) / 4})[n % 4],`)});`;
      return convolve(dy, map("TurnFilter", [3, 3, outputs, inputs], { weights }, body));
    },
    filterGradients(x, dy) {
      const shader = filterGradientShader(x, dy);
      return [make(shader, [shader.groups[1], 9 * rowsOf(x)[1] + 1, rowsOf(dy)[1]])];
    },
    relu: (x) => amend(x, {}, "value = select(value, vec4f(), value < vec4f());"),
    reluGradient: (dy, rectified) =>
      amend(dy, { rectified }, "value = select(vec4f(), value, rectified(i) > vec4f());"),
    pool(x) {
      const [count, side, , channels] = x.shape;
      const [quads, line] = [channels / 4, (side * channels) / 4];
      const window = `let w = array(x(at), x(at + ${quads}), x(at + ${line}), x(at + ${line + quads}));
        let top = max(max(w[0], w[1]), max(w[2], w[3]));`;
      const forward = `let at = i / ${line / 2} * ${2 * line} + (i % ${line / 2} - c) * 2 + c; ${window} let value = top;`;
      const back = `let row = i / ${line}; let column = i % ${line} / ${quads};
        let at = i - row % 2 * ${line} - column % 2 * ${quads}; ${window}
        var first = vec4(3);
        ${unrolled(3, (k) => `first = select(first, vec4(${2 - k}), w[${2 - k}] == top);`)}
        let given = dy(row / 2 * ${line / 2} + column / 2 * ${quads} + c);
        let value = select(vec4f(), given, first == vec4(row % 2 * 2 + column % 2));`;
      return {
        y: map("Pool", [count, side / 2, side / 2, channels], { x }, forward),
        back: (dy) => map("PoolGradient", x.shape, { x, dy }, back),
      };
    },
    average(x) {
      const [count, height, width, channels] = x.shape;
      const share = 1 / (height * width);
      const back = `let value = dy(i / ${x.size / count / 4} * ${channels / 4} + c) * ${share};`;
      return {
        y: sums(rowsOf(x), count, { x }, [`x(j) * ${share}`]),
        back: (dy) => map("AverageGradient", x.shape, { dy }, back),
      };
    },
    normalize(x, scale, bias) {
      const [rows, channels] = rowsOf(x);
      // Measured from the first pixel, so that a mean far from 0 costs the variance no digits.
      const terms = ["x(j) - x(c)", "(x(j) - x(c)) * (x(j) - x(c))"];
      const finish = `let shift = totals[0] / ${rows};
        totals = array(x(c) + shift, max(vec4f(), totals[1] - shift * totals[0]) / ${rows - 1});`;
      const moments = channelSums(x, { x }, terms, { x }, finish);
      const inverse = `inverseSqrt(moments(${channels / 4} + c) * ${(rows - 1) / rows} + ${BATCH_NORM_EPSILON})`;
      const unit = (index: string): string => `(x(${index}) - moments(c)) * ${inverse}`;
      return {
        y: map("BatchNorm", x.shape, { x, moments, scale, bias }, `let value = ${unit("i")} * scale(c) + bias(c);`),
        statistics: [moments],
        back(dy) {
          const both = channelSums(x, { x, moments, dy }, [`dy(j) * ${unit("j")}`, "dy(j)"]);
          const body = `let dScale = both(c); let dBias = both(${channels / 4} + c);
            let value = scale(c) * ${inverse} * (dy(i) - (dBias + ${unit("i")} * dScale) * ${1 / rows});`;
          return [map("BatchNormGradient", x.shape, { x, moments, dy, scale, both }, body), both];
        },
      };
    },
    rescale: (x, given) =>
      map(
        "Rescale",
        x.shape,
        { x, ...given },
        `let value = (x(i) - mean(c)) * inverseSqrt(variance(c) + ${BATCH_NORM_EPSILON}) * scale(c) + bias(c);`,
      ),
    dropout(_, rate, seed, layer) {
      const xorShift = (bits: number): string => `h ^= h >> vec4(${bits}u);`;
      const mix = `${xorShift(16)} h *= 0x85ebca6bu; ${xorShift(13)} h *= 0xc2b2ae35u; ${xorShift(16)}`;
      const body = `var h = vec4(u32(seed(0)) ^ ${layer << 24}u); ${mix} h ^= 4 * u32(i) + vec4(0, 1, 2, 3); ${mix}
        value *= select(vec4f(), vec4(${1 / (1 - rate)}), vec4i(h >> vec4(8u)) > vec4(${dropoutThreshold(rate)}));`;
      return (x) => amend(x, { seed }, body);
    },
    dense(x, weights, bias) {
      const [inputs, outputs] = weights.shape;
      return {
        y: make(denseShader(x, weights, bias), [x.shape[0], outputs]),
        back: (dy) => [
          map("DenseInputGradient", x.shape, { dy, weights }, denseInputGradient(weights)),
          make(denseGradientShader(x, dy), [1, inputs + 1, outputs]),
        ],
      };
    },
  };
}
