import { Path2D } from "@napi-rs/canvas";
import type { LiteElement } from "mathjax-full/js/adaptors/lite/Element.js";
import { liteAdaptor } from "mathjax-full/js/adaptors/liteAdaptor.js";
import { RegisterHTMLHandler } from "mathjax-full/js/handlers/html.js";
import { TeX } from "mathjax-full/js/input/tex.js";
import "mathjax-full/js/input/tex/ams/AmsConfiguration.js";
import { mathjax } from "mathjax-full/js/mathjax.js";
import { SVG } from "mathjax-full/js/output/svg.js";
import type { Picture } from "../charts/chart.js";
import { INK } from "../colors.js";
import type { Context } from "../style.js";

const adaptor = liteAdaptor();
RegisterHTMLHandler(adaptor);
const formatError = (_: unknown, error: Error): never => {
  throw error;
};
const typesetter = mathjax.document("", {
  InputJax: new TeX({ packages: ["base", "ams"], formatError }),
  OutputJax: new SVG({ fontCache: "none" }),
});

/** A formula as outlines, in ems. */
export interface Typeset extends Picture {
  svg: string;
}

const numbersIn = (text: string): number[] => (text.match(/-?[\d.]+(e-?\d+)?/g) ?? []).map(Number);
/** MathJax has this many units to the em. */
const EM = 1000;

/** Draws the few kinds of SVG element that MathJax writes. A nested svg clips a stretched bracket's middle piece. */
function paint(context: Context, node: LiteElement): void {
  const { transform = "", d, viewBox, ...rest } = node.attributes as Record<string, string>;
  const [x, y, width, height] = [rest.x, rest.y, rest.width, rest.height].map((value) => Number(value ?? 0));
  context.save();
  for (const [, name, values] of transform.matchAll(/(\w+)\(([^)]*)\)/g)) {
    const [a, b] = numbersIn(values);
    if (name === "translate") context.translate(a, b ?? 0);
    if (name === "scale") context.scale(a, b ?? a);
  }
  if (node.kind === "path" && d) context.fill(new Path2D(d));
  if (node.kind === "rect") context.fillRect(x, y, width, height);
  if (node.kind === "svg") {
    const [left, top] = numbersIn(viewBox);
    context.beginPath();
    context.rect(x, y, width, height);
    context.clip();
    context.translate(x - left, y - top);
  }
  for (const child of node.children) if ("children" in child) paint(context, child);
  context.restore();
}

/** Sets a formula, or gives undefined if MathJax cannot, as when the formula is too long. */
export function typeset(tex: string): Typeset | undefined {
  let svg: LiteElement;
  try {
    svg = typesetter.convert(tex, { display: true }).children[0];
  } catch {
    return undefined;
  }
  const [left, top, width, height] = numbersIn(svg.attributes.viewBox);
  const draw = (context: Context): void => {
    context.save();
    context.fillStyle = INK;
    context.scale(1 / EM, 1 / EM);
    context.translate(-left, -top);
    paint(context, svg.children[0] as LiteElement);
    context.restore();
  };
  return { width: width / EM, height: height / EM, draw, svg: adaptor.outerHTML(svg) };
}
