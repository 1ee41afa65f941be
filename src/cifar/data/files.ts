import { createReadStream, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Parser } from "tar";
import { statIfAny } from "../../contract/stat.js";
import { InputError, messageOf } from "../../math/input-error.js";
import { type DataFile, MAX_IMAGES } from "./dataset.js";

const MAX_BYTES = 2 ** 31;
/** A data set is three or four folders deep. This also ends a loop of links. */
const MAX_DEPTH = 8;

/** Hidden files are passed over, such as .DS_Store, the ._ files of macOS archives and .ipynb_checkpoints. */
const HIDDEN = /(?:^|\/)(?:\.(?!\.?(?:\/|$))|__MACOSX)/;

type Admit = (path: string, size: number) => boolean;

/**
 * The wanted files of a folder or a tar archive, in the order of their paths. An archive is read into memory and never
 * unpacked, so that its entries can write nowhere.
 */
export async function readFiles(source: string, wanted: (path: string) => boolean): Promise<DataFile[]> {
  let [count, bytes] = [0, 0];
  const admit: Admit = (path, size) => {
    if (HIDDEN.test(path) || !wanted(path)) return false;
    bytes += size;
    if (++count > MAX_IMAGES || bytes > MAX_BYTES) {
      throw new InputError(`${source} holds more than the limit of ${MAX_IMAGES} images or 2 GB. Use a part of it.`);
    }
    return true;
  };
  const found = statIfAny(source);
  if (!found) throw new InputError(`There is no file or folder ${source}.`);
  const files = found.isDirectory() ? readFolder(source, wanted, admit) : await readArchive(source, admit);
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

function readFolder(source: string, wanted: (path: string) => boolean, admit: Admit): DataFile[] {
  const files: DataFile[] = [];
  const visit = (folder: string, depth: number): void => {
    if (depth > MAX_DEPTH) throw new Error(`${folder} is more than ${MAX_DEPTH} folders deep`);
    for (const name of readdirSync(join(source, folder))) {
      const path = folder + name;
      if (HIDDEN.test(path)) continue;
      if (!wanted(path) && !existsSync(join(source, path))) continue; // A broken link.
      const entry = statSync(join(source, path));
      if (entry.isDirectory()) visit(`${path}/`, depth + 1);
      else if (entry.isFile() && admit(path, entry.size)) files.push({ path, bytes: readFileSync(join(source, path)) });
    }
  };
  try {
    visit("", 0);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`Cannot read the folder ${source}: ${messageOf(error)}.`);
  }
  return files;
}

function readArchive(source: string, admit: Admit): Promise<DataFile[]> {
  // As in tar itself, a later entry replaces an earlier one of the same name.
  const files = new Map<string, Buffer>();
  const stream = createReadStream(source);
  return new Promise((done, reject) => {
    const fail = (error: unknown): void => {
      stream.destroy();
      const message = `${source} is cut short, damaged or not a tar archive (${messageOf(error)}). Download it again, or unpack it and give --data the folder.`;
      reject(error instanceof InputError ? error : new InputError(message));
    };
    const parser = new Parser({
      strict: true,
      onReadEntry(entry) {
        try {
          const linked = entry.type === "Link" ? files.get(entry.linkpath as string) : undefined;
          if (!admit(entry.path, linked?.length ?? entry.size) || entry.type === "Directory")
            return void entry.resume();
          if (!linked && /Link$/.test(entry.type)) {
            throw new InputError(`${entry.path} in ${source} is a link. Pack the file itself, as tar -h does.`);
          }
          const chunks = linked ? [linked] : [];
          entry.on("end", () => files.set(entry.path, Buffer.concat(chunks)));
          entry.on("data", (chunk) => chunks.push(chunk));
        } catch (error) {
          fail(error);
        }
      },
    });
    // A file that was cut between two entries lacks only the blocks that close an archive.
    let closed = false;
    parser.on("eof", () => {
      closed = true;
    });
    parser.on("error", fail).on("end", () => {
      if (closed) done(Array.from(files, ([path, bytes]) => ({ path, bytes })));
      else fail("it ends too soon");
    });
    stream.on("error", fail).pipe(parser as unknown as NodeJS.WritableStream);
  });
}
