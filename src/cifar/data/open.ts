import { InputError } from "../../math/input-error.js";
import { BATCH_FILE, readBatches } from "./binary.js";
import type { Dataset } from "./dataset.js";
import { readFiles } from "./files.js";
import { PICTURE_FILE, readPictures } from "./pictures.js";

/** Reads the official binary archive or its folder, or a folder or archive of train/<class>/ and test/<class>/ images. */
export async function openDataset(source: string): Promise<Dataset> {
  const files = await readFiles(source, (path) => BATCH_FILE.test(path) || PICTURE_FILE.test(path));
  if (files.some(({ path }) => BATCH_FILE.test(path))) return readBatches(source, files);
  if (files.length > 0) return readPictures(source, files);
  throw new InputError(
    `${source} holds neither data_batch_1.bin and the rest of CIFAR-10's binary version (its Python and Matlab ` +
      "versions cannot be read), nor images under train/<class>/ and test/<class>/. " +
      "Leave out --data to download the binary version.",
  );
}
