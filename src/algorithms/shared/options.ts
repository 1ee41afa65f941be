import type { HyperSpec, HyperValue } from "../../contract/hyper.js";

export interface Option {
  /** What `hyper` holds while the option is not being exercised. */
  off: Readonly<Record<string, HyperValue>>;
  /** What is drawn while the option is being exercised. */
  on: HyperSpec;
}

const flag = (key: string): Option => ({ off: { [key]: false }, on: { [key]: true } });
const amount = (key: string, min: number, max: number): Option => ({ off: { [key]: 0 }, on: { [key]: { min, max } } });

/** What a subject may list in `supports`. The first three change how `step` is called, and set no key. */
export const OPTIONS: Readonly<Record<string, Option>> = {
  schedule: { off: {}, on: {} },
  groups: { off: {}, on: {} },
  missingGradients: { off: {}, on: {} },
  weightDecay: amount("weightDecay", 0.01, 0.3),
  rateDecay: amount("rateDecay", 0.01, 0.5),
  maximize: flag("maximize"),
  momentum: amount("momentum", 0.3, 0.95),
  dampening: amount("dampening", 0.1, 0.9),
  nesterov: flag("nesterov"),
  centered: flag("centered"),
  amsgrad: flag("amsgrad"),
  initialAccumulator: amount("initialAccumulator", 0.01, 0.9),
  cautious: flag("cautious"),
  weightAverage: amount("emaDecay", 0.5, 0.99),
  accumulation: { off: { accumulationSteps: 1 }, on: { accumulationSteps: { min: 2, max: 4, integer: true } } },
  warmup: { off: { warmupSteps: 0 }, on: { warmupSteps: { min: 1, max: 7, integer: true } } },
  restarts: { off: { restarts: false, periodFactor: 1 }, on: { restarts: true, periodFactor: { oneOf: [1, 2, 3] } } },
  cooldown: { off: { cooldown: 0 }, on: { cooldown: { min: 1, max: 4, integer: true } } },
};

/** These options turn any update rule into a different method. */
export const WRAPPERS = ["cautious", "weightAverage", "accumulation"];

export const SUPPORTS: readonly string[] = Object.keys(OPTIONS);

/** What a subject may list in `invariances`. */
export const INVARIANCES = [
  "translation",
  "rotation",
  "permutation",
  "reflection",
  "gradient-scale",
  "tensor-split",
  "tensor-order",
] as const;
export type Invariance = (typeof INVARIANCES)[number];

/** The keys that a subject with these options reads, each at the value that turns its option off. */
export function optionsOff(supports: readonly string[] = []): Record<string, HyperValue> {
  return Object.assign({}, ...supports.map((name) => OPTIONS[name]?.off));
}
