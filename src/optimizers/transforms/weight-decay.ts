import type { Vector } from "../../math/vector.js";

// Weight decay needs x, which a transform never sees, so it is an option of every update rule.

interface Coordinates {
  from: number;
  to: number;
  rate: number;
}

interface Decay {
  weightDecay: number;
  decoupled: boolean;
  maximize: boolean;
}

/** Decoupled decay (Loshchilov and Hutter): x ← (1 − ηλ)x. */
export function shrink(x: Vector, { from, to, rate }: Coordinates, { weightDecay }: Decay): void {
  for (let i = from; i < to; i++) x[i] *= 1 - rate * weightDecay;
}

/** The gradient of ±f + λ‖x‖²/2, written to `out`. */
export function addPenalty(out: Vector, x: Vector, g: Vector, { from, to }: Coordinates, decay: Decay): void {
  const sign = decay.maximize ? -1 : 1;
  const penalty = decay.decoupled ? 0 : decay.weightDecay;
  for (let i = from; i < to; i++) out[i] = sign * g[i] + penalty * x[i];
}
