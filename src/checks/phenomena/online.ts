import type { HyperSpec } from "../../contract/hyper.js";
import { copyOf, dot, type Vector } from "../../math/vector.js";
import { type FixedProblemRunner, sceneOf } from "./fixed-problem-runner.js";

/** Chooses the slope of loss t in one coordinate, knowing where that coordinate is. */
export type Adversary = ((t: number, x: number) => number) & {
  /** The adversary takes no notice of x, so its slopes can be recorded in advance. */
  oblivious?: true;
};

/** The side of the box [−1, 1]. */
export const D = 2;

export interface Game {
  settings: HyperSpec;
  /** Each coordinate has an adversary of its own. */
  adversaries: readonly Adversary[];
  start: number;
  rounds: number;
  /** The step size is η/√t. */
  decay?: boolean;
}

/** After round t: where each coordinate is, the slopes that it has just met, and its regret so far. */
export type Referee = (t: number, x: Vector, g: Vector, regrets: Vector) => void;

/**
 * Online learning of linear losses on a box. Their gradients do not depend on x, so the subject is left to wander
 * and its moves are scaled and clamped here. It then needs neither a projection nor a schedule of its own.
 */
export function play(
  runner: FixedProblemRunner,
  { settings, adversaries, start, rounds, decay }: Game,
  referee: Referee,
): void {
  const [x, g, wandered, losses, sums, regrets] = Array.from({ length: 6 }, () => new Float64Array(adversaries.length));
  const choose = (t: number): void => {
    for (let i = 0; i < g.length; i++) g[i] = adversaries[i](t, x[i]);
  };
  x.fill(start);
  const follow = (y: Vector, t: number): undefined => {
    for (let i = 0; i < x.length; i++) {
      losses[i] += g[i] * x[i];
      sums[i] += g[i];
      // The best fixed point is the end of the box that the summed slopes point away from.
      regrets[i] = losses[i] + Math.abs(sums[i]);
      x[i] = Math.max(-1, Math.min(1, x[i] + (y[i] - wandered[i]) / (decay ? Math.sqrt(t) : 1)));
      wandered[i] = y[i];
    }
    referee(t, x, g, regrets);
    choose(t + 1);
  };
  const slopesOf = (t: number): Vector => {
    choose(t);
    return copyOf(g);
  };
  const recorded = runner.subject.create && adversaries.every(({ oblivious }) => oblivious);
  const slopes = recorded ? Array.from({ length: rounds }, (_, t) => slopesOf(t + 1)) : undefined;
  choose(1);
  const scene = sceneOf({ value: (y) => dot(g, y), gradient: (_, out) => out.set(g) }, wandered);
  if (slopes) for (const [t, y] of runner.pathOn(settings, scene, slopes).entries()) follow(y, t + 1);
  else runner.run(settings, scene, rounds, follow);
}

/** Reddi, Kale and Kumar's losses: a rare large slope, which the small ones in between do not make up for. */
export function rareSlope(period: number, large: number, small: number): Adversary {
  return Object.assign((t: number) => (t % period === 1 ? large : small), { oblivious: true as const });
}
