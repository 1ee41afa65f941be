import type { Layout, Stage } from "./layout.js";
import { type Launch, WORKGROUP_SIZE } from "./shader.js";
import type { Orders } from "./split.js";

export interface Dispatch {
  source: string;
  workgroups: number;
  /** The table is in the form that `shader.ts` describes. */
  table: Uint32Array<ArrayBuffer>;
}

export interface Schedule {
  dispatches: (Dispatch | "differentiate")[];
  /** For each part of the layout, the slot of each of its given numbers. Those that vary come first, side by side. */
  slots: number[][];
  slotCount: number;
}

/** A launch, with the slots of its given numbers. */
type Job = Launch & { slots?: number[] };

/** Where a run starts in x and g, and in memory. */
export type RunStarts = readonly [x: number, memory: number];

function dispatchOf(jobs: Job[], runs: readonly RunStarts[]): Dispatch {
  const counts = jobs.map(({ threads }) => Math.ceil(threads / WORKGROUP_SIZE));
  const workgroups = counts.reduce((sum, count) => sum + count);
  const header = [workgroups, runs.length, ...runs.flat()];
  const records = jobs.map(({ parameters, slots = [] }) => [...parameters, ...slots]);
  const table = new Uint32Array(header.length + workgroups + jobs.length + records.flat().length);
  table.set(header);
  let [first, address] = [0, header.length + workgroups];
  for (const [k, record] of records.entries()) {
    table.fill(address, header.length + first, header.length + first + counts[k]);
    table.set([first, ...record], address);
    first += counts[k];
    address += 1 + record.length;
  }
  return { source: jobs[0].source, workgroups, table };
}

/** Interleaves lists of jobs so that those with the same code share a dispatch. The longest list leads. */
function merged(lists: Job[][], runs: readonly RunStarts[]): Dispatch[] {
  const dispatches: Dispatch[] = [];
  const left = lists.map((list) => list.toReversed());
  for (;;) {
    const next = left.reduce((longest, list) => (list.length > longest.length ? list : longest)).at(-1);
    if (!next) return dispatches;
    const jobs = left.flatMap((list) => (list.at(-1)?.source === next.source ? list.splice(-1) : []));
    dispatches.push(dispatchOf(jobs, runs));
  }
}

/** The dispatches of one step, for runs whose orders all have these sequences, one for each part of the layout. */
export function scheduleOf(layout: Layout, sequences: Orders["sequence"][], runs: readonly RunStarts[]): Schedule {
  const varying = sequences.map((sequence) => sequence.flatMap((one) => ("varying" in one ? one.varying : [])));
  let [nextVarying, nextSteady] = [0, varying.flat().filter(Boolean).length];
  const slots = varying.map((part) => part.map((varies) => (varies ? nextVarying++ : nextSteady++)));

  // Each tensor's jobs are filed under the position of the exchange that they come before.
  const positions = [...[...layout.exchanges.keys()].sort((a, b) => a - b), Infinity];
  const stages = new Map(positions.map((position) => [position, [[]] as Job[][]]));
  for (const { part, launches } of layout.tensors) {
    const unused = slots[part].toReversed();
    let jobs: Job[] = [];
    for (const one of [...sequences[part], { position: Infinity }]) {
      if ("position" in one) {
        stages.get(one.position)?.push(jobs);
        jobs = [];
      } else {
        for (const launch of launches[one.id])
          jobs.push({ ...launch, slots: unused.splice(unused.length - launch.givens).reverse() });
      }
    }
  }
  const dispatches = [...stages]
    .flatMap(([position, own]): Stage[] => [own, ...(layout.exchanges.get(position) ?? [])])
    .flatMap((stage): Schedule["dispatches"] => (stage === "differentiate" ? [stage] : merged(stage, runs)));
  return { dispatches, slots, slotCount: nextSteady };
}
