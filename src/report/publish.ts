import { lstat, mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError, messageOf } from "../math/input-error.js";
import { prepareArtwork } from "./artwork.js";
import { compose, type Reportable } from "./compose.js";
import { figuresOf } from "./document.js";
import { figureFilesIn, toHtml } from "./html.js";
import { toPdf } from "./pdf/pages.js";

const PAGE = "report.html";

/** Nothing is replaced until everything is on the disk. The earlier report's other figures go, and no other file. */
async function replaceFiles(folder: string, files: Map<string, string | Buffer>): Promise<void> {
  await mkdir(folder, { recursive: true });
  const earlier = figureFilesIn(await readFile(join(folder, PAGE), "utf8").catch(() => ""));
  const staging = await mkdtemp(join(folder, ".partial-"));
  try {
    for (const [name, content] of files) {
      if ((await lstat(join(folder, name)).catch(() => undefined))?.isDirectory())
        throw new Error(`${name} is a folder`);
      await writeFile(join(staging, name), content);
    }
    // The PDF is first, since a viewer may have it locked.
    for (const name of files.keys()) await rename(join(staging, name), join(folder, name));
    for (const name of earlier) if (!files.has(name)) await rm(join(folder, name), { force: true });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

export async function publish(sources: readonly Reportable[], folder: string): Promise<string[]> {
  const { title, blocks } = compose(sources);
  const artwork = await prepareArtwork(blocks);
  const files = new Map<string, string | Buffer>([
    ["report.pdf", toPdf(title, blocks, artwork)],
    [PAGE, toHtml(title, blocks, artwork)],
    ...figuresOf(blocks).map((figure): [string, Buffer] => [`${figure.name}.png`, artwork.png(figure)]),
  ]);
  await replaceFiles(folder, files).catch((error) => {
    throw new InputError(`Cannot write the report to ${folder}: ${messageOf(error)}.`);
  });
  return [...files.keys()].map((name) => join(folder, name));
}
