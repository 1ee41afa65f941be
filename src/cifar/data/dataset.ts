import { createHash } from "node:crypto";
import { InputError } from "../../math/input-error.js";

export interface Images {
  /** The pixels have the shape [count, 32, 32, 3]. */
  pixels: Uint8Array;
  labels: Uint8Array;
}

/** What results say about the data that they were measured on. */
export interface DataLabel {
  /** How the images were stored, such as "binary batches" or "JPEG images". */
  kind: string;
  /** A hash of the pixels and labels, however they were packed. */
  fingerprint: string;
  train: number;
  test: number;
}

export interface Dataset {
  label: DataLabel;
  train: Images;
  test: Images;
}

/** A file from a folder or an archive. */
export interface DataFile {
  /** The path is relative, and has forward slashes. */
  path: string;
  bytes: Buffer;
}

export const CLASSES = ["airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck"];

/** Eight times CIFAR-10, which is 1.5 GB of pixels. */
export const MAX_IMAGES = 500_000;

export function createDataset(kind: string, train: Images, test: Images): Dataset {
  if (train.labels.length < 2 || test.labels.length < 1) {
    throw new InputError("The data must have at least two training images and one test image.");
  }
  const hash = createHash("sha256");
  for (const { pixels, labels } of [train, test]) hash.update(labels).update(pixels);
  const fingerprint = hash.digest("hex").slice(0, 16);
  return { label: { kind, fingerprint, train: train.labels.length, test: test.labels.length }, train, test };
}
