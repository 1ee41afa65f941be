import { PDFDocument } from "@napi-rs/canvas";
import type { Artwork } from "../artwork.js";
import { MUTED } from "../colors.js";
import type { Block, Heading } from "../document.js";
import { type Context, textWidth, withoutLigatures } from "../style.js";
import { boxesOf } from "./blocks.js";
import { type Box, TEXT_WIDTH, write } from "./boxes.js";

/** A4, in points. */
const PAGE = { width: 595, height: 842 };
const TOP = 48;
const ROOM = PAGE.height - TOP - 54;

type Page = { box: Box; y: number }[];

function paginate(boxes: Box[]): Page[] {
  const pages: Page[] = [[]];
  let y = 0;
  const place = (box: Box): void => {
    if (y > 0) y += box.gap ?? 0;
    pages[pages.length - 1].push({ box, y });
    y += box.height;
  };
  for (const [i, box] of boxes.entries()) {
    let needed = (box.gap ?? 0) + box.height;
    for (let j = i; !boxes[i - 1]?.keepWithNext && boxes[j].keepWithNext && j + 1 < boxes.length; j++) {
      needed += (boxes[j + 1].gap ?? 0) + boxes[j + 1].height;
    }
    if (y > 0 && y + needed > ROOM) {
      pages.push([]);
      y = 0;
      if (box.header) place(box.header);
    }
    place(box);
  }
  return pages;
}

export function toPdf(title: string, blocks: readonly Block[], artwork: Artwork): Buffer {
  const boxes = blocks.flatMap((block, i) => {
    const own = boxesOf(block, artwork);
    // The text that opens a section stays with the figure that it explains.
    const following =
      block.kind === "text" &&
      !block.style?.match(/title|answer/) &&
      blocks.slice(i, i + 8).find(({ kind }) => kind !== "text");
    const leads = following && (following.kind === "figure" || following.kind === "beside");
    const introduces = block.kind === "text" && block.style === "note" && blocks[i + 1]?.kind === "text";
    const prefaces = block.kind === "text" && blocks[i - 1]?.kind === "heading" && blocks[i + 1]?.kind === "heading";
    return leads || introduces || prefaces ? own.map((box) => ({ ...box, keepWithNext: true })) : own;
  });
  const pages = paginate(boxes);
  const pageOf = (heading: Heading): number =>
    pages.findIndex((page) => page.some(({ box }) => box.heading === heading)) + 1;
  const pdf = new PDFDocument({ title, creator: "ratecheck" });
  for (const [index, page] of pages.entries()) {
    const context = withoutLigatures(pdf.beginPage(PAGE.width, PAGE.height) as Context);
    for (const { box, y } of page) {
      context.save();
      context.translate((PAGE.width - TEXT_WIDTH) / 2, TOP + y);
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
