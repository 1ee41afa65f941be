import type { Tensor } from "./kernels.js";

/** The most threads that every WebGPU device allows in a workgroup. */
export const THREADS = 256;

/** What one dispatch does. Its code sees `thread`, its index in the workgroup, and `group`, the workgroup's. */
export interface Shader {
  name: string;
  /** Each is a flat array under its key: of `vec4f` where `inQuads` says so, and otherwise of `f32`. */
  inputs: Record<string, Tensor>;
  groups: [x: number, y: number];
  threads?: number;
  /** How many `vec4f` the workgroup shares, as the array `pooled`. */
  pooled?: number;
  /** Every array is of `f32`. */
  scalar?: boolean;
  /** Writes each element of the result with `store(index, value)`. */
  code: string;
  /** Statements that change `value`, the result's element i, before it is stored. */
  epilogue?: string;
}

const inQuads = ({ shape }: Tensor): boolean => shape[shape.length - 1] % 4 === 0;

/** The inputs are bound in order, and then the result. */
export function sourceOf({ inputs, threads = THREADS, pooled, scalar, code, epilogue = "" }: Shader): string {
  const element = scalar ? "f32" : "vec4f";
  const arrays = Object.entries(inputs).map(
    ([name, tensor]) => `var<storage> ${name}: array<${inQuads(tensor) ? element : "f32"}>;`,
  );
  arrays.push(`var<storage, read_write> result: array<${element}>;`);
  return `
    ${arrays.map((array, binding) => `@group(0) @binding(${binding}) ${array}`).join("\n")}
    ${pooled ? `var<workgroup> pooled: array<vec4f, ${pooled}>;` : ""}
    fn store(i: i32, given: ${element}) { var value = given; ${epilogue} result[i] = value; }
    @compute @workgroup_size(${threads})
    fn main(@builtin(local_invocation_index) local: u32, @builtin(workgroup_id) id: vec3u) {
      let thread = i32(local);
      let group = vec3i(id);
      ${code}
    }`;
}

/** A loop, written out, so that what it indexes stays in registers. */
export function unrolled(count: number, body: (k: number) => string): string {
  return Array.from({ length: count }, (_, k) => body(k)).join("\n");
}
