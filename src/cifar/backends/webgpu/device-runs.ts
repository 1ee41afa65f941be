import { DeviceRules, type RuleRun } from "../../../algorithms/shared/device-rules.js";
import { USAGE } from "../../../equations/webgpu-flags.js";
import { streamState } from "../../../math/random.js";
import type { Parts } from "../../batches.js";
import type { Progress } from "../../checkpoint.js";
import type { Model, Weights } from "../../models.js";
import type { Score } from "../../network.js";
import type { EpochScores } from "../../progress.js";
import { entriesOf } from "./batches.js";
import type { Dawn } from "./dawn.js";
import { TOTALS } from "./scores.js";
import { type Memory, type Shader, WORD } from "./shader.js";
import type { Step, TrainingPlan } from "./training-plan.js";
import { Workspace } from "./workspace.js";

/** Steps are submitted in chunks of about this long, and of no more than this many. */
const CHUNK_MS = 250;
const LONGEST_CHUNK = 128;
const TOTALS_BYTES = Object.keys(TOTALS).length * WORD;

/** What a run's epoch depends on. */
export interface EpochStart {
  run: number;
  learningRate: number;
  /** The seed of the stream from which `batches` would draw. */
  seed: number;
}

/** Hears between chunks what share of the steps has been submitted. It throws to stop the work. */
type OnChunk = (share: number) => void;

/**
 * Training runs whose images, weights and rules are all on the device. Each dispatch of the network serves every run
 * that a call names, and no run reads another's memory. Runs are numbered by their place in `rules`.
 */
export class DeviceRuns {
  private readonly dawn: Dawn;
  private readonly model: Model;
  private readonly plan: TrainingPlan;
  private readonly count: number;
  private readonly space: Workspace;
  private readonly rules: DeviceRules;
  /** Each run's totals, in training and then in scoring. */
  private readonly scores: GPUBuffer;

  /** The constructor allocates the device's memory for every run. */
  constructor(dawn: Dawn, model: Model, plan: TrainingPlan, rules: RuleRun[]) {
    [this.dawn, this.model, this.plan, this.count] = [dawn, model, plan, rules.length];
    this.space = new Workspace(dawn, plan.layout, rules.length);
    const { parameters, gradient } = plan.memory;
    const [[x], [g]] = [this.space.locate(parameters), this.space.locate(gradient)];
    this.rules = new DeviceRules(dawn, rules, { x, g, stride: parameters.stride });
    const size = 2 * rules.length * TOTALS_BYTES;
    this.scores = dawn.device.createBuffer({ size, usage: USAGE.COPY_SRC | USAGE.COPY_DST });
  }

  /** Compiles the shaders, and sends the images. */
  async prepare(): Promise<void> {
    await this.space.compile(this.plan.shaders);
    for (const { memory, pixels } of this.plan.pages) this.space.write(memory, 0, pixels);
  }

  /**
   * Sends one run's data and weights. It waits for the device, or Dawn would keep a copy of what every run was sent.
   */
  async load(run: number, parts: Parts, { weights, best }: Pick<Progress, "weights" | "best">): Promise<void> {
    const { memory, shuffle } = this.plan;
    const write = (to: Memory, values: Float32Array | Uint32Array): void => this.space.write(to, run, values);
    write(shuffle.members, entriesOf(parts.train));
    write(memory.validation, entriesOf(parts.validation));
    write(memory.test, entriesOf(parts.test));
    write(memory.values, parts.train.values);
    write(memory.parameters, new Float32Array(weights.parameters));
    write(memory.running, weights.statistics);
    write(memory.best, new Float32Array(best.parameters));
    write(memory.bestRunning, best.statistics);
    await this.dawn.wait(this.dawn.device.queue.onSubmittedWorkDone());
  }

  /** `state` is what the rule's `save` gave, on the host or here. */
  loadRule(run: number, state: unknown): void {
    this.rules.load(run, state);
  }

  /**
   * Trains and validates. The scores, one for each of `starts`, are all that comes back from the device. A run whose
   * rule throws takes no further step, and gives what was thrown.
   */
  async epoch(starts: readonly EpochStart[], onChunk: OnChunk): Promise<(EpochScores | { thrown: unknown })[]> {
    const { space, rules } = this;
    const { memory, shuffle, steps, finite } = this.plan;
    const runs = starts.map(({ run }) => run);
    const rates = new Array<number | undefined>(this.count).fill(undefined);
    for (const { run, learningRate, seed } of starts) {
      rates[run] = learningRate;
      space.write(shuffle.stream, run, Int32Array.of(...streamState(seed), 0));
    }
    const faults = new Map<number, { thrown: unknown }>();
    const onFault = (run: number, thrown: unknown): void => {
      faults.set(run, { thrown });
      rates[run] = undefined;
    };
    this.compute(shuffle.shaders, runs);
    await this.inChunks(steps.train, onChunk, (step) =>
      this.compute(step.all, runs, (pass) =>
        rules.step(pass, rates, (some) => space.dispatch(pass, step.pass, some), onFault),
      ),
    );
    this.compute([finite], runs);
    this.submit((encoder) => {
      this.moveTotals(encoder, runs, 0);
      for (const run of runs) rules.copyOutput(encoder, run, ...space.locate(memory.gradient, run));
    });
    const totalsOf = await this.score(steps.validation, runs, () => onChunk(1));
    return runs.map(
      (run) =>
        faults.get(run) ?? {
          training: meansOf(totalsOf(run, 0)),
          validation: meansOf(totalsOf(run, 1)),
          diverged: totalsOf(run, 0)[TOTALS.diverged] > 0,
        },
    );
  }

  /** Keeps the weights that the last epoch validated. */
  keepBest(run: number): void {
    const { gradient, running, best, bestRunning } = this.plan.memory;
    this.submit((encoder) => {
      this.space.copy(encoder, run, gradient, best);
      this.space.copy(encoder, run, running, bestRunning);
    });
  }

  /** Scores the best weights on the test images. These runs cannot train again. */
  async test(runs: readonly number[], onChunk: OnChunk): Promise<Score[]> {
    const { gradient, running, best, bestRunning } = this.plan.memory;
    this.submit((encoder) => {
      for (const run of runs) {
        this.space.copy(encoder, run, best, gradient);
        this.space.copy(encoder, run, bestRunning, running);
      }
    });
    const totalsOf = await this.score(this.plan.steps.test, runs, onChunk);
    return runs.map((run) => meansOf(totalsOf(run, 1)));
  }

  /** The run as it is at this call, so the next epoch may start before the promise is kept. */
  async save(run: number): Promise<Omit<Progress, "history">> {
    const { dawn, model } = this;
    const { memory } = this.plan;
    const read = async (from: Memory, length: number): Promise<Float32Array> =>
      new Float32Array(await dawn.read(...this.space.locate(from, run), from.stride * WORD)).slice(0, length);
    const weightsIn = async (trained: Memory, running: Memory): Promise<Weights> => {
      const [x, statistics] = await Promise.all([read(trained, model.trainable), read(running, model.untrainable)]);
      return { parameters: new Float64Array(x), statistics };
    };
    const [weights, best, rule] = await Promise.all([
      weightsIn(memory.parameters, memory.running),
      weightsIn(memory.best, memory.bestRunning),
      this.rules.save(run),
    ]);
    return { weights, best, rule };
  }

  destroy(): void {
    for (const part of [this.space, this.rules, this.scores]) part.destroy();
  }

  private submit(record: (encoder: GPUCommandEncoder) => void): void {
    const encoder = this.dawn.device.createCommandEncoder();
    record(encoder);
    this.dawn.device.queue.submit([encoder.finish()]);
  }

  private compute(shaders: Shader[], runs: readonly number[], more?: (pass: GPUComputePassEncoder) => void): void {
    this.submit((encoder) => {
      const pass = encoder.beginComputePass();
      this.space.dispatch(pass, shaders, runs);
      more?.(pass);
      pass.end();
    });
  }

  /**
   * Submits each chunk while the one before it runs, so the device is never idle, and the host is never so far ahead
   * that it could not report progress or stop.
   */
  private async inChunks(steps: readonly Step[], onChunk: OnChunk, submit: (step: Step) => void): Promise<void> {
    const { device, wait } = this.dawn;
    let running: Promise<unknown> = Promise.resolve();
    for (let [done, length] = [0, 1]; done < steps.length; ) {
      const start = performance.now();
      for (const end = Math.min(steps.length, done + length); done < end; done++) submit(steps[done]);
      const earlier = running;
      running = device.queue.onSubmittedWorkDone().catch(() => {}); // `wait` reports a lost device.
      await wait(earlier);
      const pace = (performance.now() - start) / CHUNK_MS;
      if (pace < 0.5) length = Math.min(LONGEST_CHUNK, 2 * length);
      if (pace > 2) length = Math.ceil(length / 2);
      onChunk(done / steps.length);
    }
  }

  /** Puts the totals in one half of `scores`, and starts them again from 0. */
  private moveTotals(encoder: GPUCommandEncoder, runs: readonly number[], half: number): void {
    const { totals } = this.plan.memory;
    for (const run of runs) {
      const to = (2 * run + half) * TOTALS_BYTES;
      encoder.copyBufferToBuffer(...this.space.locate(totals, run), this.scores, to, TOTALS_BYTES);
    }
    encoder.clearBuffer(this.space.locate(totals)[0]);
  }

  private async score(
    steps: readonly Step[],
    runs: readonly number[],
    onChunk: OnChunk,
  ): Promise<(run: number, half: number) => Float32Array> {
    await this.inChunks(steps, onChunk, (step) => this.compute(step.all, runs));
    this.submit((encoder) => this.moveTotals(encoder, runs, 1));
    const bytes = await this.dawn.read(this.scores);
    return (run, half) => new Float32Array(bytes, (2 * run + half) * TOTALS_BYTES, TOTALS_BYTES / WORD);
  }
}

function meansOf(totals: Float32Array): Score {
  return { loss: totals[TOTALS.loss] / totals[TOTALS.images], correct: totals[TOTALS.correct] / totals[TOTALS.images] };
}
