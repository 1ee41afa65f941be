import { createCanvas, type Image, loadImage } from "@napi-rs/canvas";
import { InputError } from "../../math/input-error.js";
import { CHANNELS, CLASS_COUNT, PIXELS, SIDE } from "../models.js";
import { CLASSES, createDataset, type DataFile, type Dataset, type Images } from "./dataset.js";

export const PICTURE_FILE = /^(.*\/)?(train|test)\/([^/]+)\/(?:.*\/)?[^/]+\.(jpe?g|png|bmp|webp|gif|tiff?)$/i;

/** Pictures are drawn on one sheet and read back together. */
const SHEET = 250;

interface Picture extends DataFile {
  root: string;
  split: string;
  className: string;
  format: string;
}

/** Pictures under train/<class>/ and test/<class>/. Classes are numbered in the order of their names. */
export async function readPictures(source: string, files: readonly DataFile[]): Promise<Dataset> {
  const pictures = files.map((file): Picture => {
    const [, root = "", split, className, extension] = PICTURE_FILE.exec(file.path) as string[];
    const format = extension.toUpperCase().replace("JPG", "JPEG");
    return { ...file, root, split: split.toLowerCase(), className: className.toLowerCase(), format };
  });
  const other = pictures.find(({ root }) => root !== pictures[0].root);
  if (other) {
    throw new InputError(
      `${source} has both ${pictures[0].path} and ${other.path}. Give --data the folder of one copy.`,
    );
  }
  const classes = [...new Set(pictures.map(({ className }) => className))].sort();
  const [train, test] = ["train", "test"].map((split) => {
    const own = pictures.filter((picture) => picture.split === split);
    requireClasses(source, split, classes, new Set(own.map(({ className }) => className)));
    return own;
  });
  const kind = `${[...new Set(pictures.map(({ format }) => format))].sort().join(" and ")} images`;
  return createDataset(kind, await decode(source, train, classes), await decode(source, test, classes));
}

function requireClasses(source: string, split: string, classes: string[], present: Set<string>): void {
  const official = classes.every((name) => CLASSES.includes(name));
  const expected = official ? CLASSES : classes;
  if (expected.length !== CLASS_COUNT) {
    const names = classes.slice(0, 2 * CLASS_COUNT).join(", ");
    throw new InputError(
      `${source} has ${classes.length} classes (${names}), and the models have ${CLASS_COUNT}. ` +
        `Give train/ and test/ the same ${CLASS_COUNT} folders.`,
    );
  }
  const missing = expected.filter((name) => !present.has(name)).map((name) => `${split}/${name}/`);
  if (missing.length > 0) {
    throw new InputError(`${source} has no images in ${missing.join(", ")}. Add at least one to each class.`);
  }
}

async function decode(source: string, pictures: Picture[], classes: string[]): Promise<Images> {
  const refuse = ({ path }: Picture, fault: string): never => {
    throw new InputError(`${path} in ${source} ${fault}. Replace or remove it.`);
  };
  const open = async (picture: Picture): Promise<Image> => {
    const image = await loadImage(picture.bytes).catch(() => refuse(picture, "is damaged, or not a JPEG or PNG image"));
    const { width, height } = image;
    return width === SIDE && height === SIDE ? image : refuse(picture, `is ${width}×${height}, not ${SIDE}×${SIDE}`);
  };
  const pixels = new Uint8Array(pictures.length * PIXELS);
  const sheet = createCanvas(SIDE, SIDE * SHEET).getContext("2d");
  for (let first = 0; first < pictures.length; first += SHEET) {
    const images = await Promise.all(pictures.slice(first, first + SHEET).map(open));
    sheet.clearRect(0, 0, SIDE, SIDE * SHEET);
    for (const [i, image] of images.entries()) sheet.drawImage(image, 0, SIDE * i);
    const { data } = sheet.getImageData(0, 0, SIDE, SIDE * images.length);
    for (let from = 0, to = first * PIXELS; from < data.length; from += 4, to += CHANNELS) {
      // The decoder gives up on a file that is cut short without a word, and leaves the rest undrawn.
      if (data[from + 3] !== 255) refuse(pictures[Math.floor(to / PIXELS)], "is damaged, or partly transparent");
      for (let c = 0; c < CHANNELS; c++) pixels[to + c] = data[from + c];
    }
  }
  return { pixels, labels: Uint8Array.from(pictures, ({ className }) => classes.indexOf(className)) };
}
