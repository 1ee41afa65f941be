import { PDFDocument } from "@napi-rs/canvas";
import type { Artwork } from "../artwork.js";
import { MUTED } from "../colors.js";
import type { Block, Heading } from "../document.js";
import { type Context, textWidth, withoutLigatures } from "../style.js";
import { stripsOf } from "./blocks.js";
import { TEXT_WIDTH, write } from "./boxes.js";
import { paginate } from "./flow.js";

/** The page is A4, in points. */
const PAGE = { width: 595, height: 842 };
const TOP = 48;
const ROOM = PAGE.height - TOP - 54;

export function toPdf(title: string, blocks: readonly Block[], artwork: Artwork): Buffer {
  const pages = paginate(stripsOf(blocks, artwork), ROOM);
  const pageOf = (heading: Heading): number =>
    pages.findIndex((page) => page.some(({ box }) => box.heading === heading)) + 1;
  const pdf = new PDFDocument({ title, creator: "ratecheck" });
  for (const [index, page] of pages.entries()) {
    const context = withoutLigatures(pdf.beginPage(PAGE.width, PAGE.height) as Context);
    for (const { box, x, y } of page) {
      context.save();
      context.translate((PAGE.width - TEXT_WIDTH) / 2 + x, TOP + y);
      if (box.heading) context.annotateNamedDestination(0, -10, `section-${box.heading.number}`);
      box.draw(context, pageOf);
      context.restore();
    }
    const folio = `${index + 1} of ${pages.length}`;
    write(context, folio, (PAGE.width - textWidth(folio, 7.5)) / 2, PAGE.height - 38, {
      size: 7.5,
      face: "regular",
      color: MUTED,
    });
    pdf.endPage();
  }
  return pdf.close();
}
