/** The most threads that every WebGPU device allows in a workgroup. */
export const THREADS = 256;
/** The most runs that share a dispatch. Their numbers are a uniform array, whose length is part of each shader. */
export const MOST_RUNS = 256;
/** The bytes of an `f32` or a `u32`. */
export const WORD = 4;
/** Each run's share of a buffer starts on a line of the GPU's cache, which has this many words. */
const ALIGNMENT = 64;

/**
 * A buffer that is yet to be allocated. Each run has a share of it, unless it is `shared`. What is in `scratch` memory
 * lasts from its first use in a list of dispatches to its last.
 */
export interface Memory {
  kind: "scratch" | "kept" | "shared";
  /** The words of one share. */
  stride: number;
}

export interface Tensor {
  shape: number[];
  size: number;
  /** What a shader reads at a time. A `vec4f` is a quad of channels. */
  element: "vec4f" | "f32" | "u32";
  memory: Memory;
  /** The offset is in words, from the start of a run's share. */
  offset: number;
}

export function memoryOf(kind: Memory["kind"], words: number): Memory {
  return { kind, stride: ALIGNMENT * Math.max(1, Math.ceil(words / ALIGNMENT)) };
}

export function tensorOf(shape: number[], within?: Memory, offset = 0): Tensor {
  const size = shape.reduce((product, length) => product * length);
  const element = shape[shape.length - 1] % 4 === 0 ? "vec4f" : "f32";
  return { shape, size, element, memory: within ?? memoryOf("scratch", size), offset };
}

/** All of a run's share, one word at a time. */
export function wordsOf(memory: Memory, element: "f32" | "u32" = "f32"): Tensor {
  return { ...tensorOf([memory.stride], memory), element };
}

/**
 * What one dispatch does for each run. Its code sees `thread`, its index in the workgroup, and `group`, the workgroup's.
 * It reads element i of a tensor as `name(i)`, and so never sees which run it works for.
 */
export interface Shader {
  name: string;
  inputs: Record<string, Tensor>;
  /** The outputs may also be written, by `set_name(i, value)`. */
  outputs?: Record<string, Tensor>;
  groups: [x: number, y: number];
  threads?: number;
  /** How many `vec4f` the workgroup shares, as the array `pooled`. */
  pooled?: number;
  /** Functions and variables for `code`. */
  declarations?: string;
  /** Writes each element of the output `result`, if there is one, with `store(index, value)`. */
  code: string;
  /** Statements that change `value`, the result's element i, before it is stored. */
  epilogue?: string;
}

export interface Binding extends Pick<Tensor, "memory" | "element"> {
  written: boolean;
}

const isBoundBy = (tensor: Tensor) => (binding: Binding) =>
  binding.memory === tensor.memory && binding.element === tensor.element;

/** Tensors in one memory share a binding, since every device allows eight and few allow many more. */
export function bindingsOf({ inputs, outputs = {} }: Shader): Binding[] {
  const bindings: Binding[] = [];
  const written = Object.values(outputs);
  for (const tensor of [...written, ...Object.values(inputs)]) {
    if (!bindings.some(isBoundBy(tensor))) bindings.push({ ...tensor, written: written.includes(tensor) });
  }
  return bindings;
}

/** Group 0 has the buffers. Group 1 lists the runs that take part, and the dispatch's z is a place in that list. */
export function sourceOf(shader: Shader): string {
  const { inputs, outputs = {}, threads = THREADS, pooled, declarations = "", code, epilogue = "" } = shader;
  const bindings = bindingsOf(shader);
  const arrays = bindings.map(
    ({ element, written }, k) =>
      `@group(0) @binding(${k}) var<storage, ${written ? "read_write" : "read"}> buffer${k}: array<${element}>;`,
  );
  const accessors = Object.entries({ ...inputs, ...outputs }).map(([name, tensor]) => {
    const { element, memory, offset } = tensor;
    const words = element === "vec4f" ? 4 : 1;
    const stride = memory.kind === "shared" ? 0 : memory.stride / words;
    const place = `buffer${bindings.findIndex(isBoundBy(tensor))}[run * ${stride} + ${offset / words} + i]`;
    const write = name in outputs ? `fn set_${name}(i: i32, value: ${element}) { ${place} = value; }` : "";
    return `fn ${name}(i: i32) -> ${element} { return ${place}; } ${write}`;
  });
  const { result } = outputs;
  return `
    ${arrays.join("\n")}
    @group(1) @binding(0) var<uniform> runs: array<vec4i, ${MOST_RUNS}>;
    var<private> run: i32;
    ${pooled ? `var<workgroup> pooled: array<vec4f, ${pooled}>;` : ""}
    ${accessors.join("\n")}
    ${result ? `fn store(i: i32, given: ${result.element}) { var value = given; ${epilogue} set_result(i, value); }` : ""}
    ${declarations}
    @compute @workgroup_size(${threads})
    fn main(@builtin(local_invocation_index) local: u32, @builtin(workgroup_id) id: vec3u) {
      run = runs[id.z].x;
      let thread = i32(local);
      let group = vec3i(id);
      ${code}
    }`;
}

/** The parts of a shader in which one thread runs `body` for each i below `count`. */
export function forEach(count: number, body: string): Pick<Shader, "groups" | "code"> {
  return {
    groups: [Math.ceil(count / THREADS), 1],
    code: `let i = group.x * ${THREADS} + thread; if (i < ${count}) { ${body} }`,
  };
}

/** A loop, written out, so that what it indexes stays in registers. */
export function unrolled(count: number, body: (k: number) => string): string {
  return Array.from({ length: count }, (_, k) => body(k)).join("\n");
}
