import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";
import { PbfReader } from "pbf";
import { InputError } from "../../math/input-error.js";
import { PHASE_WORDS, words } from "./names.js";
import type { Sheet } from "./sheet.js";

// The field numbers are those of TensorFlow's event.proto, summary.proto and tensor.proto.

type Scalar = { tag?: string; value?: number; type?: number };
const [FLOAT, DOUBLE] = [1, 2];
/** A record is its length in 8 bytes, a checksum in 4, the event, and another checksum. */
const [BEFORE, AFTER] = [12, 4];
const MAX_EVENT = 2 ** 30;

function readTensor(field: number, scalar: Scalar, pbf: PbfReader): void {
  if (field === 1) scalar.type = pbf.readVarint();
  else if (field >= 4 && field <= 6) {
    const bytes = Buffer.from(pbf.readBytes().subarray(0, 9));
    if (scalar.type === FLOAT && bytes.length === 4) scalar.value = bytes.readFloatLE();
    if (scalar.type === DOUBLE && bytes.length === 8) scalar.value = bytes.readDoubleLE();
  }
}

/** PyTorch writes a scalar as a float, and TensorFlow 2 as a tensor. */
function readValue(field: number, scalar: Scalar, pbf: PbfReader): void {
  if (field === 1) scalar.tag = pbf.readString();
  else if (field === 2) scalar.value = pbf.readFloat();
  else if (field === 8) pbf.readMessage(readTensor, scalar);
}

function readEvent(field: number, event: { step: number; scalars: Scalar[] }, pbf: PbfReader): void {
  if (field === 2) event.step = pbf.readVarint(true);
  else if (field === 5)
    pbf.readMessage((inner) => inner === 1 && event.scalars.push(pbf.readMessage(readValue, {})), null);
}

/** Reads an event file, in which each tag is a kind of line. The last record may be half written. */
export async function readEvents(pieces: AsyncIterable<Buffer>, sheet: Sheet, prefix = ""): Promise<void> {
  sheet.layout = "events";
  let [held, size, wanted] = [[] as Buffer[], 0, BEFORE];
  for await (const piece of pieces) {
    held.push(piece);
    size += piece.length;
    if (size < wanted) continue;
    const bytes = Buffer.concat(held);
    let at = 0;
    for (; ; at += wanted) {
      wanted = BEFORE + (at + BEFORE <= size ? Number(bytes.readBigUInt64LE(at)) + AFTER : 0);
      if (at + wanted > size && wanted < MAX_EVENT) break;
      const event = { step: 0, scalars: [] as Scalar[] };
      try {
        if (wanted >= MAX_EVENT) throw new RangeError();
        new PbfReader(bytes.subarray(at + BEFORE, at + wanted - AFTER)).readFields(readEvent, event);
      } catch {
        throw new InputError(`${sheet.file} has a damaged TensorBoard event.`);
      }
      for (const { tag, value } of event.scalars) {
        if (value === undefined) continue;
        sheet.next({ tag, step: event.step, value });
        sheet.add(sheet.find(prefix + tag, 0, prefix + tag), value);
        sheet.add(sheet.find("step", 0, prefix + tag), event.step);
      }
    }
    [held, size] = [[bytes.subarray(at)], size - at];
  }
  sheet.skip("cut short", Number(size > 0));
}

/** Reads every event file under a folder, oldest first. A subfolder is a run, unless it is a phase, as Keras's "train" is. */
export async function readEventFolder(folder: string, sheet: Sheet): Promise<void> {
  const files = (await readdir(folder, { recursive: true })).filter((file) => basename(file).includes(".tfevents."));
  if (files.length === 0) throw new InputError(`${folder} is a folder with no TensorBoard event files in it.`);
  for (const file of files.sort()) {
    const path = dirname(file) === "." ? [] : dirname(file).split(sep);
    const phase = new RegExp(`^(.*loss\\w* )?(${PHASE_WORDS})( loss)?$`).test(words(path.at(-1) ?? ""))
      ? `${path.pop()}/`
      : "";
    await readEvents(
      createReadStream(join(folder, file)),
      sheet,
      (path.length > 0 ? `${path.join("/")} - ` : "") + phase,
    );
  }
}
