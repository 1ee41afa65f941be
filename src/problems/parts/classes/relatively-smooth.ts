import type { PartClass } from "../part-class.js";
import { differentiableConvex, kernel } from "./differentiable.js";

// A function f is L-smooth relative to a kernel h if Lh − f and Lh + f are convex (Bauschke, Bolte and Teboulle 2017).
// So f and h are both made from two convex functions, which have nothing to do with each other.

/** The name of the kernel that such a part brings with it. */
export const KERNEL = "h";

/** One of the two convex functions. It is `of.part`·f + `of.kernel`·Lh. */
export interface Component {
  suffix: string;
  class: PartClass;
  of: { part: number; kernel: number };
  /** The component's weight in f, and in Lh. */
  in: { part: number; kernel: number };
}

export const RELATIVELY_SMOOTH: ReadonlyMap<string, readonly Component[]> = new Map([
  [
    // f and Lh − f are convex.
    "relatively-smooth-convex",
    [
      { suffix: "", class: differentiableConvex, of: { part: 1, kernel: 0 }, in: { part: 1, kernel: 1 } },
      { suffix: "_minus", class: kernel, of: { part: -1, kernel: 1 }, in: { part: 0, kernel: 1 } },
    ],
  ],
  [
    // Lh + f and Lh − f are convex, and x* is only a stationary point.
    "relatively-smooth",
    [
      { suffix: "_plus", class: kernel, of: { part: 1, kernel: 1 }, in: { part: 0.5, kernel: 0.5 } },
      { suffix: "_minus", class: kernel, of: { part: -1, kernel: 1 }, in: { part: -0.5, kernel: 0.5 } },
    ],
  ],
]);
