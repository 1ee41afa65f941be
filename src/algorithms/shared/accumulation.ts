import type { UpdateRule } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";

interface Saved {
  calls: number;
  sum: ArrayLike<number>;
  /** For each tensor, whether any call since the last step gave it a gradient. */
  given: boolean[];
  inner: unknown;
}

/** The rule that takes one step for every `count` calls, with their mean gradient and the last one's rate. */
export function accumulating(
  rule: Required<Omit<UpdateRule, "output">>,
  count: number,
  sizes: readonly number[],
): UpdateRule {
  const sum = new Float64Array(sizes.reduce((length, size) => length + size, 0));
  let given = sizes.map(() => false);
  let calls = 0;
  return {
    ...rule,
    step(x, g, learningRate, f, tensors) {
      for (let k = 0, from = 0; k < sizes.length; from += sizes[k++]) {
        if (tensors?.[k]?.missing) continue;
        given[k] = true;
        for (let i = from; i < from + sizes[k]; i++) sum[i] += g[i];
      }
      if (++calls < count) return;
      for (let i = 0; i < sum.length; i++) sum[i] /= count;
      const options =
        given.includes(false) || tensors ? given.map((has, k) => ({ ...tensors?.[k], missing: !has })) : undefined;
      rule.step(x, sum, learningRate, f, options);
      calls = 0;
      sum.fill(0);
      given.fill(false);
    },
    save: (): Saved => ({ calls, sum: sum.slice(), given: [...given], inner: rule.save() }),
    load(state) {
      const saved = state as Saved | undefined;
      if (saved?.sum?.length !== sum.length) throw new InputError("This state was saved without accumulationSteps.");
      rule.load(saved.inner);
      sum.set(saved.sum);
      [calls, given] = [saved.calls, [...saved.given]];
    },
  };
}
