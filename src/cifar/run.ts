import * as z from "zod";
import { BACKEND_NAMES } from "./backends/backend.js";
import { MODEL_NAMES } from "./models.js";

const count = z.int().nonnegative();

/** One training run, as data. With the images and the optimizer's code, it decides the result. */
const runSpecSchema = z.object({
  model: z.enum(MODEL_NAMES),
  optimizer: z.string(),
  /** The built-in that a user's subject is `like`; for a built-in, its own name. */
  algorithm: z.string().optional(),
  learningRate: z.number(),
  hyper: z.record(z.string(), z.union([z.number(), z.boolean(), z.string()])),
  /** Whether the rate is reduced on a plateau. */
  plateau: z.boolean(),
  /** Whether an epoch ends with a step on the images that do not fill a batch, as it does in Keras. */
  shortBatch: z.literal(true).optional(),
  seed: z.number(),
  /** The most epochs that the run may take. */
  epochs: count,
  /** Use no more than this many training images, and as many test images. */
  images: count.optional(),
});
export type RunSpec = z.infer<typeof runSpecSchema>;

/** `loss` and `accuracy` are means over the epoch's batches, taken while the weights moved. */
export const epochSchema = z.object({
  learningRate: z.number(),
  loss: z.number(),
  accuracy: z.number(),
  validationLoss: z.number(),
  validationAccuracy: z.number(),
  seconds: z.number(),
  cpuSeconds: z.number(),
});
export type Epoch = z.infer<typeof epochSchema>;

export const runResultSchema = runSpecSchema.extend({
  /** Parameters are counted as Keras counts them, with batch norm's running statistics. */
  parameters: count,
  trainable: count,
  device: z.object({ backend: z.enum(BACKEND_NAMES), name: z.string(), gpu: z.boolean() }),
  counts: z.object({ train: count, validation: count, test: count }),
  ending: z.enum(["completed", "stopped-early", "diverged"]),
  /** Whole epochs only: a run diverges in the one after the last. */
  history: z.array(epochSchema),
  /** The epoch, from 1, with the lowest validation loss, whose weights were tested. All three are null after divergence. */
  bestEpoch: count.nullable(),
  testLoss: z.number().nullable(),
  testAccuracy: z.number().nullable(),
  seconds: z.number(),
});
export type RunResult = z.infer<typeof runResultSchema>;

export function describeRun({ model, optimizer, learningRate, plateau }: RunSpec): string {
  return `Model ${model.toUpperCase()}, ${optimizer} at ${learningRate}${plateau ? "" : ", constant rate"}`;
}
