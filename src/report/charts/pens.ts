import type { PointStyle } from "chart.js";
import type { Series } from "../../contract/plot.js";
import { BAND, INK, MUTED, PALETTE } from "../colors.js";

/** How a series is drawn. No two in a plot differ by colour alone. */
export interface Pen {
  color: string;
  /** The line's width, which is 0 for points that are not joined. */
  width: number;
  dash: number[];
  marker: PointStyle;
  /** The markers' radius, which is 0 if there are none. */
  radius: number;
  /** Every point is marked, and not just a few along the line. */
  markAll: boolean;
  hollow?: boolean;
}

const MARKERS: PointStyle[] = ["circle", "triangle", "rect", "rectRot", "crossRot", "cross"];
const DASHES = [
  [4, 2.2],
  [1.2, 1.6],
  [6, 1.8, 1.2, 1.8],
  [9, 2.5],
  [2.4, 2.4],
  [5, 1.5, 1, 1.5, 1, 1.5],
];
/** With more points than this, markers on each would merge. */
const FEW = 24;

const nth = <T>(list: readonly T[], i: number): T => list[i % list.length];

/** Series that share a label share a pen, and one entry in the legend. */
export function choosePens(all: readonly Series[]): Pen[] {
  const labelsOf = (...roles: Series["role"][]): string[] => [
    ...new Set(all.filter(({ role }) => roles.includes(role)).map(({ label }) => label)),
  ];
  const curves = labelsOf("measured", "path");
  const data = [...curves, ...labelsOf("points")];
  const bounds = labelsOf("bound");
  const dashed = [...labelsOf("fit"), ...bounds.slice(bounds.length === 1 ? 1 : 0), ...labelsOf("reference")];
  const sparse = all.every(({ role, x }) => role !== "measured" || x.length <= FEW);
  return all.map(({ role, label, x }) => {
    const kin = labelsOf(role);
    const i = kin.indexOf(label);
    // One bound or fit for each measured curve takes that curve's colour.
    const paired = curves.length > 1 && kin.length === curves.length ? nth(PALETTE, i) : undefined;
    const own = data.indexOf(label);
    const line = {
      dash: nth(DASHES, Math.max(0, dashed.indexOf(label))),
      marker: nth(MARKERS, i),
      radius: x.length === 1 ? 2.4 : 0,
      markAll: x.length === 1,
    };
    const marked = { color: nth(PALETTE, Math.max(0, own)), marker: nth(MARKERS, Math.max(0, own)), dash: [] };
    switch (role) {
      case "measured":
        return {
          ...marked,
          width: 1,
          radius: curves.length > 1 || sparse ? 2 : 0,
          markAll: sparse,
        };
      case "path": {
        const many = all.filter((other) => other.label === label).length > 3;
        return {
          ...marked,
          width: many ? 0.55 : 0.9,
          radius: many ? 0 : x.length > 3 * FEW ? 1.8 : 1.4,
          markAll: x.length <= 3 * FEW,
        };
      }
      case "points":
        return x.length <= 2 && all.length > 1
          ? { color: INK, width: 0, dash: [], marker: nth(MARKERS, i), radius: 3.4, markAll: true, hollow: true }
          : { ...marked, width: 0, radius: x.length > 4 * FEW ? 1.1 : 2, markAll: true, hollow: i % 2 === 1 };
      case "bound":
        // A tight bound lies under the measured curve, so it is a wide, pale band that shows on both sides.
        return dashed.includes(label)
          ? { ...line, color: paired ?? INK, width: 1 }
          : { ...line, color: BAND, width: 3.4, dash: [] };
      case "worst-case":
        return {
          color: nth(PALETTE, 2 + i),
          width: 0.5,
          dash: [],
          marker: nth(MARKERS, 3 + i),
          radius: 2.8,
          markAll: x.length <= FEW,
          hollow: true,
        };
      case "fit":
        return { ...line, color: paired ?? (data.length > 1 || i > 0 ? INK : PALETTE[1]), width: 1.2 };
      default:
        return { ...line, color: paired ?? MUTED, width: 1 };
    }
  });
}
