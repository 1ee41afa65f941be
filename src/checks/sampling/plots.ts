import { describeMeasure } from "../../contract/claim.js";
import { isRandomClass } from "../../contract/classes.js";
import type { Plot, Series } from "../../contract/plot.js";
import type { ResolvedClaim } from "../../subjects/resolved.js";
import type { BoundClaim, Step } from "./claims.js";
import { describeError } from "./describe.js";

const PLOTTED_POINTS = 120;

interface Captions {
  title: string;
  /** The name of the measured series. */
  label: string;
  measure: string;
  /** The measure falls by a factor at each step, which a linear axis of steps shows as a line. */
  geometric: boolean;
}

export function plotAgainstBound(steps: readonly Step[], { title, label, measure, geometric }: Captions): Plot {
  const x = steps.map(({ t }) => t);
  return {
    title,
    x: { label: "step t", scale: geometric || x[0] === 0 ? "linear" : "log" },
    y: { label: measure, scale: steps.every(({ value, bound }) => value > 0 && bound > 0) ? "log" : "linear" },
    series: [
      { label, role: "measured", x, y: steps.map(({ value }) => value) },
      { label: "bound", role: "bound", x, y: steps.map(({ bound }) => bound) },
    ],
  };
}

export function plotSteps(claim: BoundClaim, title: string, label: string, steps: readonly Step[]): Plot {
  const stride = steps.length / PLOTTED_POINTS;
  const shown = steps.filter(
    (_, i) => i === steps.length - 1 || Math.floor(i / stride) !== Math.floor((i - 1) / stride),
  );
  const geometric = claim.class.endsWith("smooth-strongly-convex") || claim.class.endsWith("quadratic");
  return plotAgainstBound(shown, { title, label, measure: describeMeasure(claim), geometric });
}

export function plotWorstErrors(claim: ResolvedClaim, series: Series[]): Plot {
  return {
    title: `Worst ${isRandomClass(claim.class) ? "expected " : ""}error at each horizon`,
    x: { label: "steps t", scale: "log" },
    y: { label: describeError(claim), scale: "log" },
    series,
  };
}
