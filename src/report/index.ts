import { rm } from "node:fs/promises";
import { join } from "node:path";
import { writeTogether } from "../contract/write.js";
import { prepareArtwork } from "./artwork.js";
import { compose, type Reportable } from "./compose.js";
import { figuresOf } from "./document.js";
import { toHtml } from "./html.js";
import { earlierFigures, PAGE, PDF, refuseForeignFigures, refuseForeignReport, withDigests } from "./own-files.js";
import { toPdf } from "./pdf/pages.js";

export type { Reportable };

/**
 * Writes report.pdf, report.html and a PNG for each figure into the folder, and returns their paths in that order.
 * The new report replaces an earlier one with all of its figures, and touches no other file.
 */
export async function writeReport(results: Reportable | readonly Reportable[], folder: string): Promise<string[]> {
  refuseForeignReport(folder);
  const { title, blocks } = compose([results].flat());
  const artwork = await prepareArtwork(blocks);
  const figures = new Map(figuresOf(blocks).map((figure) => [join(folder, `${figure.name}.png`), artwork.png(figure)]));
  const earlier = earlierFigures(folder);
  refuseForeignFigures(figures, earlier);
  const pdf = toPdf(title, blocks, artwork);
  const files = new Map<string, string | Buffer>([
    // The PDF is first, since a viewer may have it locked.
    [join(folder, PDF), pdf],
    [join(folder, PAGE), withDigests(toHtml(title, blocks, artwork), pdf)],
    ...figures,
  ]);
  await writeTogether(files);
  for (const path of earlier) if (!figures.has(path)) await rm(path, { force: true });
  return [...files.keys()];
}
