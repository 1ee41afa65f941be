import { InputError } from "../../math/input-error.js";
import { sum } from "../../math/statistics.js";
import { CHANNELS, CLASS_COUNT, PIXELS, SIDE } from "../models.js";
import { createDataset, type DataFile, type Dataset, type Images } from "./dataset.js";

export const BATCH_FILE = /(?:^|\/)(data_batch_[1-5]|test_batch)\.bin$/;

/** A record is one byte for the label, and then the red, green and blue planes. */
const RECORD = 1 + PIXELS;
const AREA = SIDE * SIDE;

/** The official binary version: data_batch_1.bin to data_batch_5.bin, and test_batch.bin. */
export function readBatches(source: string, files: readonly DataFile[]): Dataset {
  const find = (name: string): DataFile => {
    const found = files.filter(({ path }) => BATCH_FILE.exec(path)?.[1] === name);
    if (found.length === 1) return found[0];
    throw new InputError(
      found.length === 0
        ? `${source} has no ${name}.bin. Unpack the whole archive again, or give the archive itself to --data.`
        : `${source} has both ${found[0].path} and ${found[1].path}. Give --data the folder of one copy.`,
    );
  };
  const train = [1, 2, 3, 4, 5].map((index) => find(`data_batch_${index}`));
  return createDataset("binary batches", decode(source, train), decode(source, [find("test_batch")]));
}

function decode(source: string, files: readonly DataFile[]): Images {
  const damaged = (path: string, fault: string): InputError =>
    new InputError(`${path} in ${source} is damaged: ${fault}. Download or unpack it again.`);
  for (const { path, bytes } of files) {
    if (bytes.length === 0 || bytes.length % RECORD !== 0) {
      throw damaged(path, `its ${bytes.length} bytes are not a whole number of ${RECORD}-byte records`);
    }
  }
  const labels = new Uint8Array(sum(files.map(({ bytes }) => bytes.length / RECORD)));
  const pixels = new Uint8Array(labels.length * PIXELS);
  let image = 0;
  for (const { path, bytes } of files) {
    for (let at = 0; at < bytes.length; at += RECORD, image++) {
      if (bytes[at] >= CLASS_COUNT) throw damaged(path, `record ${at / RECORD + 1} has the label ${bytes[at]}`);
      labels[image] = bytes[at];
      for (let c = 0; c < CHANNELS; c++) {
        for (let i = 0; i < AREA; i++) pixels[image * PIXELS + i * CHANNELS + c] = bytes[at + 1 + c * AREA + i];
      }
    }
  }
  return { pixels, labels };
}
