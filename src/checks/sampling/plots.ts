import { describeMeasure } from "../../contract/claim.js";
import { isRandomClass } from "../../contract/classes.js";
import type { Plot, Series } from "../../contract/plot.js";
import type { ResolvedClaim } from "../../subjects/resolved.js";
import type { BoundClaim, Step } from "./claims.js";
import { describeError } from "./describe.js";

const PLOTTED_POINTS = 120;

export function plotSteps(claim: BoundClaim, title: string, label: string, steps: readonly Step[]): Plot {
  const stride = steps.length / PLOTTED_POINTS;
  const shown = steps.filter(
    (_, i) => i === steps.length - 1 || Math.floor(i / stride) !== Math.floor((i - 1) / stride),
  );
  const x = shown.map(({ t }) => t);
  const geometric = claim.class.endsWith("smooth-strongly-convex") || claim.class.endsWith("quadratic");
  return {
    title,
    x: { label: "step t", scale: geometric || x[0] === 0 ? "linear" : "log" },
    y: {
      label: describeMeasure(claim),
      scale: shown.every(({ value, bound }) => value > 0 && bound > 0) ? "log" : "linear",
    },
    series: [
      { label, role: "measured", x, y: shown.map(({ value }) => value) },
      { label: "bound", role: "bound", x, y: shown.map(({ bound }) => bound) },
    ],
  };
}

export function plotWorstErrors(claim: ResolvedClaim, series: Series[]): Plot {
  return {
    title: `Worst ${isRandomClass(claim.class) ? "expected " : ""}error at each horizon`,
    x: { label: "steps t", scale: "log" },
    y: { label: describeError(claim), scale: "log" },
    series,
  };
}
