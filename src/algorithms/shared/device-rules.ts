/// <reference types="@webgpu/types" />
import type { Hyper } from "../../contract/hyper.js";
import type { Shapes, Subject } from "../../contract/subject.js";
import type { Compiled } from "../../equations/compile.js";
import type { Kernel } from "../../equations/kernel.js";
import { sizeOf } from "../../equations/shapes.js";
import { type BatchRun, type Gpu, RuleBatch } from "../../equations/wgsl/batch.js";
import { Layout } from "../../equations/wgsl/layout.js";
import { BYTES } from "../../equations/wgsl/recording.js";
import { HostOnly } from "../../equations/wgsl/split.js";
import { definitionOf, settingsOf } from "./definition.js";
import { compileRule, isRule, type RuleDefinition, requireMaskable } from "./rule.js";
import { type SavedRule, savedTensors } from "./saved-state.js";

/** What a rule's `create` would be given. */
export interface RuleRun {
  subject: Subject;
  hyper: Hyper;
  shapes: Shapes;
}

/** Run r's flat float32 vector starts at float r × stride in both buffers. */
export interface RunBuffers {
  x: GPUBuffer;
  g: GPUBuffer;
  stride: number;
}

type Limits = Pick<GPUSupportedLimits, "maxStorageBufferBindingSize" | "maxBufferSize">;

interface CompiledRun extends Omit<BatchRun, "start"> {
  definition: RuleDefinition;
  layout: Layout;
}

const known = new WeakMap<RuleDefinition, { compiled: Compiled; layouts: [Kernel[], string, Layout][] }>();

/** Compiles a run's rule for the device, or throws `HostOnly`. Runs that get the same layout can share dispatches. */
function compileRun({ subject, hyper, shapes }: RuleRun): CompiledRun {
  const definition = definitionOf(subject);
  if (!isRule(definition)) throw new HostOnly("it is given as code, and not as equations");
  requireMaskable(definition, hyper);
  const own = known.get(definition) ?? { compiled: compileRule(definition, definition.statements()), layouts: [] };
  known.set(definition, own);
  const { compiled, layouts } = own;
  const settings = settingsOf<RuleDefinition["defaults"]>(definition, hyper);
  if (settings.accumulationSteps > 1 && !compiled.reads.has("accumulationSteps"))
    throw new HostOnly("it accumulates gradients");
  const kernels = shapes.map((shape) => compiled.kernelFor(settings, shape));
  const sizes = shapes.map(sizeOf);
  let layout = layouts.find(([used, key]) => key === `${sizes}` && used.every((one, k) => one === kernels[k]))?.[2];
  if (!layout) {
    layout = new Layout(kernels, sizes, compiled.shapeless);
    layouts.push([kernels, `${sizes}`, layout]);
  }
  return { definition, layout, settings, rateDecay: compiled.reads.has("rateDecay") ? 0 : settings.rateDecay };
}

/** How many runs' memory one buffer can hold. */
function runsPerBuffer({ floats }: Layout, limits: Limits): number {
  return Math.floor(Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize) / (BYTES * floats));
}

/**
 * Why the run's updates must be made on the host, in words that follow "since". There is no reason if `DeviceRules` can
 * make them.
 */
export function whyNotOnDevice(run: RuleRun, limits: Limits): string | undefined {
  try {
    return runsPerBuffer(compileRun(run).layout, limits) < 1 ? "its state is too large for one buffer" : undefined;
  } catch (error) {
    if (error instanceof HostOnly) return error.message;
    throw error;
  }
}

/** The device's memory that the run's state and scratch take. */
export function deviceBytes(run: RuleRun): number {
  return BYTES * compileRun(run).layout.floats;
}

/**
 * The update rules of several runs, compiled to WGSL from their equations. Every tensor has a gradient at every step,
 * and the run's settings. `whyNotOnDevice` must have passed each run.
 */
export class DeviceRules {
  /** Each batch is listed with the numbers of its runs. */
  private readonly batches: [RuleBatch, number[]][] = [];
  private readonly runs: CompiledRun[];

  constructor(gpu: Gpu, runs: readonly RuleRun[], buffers: RunBuffers) {
    this.runs = runs.map(compileRun);
    for (const layout of new Set(this.runs.map((run) => run.layout))) {
      const left = [...this.runs.keys()].filter((run) => this.runs[run].layout === layout);
      while (left.length > 0) {
        const members = left.splice(0, Math.max(1, runsPerBuffer(layout, gpu.device.limits)));
        const own = members.map((run) => ({ ...this.runs[run], start: run * buffers.stride }));
        this.batches.push([new RuleBatch(gpu, buffers, layout, own), members]);
      }
    }
  }

  /**
   * Records one step of each run that has a rate. The pass must be submitted before the next step is recorded.
   * `differentiate` records this batch's gradient afresh, from x into g, for at least the runs that it is given.
   * `onFault` hears of a run whose equations throw. That run takes no step, and the others do.
   */
  step(
    pass: GPUComputePassEncoder,
    rates: readonly (number | undefined)[],
    differentiate?: (runs: number[]) => void,
    onFault?: (run: number, error: unknown) => void,
  ): void {
    for (const [batch, members] of this.batches) {
      const own = members.map((run) => rates[run]);
      batch.step(
        pass,
        own,
        (asking) => {
          if (!differentiate) throw new Error("A rule takes a further gradient, and there is no way to record one.");
          differentiate(asking.map((k) => members[k]));
        },
        onFault && ((k, error) => onFault(members[k], error)),
      );
    }
  }

  private find(run: number): [RuleBatch, index: number] {
    const [batch, members] = this.batches.find(([, own]) => own.includes(run)) as [RuleBatch, number[]];
    return [batch, members.indexOf(run)];
  }

  /** Whether the point to score is not x. */
  hasOutput(run: number): boolean {
    return this.find(run)[0].hasOutput;
  }

  /** Records a copy of the point to score, to `at` bytes into `target`. */
  copyOutput(encoder: GPUCommandEncoder, run: number, target: GPUBuffer, at: number): void {
    const [batch, index] = this.find(run);
    batch.copyOutput(encoder, index, target, at);
  }

  /** What the rule's `save` would give on the host. */
  async save(run: number): Promise<SavedRule> {
    const [batch, index] = this.find(run);
    const { definition, layout } = this.runs[run];
    return { rule: definition.name, sizes: layout.tensors.map(({ size }) => size), tensors: await batch.save(index) };
  }

  /** Takes whatever the rule's `load` would on the host. */
  load(run: number, state: unknown): void {
    const [batch, index] = this.find(run);
    const { definition, layout } = this.runs[run];
    batch.load(index, savedTensors(definition.name, layout.tensors, state, definition.slots));
  }

  destroy(): void {
    for (const [batch] of this.batches) batch.destroy();
  }
}
