import { type ClassName, splitClass } from "../../contract/classes.js";
import { type GeneratedSpec, type ProblemSpec, plainSpec, RANGES, type TermFamily } from "../../problems/spec.js";
import {
  compassSearch,
  pressureCoordinate,
  type Scored,
  type SearchCoordinate,
  termCoordinate,
} from "./compass-search.js";
import type { ClaimTrial } from "./trial.js";

/** A family of simple problems among which worst cases are usually found, and the coordinate that suits it to a horizon. */
interface Template {
  problem(steps: number): ProblemSpec | undefined;
  coordinate?: SearchCoordinate;
}

/** Nemirovski's function has as many coordinates as there are steps, so its cost is quadratic. */
export const LONGEST_NEMIROVSKI = 512;

export type Sizes = Pick<GeneratedSpec, "scale" | "radius" | "kappa"> &
  Partial<Pick<GeneratedSpec, "dimension" | "rotated" | "shift">>;

function templates(name: ClassName, sizes: Sizes): Template[] {
  const { base, setting } = splitClass(name);
  const plain = (family: TermFamily, strength = 1, changes: Partial<GeneratedSpec> = {}): Template["problem"] => {
    const terms = [{ family, strength, spread: 1, width: 0.25 }];
    return () => plainSpec(name, family, { ...sizes, terms, ...changes });
  };
  const [width, strength, flat] = [termCoordinate("width"), termCoordinate("strength"), RANGES.strength[0]];
  if (base.startsWith("lipschitz")) {
    const { scale, radius, kappa } = sizes;
    const nemirovski = (extra: number): Template => ({
      problem: (steps) =>
        steps > LONGEST_NEMIROVSKI
          ? undefined
          : { kind: "nemirovski", class: name, dimension: steps + extra, scale, radius, kappa },
    });
    const corner = {
      dimension: 2,
      tilt: 1,
      terms: [{ family: "absolute" as const, strength: 1, spread: 2, width: 1 }],
    };
    return [
      ...(setting ? [] : [nemirovski(0), nemirovski(1)]),
      { problem: plain("absolute"), coordinate: strength },
      // Around a kink the error is a sawtooth in the slope, which no coordinate can follow.
      ...[1, 0.97, 0.91, 0.83].map((slope) => ({ problem: plain("absolute", slope) })),
      { problem: plain("absolute", 1, corner), coordinate: termCoordinate("spread") },
    ];
  }
  const ramp = plain("quadratic", flat, { regularizer: { kind: "box", pressure: 0.5 } });
  return [
    { problem: plain("quadratic") },
    { problem: plain("quadratic", 0.3), coordinate: strength },
    ...(base === "smooth-convex" || base === "smooth" ? [] : [{ problem: plain("quadratic", flat) }]),
    ...(base === "quadratic" ? [] : [{ problem: plain("huber"), coordinate: width }]),
    ...(base === "smooth-strongly-convex" ? [{ problem: plain("piecewise-quadratic"), coordinate: width }] : []),
    ...(setting ? [{ problem: ramp, coordinate: pressureCoordinate }] : []),
  ];
}

/** A template this far below the best is run once at each horizon, but not tuned. */
const CONTENDER_SHARE = 0.3;
/** The fewest runs that keep a coordinate on its peak as the horizon doubles, and the most that are of use. */
const TRIES = [4, 24];

/**
 * Finds the worst simple problem at horizons 1, 2, 4, …. Each template's coordinate is extrapolated from the two horizons
 * before, so a long horizon takes only a few runs.
 */
export class HorizonSweep {
  private steps = 0;
  private readonly tracks: { template: Template; values: number[]; miss: number; score: number }[];
  private readonly positions: ClaimTrial["positions"];
  private readonly score: (trial: ClaimTrial) => number;
  private readonly stepsPerHorizon: number;

  constructor(
    name: ClassName,
    sizes: Sizes,
    positions: ClaimTrial["positions"],
    score: HorizonSweep["score"],
    stepsPerHorizon: number,
  ) {
    this.tracks = templates(name, sizes).map((template) => ({ template, values: [], miss: 1, score: 0 }));
    this.positions = positions;
    this.score = score;
    this.stepsPerHorizon = stepsPerHorizon;
  }

  /** The worst trial of each template at the next horizon, worst first. */
  next(steps = 2 * this.steps || 1): Scored[] {
    const doublings = this.steps > 0 ? Math.log2(steps / this.steps) : 1;
    this.steps = steps;
    const leader = Math.max(...this.tracks.map(({ score }) => score));
    const tries = Math.min(TRIES[1], Math.max(TRIES[0], Math.floor(this.stepsPerHorizon / steps)));
    const worst: Scored[] = [];
    for (const track of this.tracks) {
      const { coordinate } = track.template;
      const problem = track.template.problem(steps);
      if (!problem) continue;
      let start: ClaimTrial = { problem, positions: this.positions, steps };
      const [before, last] = track.values.length > 1 ? track.values.slice(-2) : [track.values[0], track.values[0]];
      if (coordinate && last !== undefined) {
        start = coordinate.set(
          start,
          Math.min(coordinate.range[1], Math.max(coordinate.range[0], last + doublings * (last - before))),
        );
      }
      const tuned = coordinate && (tries > TRIES[0] || track.score >= CONTENDER_SHARE * leader);
      const best = compassSearch(start, tuned ? [coordinate] : [], this.score, tries, -Math.max(0.02, track.miss));
      if (coordinate) {
        track.values.push(coordinate.get(best.trial));
        track.miss = Math.min(
          1,
          Math.max(track.miss / 2, Math.abs(coordinate.get(best.trial) - coordinate.get(start))),
        );
      }
      track.score = best.score;
      worst.push(best);
      if (best.score === Number.POSITIVE_INFINITY) break;
    }
    return worst.sort((a, b) => b.score - a.score);
  }
}
