import { availableCores } from "../contract/cores.js";
import type { Picture } from "./charts/chart.js";
import { drawPanels, toPng } from "./charts/panels.js";
import { type Block, type Figure, figuresOf, flatten } from "./document.js";
import type { Typeset } from "./tex/typeset.js";

/** A report's figures and formulas, each laid out once for both the PDF and the HTML page. */
export interface Artwork {
  picture(figure: Figure): Picture;
  png(figure: Figure): Buffer;
  formula(tex: string): Typeset | undefined;
}

export async function prepareArtwork(blocks: readonly Block[]): Promise<Artwork> {
  const drawn = new Map<Figure, { picture: Picture; png: Buffer }>();
  const waiting = figuresOf(blocks).values();
  // PNGs are compressed on other threads, so the next figure is laid out meanwhile.
  const work = async (): Promise<void> => {
    for (const figure of waiting) {
      const picture = drawPanels(figure.plots);
      drawn.set(figure, { picture, png: await toPng(picture) });
    }
  };
  const setFormulas = async (): Promise<Map<string, Typeset | undefined>> => {
    const sources = new Set(flatten(blocks).flatMap((block) => (block.kind === "formula" ? [block.tex] : [])));
    const typeset = sources.size > 0 ? (await import("./tex/typeset.js")).typeset : undefined;
    return new Map([...sources].map((tex) => [tex, typeset?.(tex)]));
  };
  const [formulas] = await Promise.all([
    setFormulas(),
    ...Array.from({ length: Math.min(4, availableCores() + 1) }, work),
  ]);
  const find = (figure: Figure) => drawn.get(figure) as { picture: Picture; png: Buffer };
  return {
    picture: (figure) => find(figure).picture,
    png: (figure) => find(figure).png,
    formula: (tex) => formulas.get(tex),
  };
}
