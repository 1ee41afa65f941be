import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import * as z from "zod";
import { readStored, type StoredFormat, writeStored } from "../contract/stored.js";
import { InputError, messageOf } from "../math/input-error.js";
import type { Weights } from "./models.js";
import { type Epoch, epochSchema, type RunResult, runResultSchema } from "./run.js";

/** A run between two epochs. Random streams and the schedule follow from the seed and the history. */
export interface Progress {
  history: Epoch[];
  weights: Weights;
  best: Weights;
  /** What the rule's `save` returned. */
  rule: unknown;
}

export type Checkpoint = { progress: Progress } | { result: RunResult };

const storedSchema = z.union([
  z.object({ result: runResultSchema }),
  // `state` is the rest of `Progress` in V8's serialisation, which keeps every bit of typed arrays and runs no code.
  z.object({ history: z.array(epochSchema), state: z.string(), sha256: z.string() }),
]);

const CHECKPOINT_FORMAT: StoredFormat<z.infer<typeof storedSchema>> = {
  kind: "cifar-checkpoint",
  version: 1,
  schema: storedSchema,
};

const digest = (bytes: Uint8Array): string => createHash("sha256").update(bytes).digest("hex");

export function writeCheckpoint(path: string, checkpoint: Checkpoint): Promise<void> {
  if ("result" in checkpoint) return writeStored(path, CHECKPOINT_FORMAT, checkpoint);
  const { history, ...rest } = checkpoint.progress;
  const bytes = serialize(rest);
  return writeStored(path, CHECKPOINT_FORMAT, { history, state: bytes.toString("base64"), sha256: digest(bytes) });
}

export async function readCheckpoint(path: string): Promise<Checkpoint | undefined> {
  if (!existsSync(path)) return undefined;
  try {
    const stored = await readStored(path, CHECKPOINT_FORMAT);
    if ("result" in stored) return stored;
    const bytes = Buffer.from(stored.state, "base64");
    if (digest(bytes) !== stored.sha256) throw new Error(`${path} is damaged: its weights fail their checksum.`);
    return { progress: { history: stored.history, ...deserialize(bytes) } };
  } catch (error) {
    throw new InputError(`${messageOf(error)} Delete the file to start that run again.`);
  }
}
