import type { Hyper } from "../../contract/hyper.js";
import type { Shapes, UpdateRule } from "../../contract/subject.js";
import type { Compiled } from "../../equations/compile.js";
import { INPUT_IDS } from "../../equations/kernel.js";
import { finishStep, TensorRun } from "../../equations/tensor.js";
import { InputError } from "../../math/input-error.js";
import { copyOf, type Vector } from "../../math/vector.js";
import { accumulating } from "./accumulation.js";
import type { Common } from "./common-options.js";
import { type Definition, settingsOf } from "./definition.js";
import { savedTensors, saveRule } from "./saved-state.js";

const { t: COUNT, learningRate: RATE } = INPUT_IDS;

/** What a step reads of one tensor's settings. It has one layout for all rules, which keeps that reading fast. */
interface Group {
  /** The tensor's own settings, as last given. They are read again whenever they are a new object. */
  hyper: object | undefined;
  learningRate: number;
  rateDecay: number;
  sharedCount: boolean;
}

/** Runs compiled equations on each tensor, with groups, missing gradients, accumulation, saving and loading. */
export function createRule(
  definition: Definition<Common> & { slots?: readonly string[] },
  compiled: Compiled,
  hyper: Hyper,
  sizes: readonly number[],
  shapes?: Shapes,
): UpdateRule {
  const { name } = definition;
  const shared = settingsOf(definition, hyper);
  let length = 0;
  const tensors = sizes.map((size, k) => {
    length += size;
    return new TensorRun(compiled, shared, length - size, size, shapes?.[k] ?? [size]);
  });
  // Equations that read one of these two options apply it themselves.
  const accumulationSteps = compiled.reads.has("accumulationSteps") ? 1 : shared.accumulationSteps;
  const groupOf = (own: object | undefined, { learningRate, rateDecay, sharedCount }: Common): Group => ({
    hyper: own,
    learningRate,
    rateDecay: compiled.reads.has("rateDecay") ? 0 : rateDecay,
    sharedCount,
  });
  const groups = sizes.map(() => groupOf(undefined, shared));

  const regroup = (k: number, own: Partial<Hyper> | undefined): void => {
    const settings = own ? settingsOf(definition, { ...hyper, ...own }) : shared;
    tensors[k].configure(settings);
    groups[k] = groupOf(own, settings);
  };

  const step: UpdateRule["step"] = (x, g, learningRate, f, options) => {
    if (x.length !== length || g.length !== length) {
      throw new InputError(`${name} has ${length} parameters, but x has ${x.length} and g ${g.length}.`);
    }
    let unfinished = false;
    for (let k = 0; k < tensors.length; k++) {
      const own = options?.[k];
      if (own?.hyper !== groups[k].hyper) regroup(k, own?.hyper);
      const tensor = tensors[k];
      const group = groups[k];
      tensor.present = !own?.missing;
      if (!tensor.present && !group.sharedCount) continue;
      const rate = own?.hyper?.learningRate ?? learningRate ?? group.learningRate;
      if (!(rate >= 0 && rate < Infinity)) {
        throw new InputError(`${name}: learningRate must be a finite number, 0 or more, but is ${rate}.`);
      }
      tensor.scalars[RATE] = rate / (1 + group.rateDecay * tensor.scalars[COUNT]++);
      tensor.begin(x, g);
      if (tensor.waiting) unfinished = true;
    }
    if (unfinished) finishStep(tensors, x, g, f);
  };

  const output = (x: Vector): Vector => {
    const point = copyOf(x);
    for (const tensor of tensors) if (tensor.output && tensor.started) point.set(tensor.output, tensor.from);
    return point;
  };

  const rule = {
    step,
    save: () => saveRule(name, tensors),
    load(state: unknown): void {
      for (const [k, saved] of savedTensors(name, tensors, state, definition.slots).entries()) tensors[k].load(saved);
    },
    ...(tensors.some((tensor) => tensor.output) && { output }),
  };
  return accumulationSteps > 1 ? accumulating(rule, accumulationSteps, sizes) : rule;
}
