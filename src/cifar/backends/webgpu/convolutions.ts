import { type Shader, type Tensor, THREADS, unrolled } from "./shader.js";

// The tiles and their counts are among the fastest of those that were timed, layer by layer, on an H100. They do
// not depend on the number of runs, so a run adds up its terms in the same order whichever others train beside it.

/** A convolution's threads hold at least this many quads between them, where they can. */
const TARGET_SUMS = 2 ** 19;
/** The quads of output channels that a convolution's thread works on. */
const QUADS = 2;
/** The shared memory that every device has, in quads. */
const POOLED = 1024;

interface Strips {
  /** A strip's pixels, its channels, and all the channels. */
  width: number;
  depth: number;
  inputs: number;
  count: number;
  /**
   * Reads the strip numbered `strip`, moved `down` − 1 rows, in the quad `c`. Then runs `body`, which is given the
   * code for channel k of the strip's pixel j, or nothing where that is always padding.
   */
  read(body: (value: (j: number, k: number) => string | undefined) => string): string;
}

/**
 * Both shaders keep a tile of their result in each thread's registers, and feed it from a strip: up to eight
 * neighbouring pixels of a row and the two beside them, in one quad of input channels. Each value read is used many
 * times, and the GPU's cache shares it among the threads.
 */
function strips(x: Tensor): Strips {
  const [images, side, , inputs] = x.shape;
  const [width, depth] = [Math.min(8, side), Math.min(4, inputs)];
  const pixel = (j: number): string =>
    depth === 4
      ? `x(at * ${inputs / 4} + c + ${(j * inputs) / 4})`
      : `vec${depth}(${unrolled(depth, (k) => `x(at * ${inputs} + ${j * inputs + k}),`)})`;
  const outside = (j: number): boolean => width === side && (j === 0 || j === width + 1);
  return {
    width,
    depth,
    inputs,
    count: (images * side * side) / width,
    read: (body) => `
      let column = strip % ${side / width} * ${width};
      let at = strip * ${width} + (down - 1) * ${side};
      let inside = u32(strip / ${side / width} % ${side} + down - 1) < ${side};
      ${unrolled(width + 2, (j) => {
        const edge = j === 0 ? "& (column > 0)" : j > width ? `& (column < ${side - width})` : "";
        return outside(j) ? "" : `var x${j} = vec${depth}f(); if (inside ${edge}) { x${j} = ${pixel(j - 1)}; }`;
      })}
      ${body((j, k) => (outside(j) ? undefined : `x${j}[${k}]`))}`,
  };
}

const accumulate = (index: number, scalar: string | undefined, quad: string): string =>
  scalar ? `sum${index} = fma(vec4(${scalar}), ${quad}, sum${index});` : "";

/** The workgroup is `slices` runs of threads that have shared the same `count` sums. This adds them up and stores each. */
function addSlices(count: number, slices: number, store: (k: number, value: string) => string): string {
  if (slices === 1) return unrolled(count, (k) => store(k, `sum${k}`));
  const [run, atOnce] = [THREADS / slices, POOLED / THREADS];
  return unrolled(Math.ceil(count / atOnce), (round) => {
    const [first, own] = [round * atOnce, Math.min(atOnce, count - round * atOnce)];
    const add = (k: number): string => `if (slice == ${(first + k) % slices}) {
      let total = ${unrolled(slices, (s) => `${s ? "+" : ""} pooled[${k * THREADS + s * run} + thread % ${run}]`)};
      ${store(first + k, "total")}
    }`;
    return `workgroupBarrier(); ${unrolled(own, (k) => `pooled[${k * THREADS} + thread] = sum${first + k};`)}
      workgroupBarrier(); ${unrolled(own, add)}`;
  });
}

/** A thread makes one strip of the output. Where that gives too few threads, slices of them share the input channels. */
export function convolutionShader(x: Tensor, weights: Tensor): Shader {
  const { width, depth, inputs, count, read } = strips(x);
  const [quads, inputQuads] = [weights.shape[3] / 4, inputs / depth];
  const lanes = Math.min(8, quads / QUADS);
  const wanted = 2 ** Math.round(Math.log2(TARGET_SUMS / (count * width * quads)));
  const slices = Math.min(Math.max(2, wanted), inputQuads, 16);
  const perGroup = THREADS / (lanes * slices);
  const multiply = read((value) =>
    unrolled(3 * depth * QUADS, (step) => {
      const [right, k, v] = [Math.floor(step / QUADS / depth), Math.floor(step / QUADS) % depth, step % QUADS];
      return `let w${step} = weights((down * ${3 * inputs} + 4 * c) * ${quads} + n + ${(right * inputs + k) * quads + v * lanes});
        ${unrolled(width, (p) => accumulate(p * QUADS + v, value(p + right, k), `w${step}`))}`;
    }),
  );
  const store = (k: number, value: string): string =>
    `if (own < ${count}) { store(own * ${width * quads} + n + ${Math.floor(k / QUADS) * quads + (k % QUADS) * lanes}, ${value}); }`;
  return {
    name: "TiledConvolution",
    inputs: { x, weights },
    groups: [Math.ceil(count / perGroup), quads / (lanes * QUADS)],
    pooled: slices > 1 ? POOLED : 0,
    code: `
      let slice = thread / ${THREADS / slices};
      let own = group.x * ${perGroup} + thread / ${lanes} % ${perGroup};
      let strip = min(own, ${count - 1});
      let n = group.y * ${lanes * QUADS} + thread % ${lanes};
      ${unrolled(width * QUADS, (k) => `var sum${k} = vec4f();`)}
      for (var step = 0; step < ${inputQuads / slices}; step++) {
        let c = slice * ${inputQuads / slices} + step;
        ${unrolled(3, (down) => `{ let down = ${down}; ${multiply} }`)}
      }
      ${addSlices(width * QUADS, slices, store)}`,
  };
}

/**
 * A thread makes one row of the 3×3 filter for one quad of input channels. The strips are shared among slices and among
 * the `groups[1]` parts of the result, each [9·inputs + 1, outputs] with the bias last, which are left to be added.
 */
export function filterGradientShader(x: Tensor, dy: Tensor): Shader {
  const { width, depth, inputs, count, read } = strips(x);
  const [quads, inputQuads] = [dy.shape[3] / 4, inputs / depth];
  // Wide layers have many tiles and few strips, and do better with more threads that each hold less.
  const [own, groups] = inputs < 128 ? [2, 128] : [1, 384];
  const [lanes, inputLanes] = [8 / own, Math.min(8, inputQuads)];
  const [across, slices] = [quads / (lanes * own), THREADS / (lanes * inputLanes)];
  const tiles = (3 * across * inputQuads) / inputLanes;
  const share = Math.max(slices, Math.ceil(count / Math.max(1, Math.floor(groups / tiles))));
  const biases = 3 * depth * own;
  const multiply = read((value) =>
    unrolled(width * own, (step) => {
      const [p, v] = [Math.floor(step / own), step % own];
      return `let g${step} = dy(strip * ${width * quads} + n + ${p * quads + v * lanes});
        sum${biases + v} += g${step};
        ${unrolled(3 * depth, (m) => accumulate(m * own + v, value(p + Math.floor(m / depth), m % depth), `g${step}`))}`;
    }),
  );
  const store = (k: number, value: string): string => {
    const [m, first] = [Math.floor(k / own), `group.y * ${(9 * inputs + 1) * quads} + n + ${(k % own) * lanes}`];
    if (k >= biases) return `if (down == 1 && c == 0) { store(${first} + ${9 * inputs * quads}, ${value}); }`;
    const row = `down * ${3 * inputs} + 4 * c + ${Math.floor(m / depth) * inputs + (m % depth)}`;
    return `store(${first} + (${row}) * ${quads}, ${value});`;
  };
  return {
    name: "TiledFilterGradient",
    inputs: { x, dy },
    groups: [tiles, Math.ceil(count / share)],
    pooled: POOLED,
    code: `
      let slice = thread / ${THREADS / slices};
      let down = group.x % 3;
      let n = group.x / 3 % ${across} * ${lanes * own} + thread % ${lanes};
      let c = group.x / ${3 * across} * ${inputLanes} + thread / ${lanes} % ${inputLanes};
      ${unrolled(biases + own, (k) => `var sum${k} = vec4f();`)}
      for (var strip = group.y * ${share} + slice; strip < min(${count}, (group.y + 1) * ${share}); strip += ${slices}) {
        ${multiply}
      }
      ${addSlices(biases + own, slices, store)}`,
  };
}
