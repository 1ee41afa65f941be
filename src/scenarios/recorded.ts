import * as z from "zod";
import { describeHyper, type Hyper } from "../contract/hyper.js";
import type { TensorOptions } from "../contract/subject.js";
import type { RecordedPlan } from "../execute/plan.js";
import { lengthOf, spansOf } from "../execute/shapes.js";
import { formatCount } from "../math/format.js";
import { createRandom, deriveSeed, type Random } from "../math/random.js";
import { fitToFloat16, GRADIENT_KINDS, recordGradients, recordLosses } from "./recordings.js";
import { drawnHyperSchema } from "./settings.js";
import { describeShape } from "./tensors.js";

/** Values held at once by one run. Only a subject's own shapes come near it. */
const MAX_VALUES = 2e7;

/** A recipe for a `RecordedPlan`, small enough to store. Fields that the plan has too mean the same here. */
export const scenarioSchema = z
  .object({
    label: z.string(),
    seed: z.int(),
    steps: z.int().min(1).max(1e6),
    shapes: z.array(z.array(z.int().min(1))).min(1),
    hyper: drawnHyperSchema,
    gradients: z.enum(GRADIENT_KINDS),
    /** The learning rate changes at every step. Unless it is to stay positive, it may start from 0. */
    schedule: z.union([z.boolean(), z.literal("positive")]).optional(),
    /** Every gradient is a number that float16 holds. */
    float16: z.boolean().optional(),
    /** The run's tensors are what shrinking left of those that the label names. */
    shrunk: z.boolean().optional(),
    /** Each tensor's own settings. */
    groups: z.array(drawnHyperSchema).optional(),
    /** Some tensors have no gradient on some steps. */
    missing: z.boolean().optional(),
    /** The first tensor has no gradient at the first step. */
    late: z.boolean().optional(),
    /** Every weight starts at 0. */
    zeroStart: z.boolean().optional(),
    mayRefuse: z.boolean().optional(),
    problem: z
      .object({
        known: z.record(z.string(), z.number()),
        recorded: z.boolean(),
        operator: z.enum(["project", "prox"]).optional(),
      })
      .optional(),
  })
  .refine(({ steps, shapes }) => steps * lengthOf(shapes) <= MAX_VALUES, "the run is too large");

export type Scenario = z.infer<typeof scenarioSchema>;

/** A step stands out from the rounding of x where x is 0 or small, and weight decay shows where it is not. */
const START_SCALES = [1, 0, 0.01];

export function planOf(scenario: Scenario): RecordedPlan {
  const { label, seed, steps, shapes, problem, mayRefuse } = scenario;
  const hyper = scenario.hyper as Hyper;
  const stream = (name: string): Random => createRandom(deriveSeed(seed, name));
  const random = stream("start");
  const x0 = new Float64Array(lengthOf(shapes));
  for (let i = 0; i < x0.length; i++) x0[i] = Math.fround(START_SCALES[i % 3] * (4 * random.uniform() - 2));
  if (scenario.zeroStart) x0.fill(0);
  const gradients = recordGradients(scenario.gradients, stream("gradients"), steps, x0.length);
  if (scenario.float16) fitToFloat16(scenario.gradients, gradients);
  // A warm-up starts from a rate of 0.
  const warmsUp = scenario.schedule === true && seed % 2 !== 0;
  const factors = gradients.map((_, t) => (!scenario.schedule ? 1 : t === 0 && warmsUp ? 0 : 0.2 + random.uniform()));
  const spans = spansOf(shapes);
  const tensors = gradients.map((g, t) => {
    if (!scenario.groups && !scenario.missing && !scenario.late) return undefined;
    return spans.map((span, k) => {
      const options: TensorOptions = {};
      const own = scenario.groups?.[k] as Hyper | undefined;
      if (own && Object.keys(own).length > 0) {
        options.hyper = "learningRate" in own ? { ...own, learningRate: own.learningRate * factors[t] } : own;
      }
      const isLate = scenario.late && t === 0 && k === 0;
      if (isLate || (scenario.missing && (t === 0 ? k % 3 === 1 : random.uniform() < 0.3))) {
        options.missing = true;
        g.fill(0, ...span);
      }
      return options;
    });
  });
  return {
    ...{ label, seed, steps, shapes, problem, mayRefuse, hyper, x0, gradients, tensors },
    rates: factors.map((factor) => factor * hyper.learningRate),
    losses: recordLosses(stream("losses"), steps),
    curvature: scenario.gradients === "noisy" ? 0.5 : 0,
  };
}

export function describeValues(values: Scenario["hyper"]): string {
  return describeHyper(values, 5);
}

export function describeScenario({ label, steps, hyper, problem, shapes, shrunk }: Scenario): string {
  const { L, mu } = problem?.known ?? {};
  const values = describeValues({ ...hyper, ...(L && { L }), ...(mu && { mu }) });
  const tensor = shapes[0].length > 0 ? `one tensor of shape ${describeShape(shapes[0])}` : "one scalar";
  const what = shrunk ? `${label}, cut down to ${tensor}` : label;
  return `The run: ${formatCount(steps, "step")} with ${what}${values && `; ${values}`}.`;
}

/** Names a place, as in "coordinate 3 of tensor 1 (5×3)". A row of a trace may go on past x with the rule's output. */
export function describeCoordinate(shapes: Scenario["shapes"], index: number): string {
  const length = lengthOf(shapes);
  if (index >= length) return `the output's ${describeCoordinate(shapes, index - length)}`;
  if (shapes.length === 1) return `coordinate ${index}`;
  const spans = spansOf(shapes);
  const k = spans.findIndex(([, to]) => index < to);
  return `coordinate ${index - spans[k][0]} of tensor ${k} (${describeShape(shapes[k])})`;
}
