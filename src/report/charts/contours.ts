import type { Field } from "../../contract/plot.js";

type Point = [x: number, y: number];

/** Where a field crosses one level, as short segments, by marching squares. */
export function contour({ x, y, values }: Field, level: number): [Point, Point][] {
  const segments: [Point, Point][] = [];
  const [rows, columns] = [values.length, values[0]?.length ?? 0];
  const crossing = (i: number, j: number, k: number, l: number): Point[] => {
    const [from, to] = [values[i][j], values[k][l]];
    if (from < level === to < level || !Number.isFinite(from - to)) return [];
    const share = (level - from) / (to - from);
    const [across, up] = [(j + share * (l - j)) / (columns - 1), (i + share * (k - i)) / (rows - 1)];
    return [[x[0] + across * (x[1] - x[0]), y[0] + up * (y[1] - y[0])]];
  };
  for (let i = 0; i + 1 < rows; i++) {
    for (let j = 0; j + 1 < columns; j++) {
      const [a, b, c, d] = [values[i][j], values[i][j + 1], values[i + 1][j + 1], values[i + 1][j]];
      if (Math.min(a, b, c, d) >= level || Math.max(a, b, c, d) < level) continue;
      const points = [
        ...crossing(i, j, i, j + 1),
        ...crossing(i, j + 1, i + 1, j + 1),
        ...crossing(i + 1, j + 1, i + 1, j),
        ...crossing(i + 1, j, i, j),
      ];
      // At a saddle, the cell's centre decides which corners are joined.
      if (points.length === 4 && (a + b + c + d) / 4 < level !== a < level) points.unshift(points.pop() as Point);
      for (let k = 0; k + 1 < points.length; k += 2) segments.push([points[k], points[k + 1]]);
    }
  }
  return segments;
}
