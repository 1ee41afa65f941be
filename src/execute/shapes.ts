import type { Shapes, Subject } from "../contract/subject.js";
import { sizeOf } from "../equations/shapes.js";

export function sizesOf(shapes: Shapes): number[] {
  return shapes.map(sizeOf);
}

export function lengthOf(shapes: Shapes): number {
  return sizesOf(shapes).reduce((length, size) => length + size, 0);
}

/** Where each tensor begins and ends in the flat vector. */
export function spansOf(shapes: Shapes): [from: number, to: number][] {
  let end = 0;
  return sizesOf(shapes).map((size) => {
    end += size;
    return [end - size, end];
  });
}

/** The same entries in a tensor of another rank: leading axes are merged, or axes of length 1 are added at one end. */
export function fitRank(shape: readonly number[], rank: number, padding: "last" | "first" = "last"): number[] {
  const extra = shape.length - rank;
  if (extra >= 0) return [sizeOf(shape.slice(0, extra + 1)), ...shape.slice(extra + 1)];
  const ones = new Array<number>(-extra).fill(1);
  return padding === "last" ? [...shape, ...ones] : [...ones, ...shape];
}

/** A problem's vector as tensors of the first rank that the subject accepts. */
export function vectorShapes({ ranks }: Subject, length: number): number[][] {
  const rank = ranks?.[0] ?? 1;
  return rank === 0 ? Array.from({ length }, () => []) : [fitRank([length], rank)];
}

/** A subject's `shapes`, which is one list of shapes or several. */
export function shapeLists(shapes: Subject["shapes"] = []): number[][][] {
  const isNested = shapes.some((entry) => entry.some(Array.isArray));
  return (isNested || shapes.length === 0 ? shapes : [shapes]) as number[][][];
}
