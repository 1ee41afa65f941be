import type { Plot } from "../contract/plot.js";

/** A 95% interval. An end that the log does not bound is infinite. */
export type Interval = [number, number];

/** A fitted power law, floor + scale·t^exponent, or linear law, floor + scale·factor^t. */
export interface FittedLaw {
  law: "power" | "linear";
  exponent?: number;
  /** The factor by which a linear law's distance from the floor is multiplied at each step. */
  factor?: number;
  floor: number;
  intervals: { exponent?: Interval; factor?: Interval; floor?: Interval };
  /** The loss's distance from the floor at `from`. */
  excess: number;
  /** For a power law, t is the step less this: −1 where steps count from 0, and fitted where the log demands it. */
  origin?: number;
  /** The first step that follows the law. Those before it are a warm-up. */
  from: number;
  /** The step at which the law comes down to the target: infinite if the target is not above the floor. */
  target?: { value: number; step: number; interval: Interval; extrapolated: boolean };
}

export type Law = "power" | "linear" | "faster" | "stalled" | "diverging" | "undecided";

/** A part of a run between changes of its learning rate, fitted by itself. */
export interface Stretch extends Omit<DecayFit, "stretches" | "leftOut" | "plots" | "reachedAt"> {
  /** What happens at the stretch's first step. The first stretch has no cause. */
  cause?: string;
  /** The mean loss over the first and the last 2% of the stretch's rows. */
  ends: [number, number];
}

/** What a log says. Only a power or linear law has a rate, and a diverging or undecided one has no floor. */
export interface DecayFit extends Partial<Omit<FittedLaw, "law" | "intervals">> {
  law: Law;
  intervals: FittedLaw["intervals"];
  /** An undecided log has a fit under each law that it allows, best first. */
  candidates?: FittedLaw[];
  /** An undecided log has a sentence on what the loss did, which assumes no law. */
  progress?: string;
  /** Where no one law holds throughout: the fit of each stretch. The law and figures above are then the last one's. */
  stretches?: Stretch[];
  /** The first logged step at or under the target. */
  reachedAt?: number;
  points: number;
  /** The first and last step. */
  steps: [number, number];
  /** How many rows were not used, by reason. */
  leftOut: Record<string, number>;
  /** Whole sentences: why the law is what it is, and what to be careful of. */
  notes: string[];
  plots: Plot[];
}

export interface FitOptions {
  /** A loss for which to estimate the step that reaches it. */
  target?: number;
}
