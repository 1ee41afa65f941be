import type { Known } from "../../contract/classes.js";
import type { Hyper } from "../../contract/hyper.js";
import type { Oracle, Subject } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";
import { theta } from "../../math/theta.js";
import { addScaled, GradientBuffer, type Vector } from "../../math/vector.js";
import { proximalStep, stepSize } from "./method.js";

/**
 * b_t: a constant `hyper.momentum`; or the `hyper.sequence` "simple", t/(t+3), or "theta", (θ_t − 1)/θ_{t+1}.
 * With neither, it is (√κ − 1)/(√κ + 1) where μ is known, and the simple sequence where it is not.
 */
function momentumAt(name: string, { L, mu }: Known, { momentum, sequence }: Partial<Hyper>): (t: number) => number {
  if (momentum !== undefined) {
    if (momentum >= 0 && momentum < 1) return () => momentum;
    throw new InputError(`${name}: momentum must be at least 0 and below 1, but is ${momentum}.`);
  }
  if (sequence === "theta") return (t) => (theta(t) - 1) / theta(t + 1);
  if (sequence !== undefined && sequence !== "simple") {
    throw new InputError(`${name}: sequence must be "simple" or "theta", but is ${sequence}.`);
  }
  const q = (Math.sqrt(L / mu) - 1) / (Math.sqrt(L / mu) + 1);
  return sequence === undefined && mu > 0 && L > 0 ? () => q : (t) => t / (t + 3);
}

/** x_{t+1} = prox(y_t − η∇f(y_t));  y_{t+1} = x_{t+1} + b_t(x_{t+1} − x_t). */
function* accelerate(name: string, x: Vector, f: Oracle, known: Known, hyper: Hyper): Generator<Vector> {
  const step = stepSize(name, known, hyper);
  const momentum = momentumAt(name, known, hyper);
  const y = x.slice();
  const buffer = new GradientBuffer(x.length);
  for (let t = 0; ; t++) {
    const g = f.gradient(y, buffer);
    if (f.prox ?? f.project) {
      y.set(proximalStep(f, addScaled(y, -step, g), step));
      advance(x, y, g, 0, momentum(t));
    } else advance(x, y, g, step, momentum(t));
    yield x;
  }
}

/** The gradient step and the extrapolation, in one pass. */
function advance(x: Vector, y: Vector, g: Vector, step: number, momentum: number): void {
  for (let i = 0, n = x.length; i < n; i++) {
    const moved = y[i] - step * g[i];
    y[i] = moved + momentum * (moved - x[i]);
    x[i] = moved;
  }
}

export const nesterov: Subject = {
  name: "nesterov",
  description: "Nesterov's accelerated gradient method, for convex and for strongly convex functions",
  hyper: { learningRate: "1 / L" },
  method: (x0, f, known, hyper) => accelerate("nesterov", x0, f, known, hyper),
};

export const fista: Subject = {
  name: "fista",
  description: "FISTA: Nesterov's method with a proximal step after each gradient step",
  hyper: { learningRate: "1 / L" },
  method: (x0, f, known, hyper) => accelerate("fista", x0, f, known, hyper),
};
