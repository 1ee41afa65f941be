import { createCanvas, GlobalFonts, type SKRSContext2D } from "@napi-rs/canvas";
import { packagePath } from "../contract/package.js";

export type Context = SKRSContext2D;
export type Face = "regular" | "bold" | "mono";

/** Each face is a family of its own, because Skia does not pick between weights of a registered font. */
const FILES: Record<Face, string> = {
  regular: "DejaVuSansCondensed",
  bold: "DejaVuSansCondensed-Bold",
  mono: "DejaVuSansMono",
};
export const familyOf = (face: Face): string => `ratecheck-${face}`;
for (const [face, file] of Object.entries(FILES)) {
  GlobalFonts.registerFromPath(packagePath("dist", `${file}.ttf`), familyOf(face as Face));
}

export const font = (size: number, face: Face = "regular"): string => `${size}px ${familyOf(face)}`;

/** Ligatures would spoil text copied from the PDF. */
export function withoutLigatures(context: Context): Context {
  context.textRendering = "optimizeSpeed";
  return context;
}

/** Text is measured large, since Skia rounds the widths of small glyphs to whole pixels. */
const MEASURED_SIZE = 200;
const rulers = new Map<Face, { context: Context; widths: Map<string, number> }>();

export function textWidth(text: string, size: number, face: Face = "regular"): number {
  let ruler = rulers.get(face);
  if (!ruler) {
    ruler = { context: withoutLigatures(createCanvas(1, 1).getContext("2d")), widths: new Map() };
    ruler.context.font = font(MEASURED_SIZE, face);
    rulers.set(face, ruler);
  }
  let width = 0;
  for (const character of text) {
    if (!ruler.widths.has(character)) ruler.widths.set(character, ruler.context.measureText(character).width);
    width += ruler.widths.get(character) as number;
  }
  return (width * size) / MEASURED_SIZE;
}

/** The pieces into which a word is broken if it is too long for a line. */
export const piecesOf = (word: string): string[] => word.split(/(?<=[-/_\u00a0])/);

/** Lines no wider than `width`, broken between words, or inside one that is too long for a line. */
export function wrap(text: string, width: number, size: number, face: Face = "regular", indent = 0): string[] {
  const lines = [""];
  let used = indent;
  for (const word of text.split(/(?:[^\S\u00a0]|\p{Cc})+/u).filter(Boolean)) {
    const tooLong = (piece: string): boolean => textWidth(piece, size, face) > width;
    const pieces = tooLong(word) ? piecesOf(word).flatMap((part) => (tooLong(part) ? [...part] : part)) : [word];
    for (const [i, piece] of pieces.entries()) {
      const spaced = i === 0 && lines[lines.length - 1] !== "" ? ` ${piece}` : piece;
      used += textWidth(spaced, size, face);
      if (used > width + 0.01) {
        lines.push(piece);
        used = textWidth(piece, size, face);
      } else lines[lines.length - 1] += spaced;
    }
  }
  return lines;
}
