import type { Combination } from "../kernel.js";
import { functionsCalledBy, operation } from "./functions.js";

// The WGSL target. All work on the device has one form, a map over strided arrays with reductions, which a matrix
// product has too. Lengths, addresses and numbers are data in a table, so a shader serves all tensors and runs, and no
// text of the equations reaches it. Threads never cooperate and add in a fixed order, so a run's result does not depend
// on which runs share its dispatch.

export type Term =
  /** A number that the host works out. They are counted in the order in which they are written. */
  { kind: "given" } | { kind: "operand"; index: number } | { kind: "apply"; name: string; operands: Term[] };

export interface Line {
  /** The index of the operand that is written. */
  target: number;
  term: Term;
  /** The target, which is contiguous, gathers the term along the axes that are reduced. */
  combine?: Combination;
}

export interface Axis {
  length: number;
  /** The stride of each operand along this axis. */
  strides: number[];
  reduced?: boolean;
}

/** Where an array starts, in floats from the start of a run's share of a buffer. */
export interface Place {
  buffer: "x" | "g" | "memory";
  offset: number;
}

/** Lines to run at each point of the axes. */
export interface Work {
  lines: Line[];
  axes: Axis[];
  /** The place of each operand. An operand that has none is held one entry at a time, and never stored. */
  places: (Place | undefined)[];
  /** The operand that is 0 if the lines are not to run. */
  guard?: number;
}

/** One tensor's share of a dispatch. */
export interface Launch {
  source: string;
  threads: number;
  /** What the shader reads from its table. The slots of its given numbers follow. */
  parameters: number[];
  givens: number;
}

/** This is the largest workgroup that every device allows, even in WebGPU's compatibility mode. */
export const WORKGROUP_SIZE = 128;
/** WebGPU's default limit on the workgroups along one side of a dispatch. */
export const WORKGROUPS_PER_SIDE = 65_535;
/** A reduction is cut into chunks of this many terms, whose results are then reduced in turn. */
const CHUNK_TERMS = 64;
/** This many threads fill a large GPU, so beyond it chunks grow longer instead, which saves their memory. */
const ENOUGH_THREADS = 65_536;
/** Mesa's software renderer ends any loop after 65,535 rounds, and a long float32 sum drifts. */
const LONGEST_CHUNK = 4096;

// A table holds the counts of workgroups and of runs, where each run starts in x and in memory, the address of each
// workgroup's job, and then the jobs. A job is its first workgroup followed by a launch's parameters.
const PREAMBLE = `
@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> g: array<f32>;
@group(0) @binding(2) var<storage, read_write> memory: array<f32>;
@group(0) @binding(3) var<storage> givens: array<f32>;
@group(0) @binding(4) var<storage> table: array<u32>;
@compute @workgroup_size(${WORKGROUP_SIZE})
fn main(@builtin(workgroup_id) at: vec3u, @builtin(local_invocation_index) local: u32) {
let group = at.y * ${WORKGROUPS_PER_SIDE} + at.x;
if (group >= table[0]) { return; }
let runs = table[1];
let xStart = table[2 + 2 * at.z];
let gStart = xStart;
let memoryStart = table[3 + 2 * at.z];
let job = table[2 + 2 * runs + group];
let thread = (group - table[job]) * ${WORKGROUP_SIZE} + local;`;

const countOf = (axes: Axis[]): number => axes.reduce((count, { length }) => count * length, 1);

class ShaderWriter {
  private readonly parameters: number[] = [];
  private readonly body: string[] = [];
  private readonly loaded = new Set<number>();
  private readonly indices = new Map<number, string>();
  private readonly coordinates: [Axis, string][] = [];
  private givens = 0;
  private temporaries = 0;
  private readonly work: Work;

  constructor(work: Work) {
    this.work = work;
  }

  /** Each thread has one point of the axes that are kept, and every `chunks`-th of those that are reduced. */
  write(chunks: number): Launch {
    const { body } = this;
    const { lines, axes, places, guard } = this.work;
    const [kept, reduced] = [axes.filter((axis) => !axis.reduced), axes.filter((axis) => axis.reduced)];
    const threads = countOf(kept) * chunks;
    const totals = lines.filter(({ combine }) => combine).map(({ target }) => target);
    body.push(`if (thread >= ${this.parameter(threads)}) { return; }`);
    if (guard !== undefined) body.push(`if (memory[${this.start(guard)}] == 0.0) { return; }`);
    if (totals.length === 0) this.unravel("thread", kept);
    else {
      const [stride, terms] = [this.parameter(chunks), this.parameter(countOf(reduced))];
      this.unravel(`thread / ${stride}`, kept);
      body.push(`let chunk = thread % ${stride};`, ...totals.map((target) => `var total${target}: f32;`));
      body.push(`for (var k = chunk; k < ${terms}; k += ${stride}) {`);
      this.unravel("k", reduced);
    }
    for (const line of lines) this.line(line);
    const written = new Set(lines.flatMap(({ target, combine }) => (combine || !places[target] ? [] : target)));
    for (const target of written) body.push(`${this.entry(target)} = e${target};`);
    if (totals.length > 0) body.push("}");
    for (const target of totals) body.push(`memory[${this.start(target)} + thread] = total${target};`);

    const { parameters, givens } = this;
    const slot = (k: number): string => `table[job + ${1 + parameters.length + k}]`;
    const code = [
      ...parameters.map((_, k) => `let p${k} = table[job + ${1 + k}];`),
      ...Array.from({ length: givens }, (_, k) => `let n${k} = givens[${slot(k)} * runs + at.z];`),
      ...body,
    ].join("\n");
    return { source: [...functionsCalledBy(code), PREAMBLE, code, "}"].join("\n"), threads, parameters, givens };
  }

  private parameter(value: number): string {
    return `p${this.parameters.push(value) - 1}`;
  }

  private constant(source: string): string {
    this.body.push(`let c${this.temporaries} = ${source};`);
    return `c${this.temporaries++}`;
  }

  /** Names the coordinates of a row-major index. With no axes there is one, so that such a tensor needs no other code. */
  private unravel(index: string, axes: Axis[]): void {
    const [first = { length: 1, strides: [] }, ...others] = axes;
    let rest = index;
    for (const axis of others.toReversed()) {
      const length = this.parameter(axis.length);
      this.coordinates.push([axis, this.constant(`${rest} % ${length}`)]);
      rest = this.constant(`${rest} / ${length}`);
    }
    this.coordinates.push([first, this.constant(rest)]);
  }

  private start(operand: number): string {
    const { buffer, offset } = this.work.places[operand] as Place;
    return `${buffer}Start + ${this.parameter(offset)}`;
  }

  private entry(operand: number): string {
    if (!this.indices.has(operand)) {
      const steps = this.coordinates.map(([{ strides }, name]) => `${name} * ${this.parameter(strides[operand] ?? 0)}`);
      this.indices.set(operand, this.constant([this.start(operand), ...steps].join(" + ")));
    }
    return `${this.work.places[operand]?.buffer}[${this.indices.get(operand)}]`;
  }

  private term(term: Term): string {
    if (term.kind === "given") return `n${this.givens++}`;
    if (term.kind === "apply") {
      const operands = term.operands.map((operand) => this.term(operand));
      return this.constant(operation(term.name, operands));
    }
    if (!this.loaded.has(term.index)) this.assign(term.index, this.entry(term.index));
    return `e${term.index}`;
  }

  private assign(operand: number, source: string): void {
    this.body.push(`${this.loaded.has(operand) ? "" : "var "}e${operand} = ${source};`);
    this.loaded.add(operand);
  }

  /** A reduction starts from its first term, since WGSL has no infinity to start a maximum from. */
  private line({ target, term, combine }: Line): void {
    const result = this.term(term);
    const gathered = combine && operation(combine === "sum" ? "add" : combine, [`total${target}`, result]);
    if (gathered) this.body.push(`total${target} = select(${gathered}, ${result}, k == chunk);`);
    else this.assign(target, result);
  }
}

/** The launches that do the work, in order. `allocate` gives memory for the results of a reduction's chunks. */
export function launchesOf(work: Work, allocate: (floats: number) => Place): Launch[] {
  const terms = countOf(work.axes.filter(({ reduced }) => reduced));
  const results = countOf(work.axes) / terms;
  const chunks = Math.ceil(Math.max(terms / LONGEST_CHUNK, Math.min(terms / CHUNK_TERMS, ENOUGH_THREADS / results)));
  if (chunks === 1) return [new ShaderWriter(work).write(1)];
  const totals = work.lines.filter(({ combine }) => combine);
  const partials = totals.map(() => allocate(results * chunks));
  const places = work.places.map((place, k) => partials[totals.findIndex(({ target }) => target === k)] ?? place);
  const rest: Work = {
    lines: totals.map(({ combine }, index) => ({
      target: totals.length + index,
      term: { kind: "operand", index },
      combine,
    })),
    axes: [
      { length: results, strides: totals.map(() => chunks) },
      { length: chunks, strides: totals.map(() => 1), reduced: true },
    ],
    places: [...partials, ...totals.map(({ target }) => work.places[target])],
  };
  return [new ShaderWriter({ ...work, places }).write(chunks), ...launchesOf(rest, allocate)];
}
