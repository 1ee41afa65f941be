import { extname } from "node:path";
import { PDFDocument } from "@napi-rs/canvas";
import type { Plot } from "../contract/plot.js";
import { writeAtomically } from "../contract/write.js";
import { drawPanels, toPng } from "./charts/panels.js";
import { refuseForeignPdf } from "./own-files.js";
import { type Context, withoutLigatures } from "./style.js";

/** Writes plots as one figure: a vector PDF if the path ends in .pdf, and otherwise a PNG. */
export async function writePlots(plots: readonly Plot[], path: string): Promise<void> {
  const picture = drawPanels(plots);
  if (extname(path).toLowerCase() !== ".pdf") return writeAtomically(path, await toPng(picture));
  refuseForeignPdf(path);
  const pdf = new PDFDocument({ creator: "ratecheck" });
  const context = withoutLigatures(pdf.beginPage(picture.width + 4, picture.height + 4) as Context);
  context.translate(2, 2);
  picture.draw(context);
  pdf.endPage();
  return writeAtomically(path, pdf.close());
}
