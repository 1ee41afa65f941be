import type { Known } from "../../contract/classes.js";
import type { Hyper } from "../../contract/hyper.js";
import type { Oracle, Subject } from "../../contract/subject.js";
import { addScaled, GradientBuffer, type Vector } from "../../math/vector.js";
import { proximalStep, stepSize } from "./method.js";

/** x ← prox(x − η∇f(x)). */
function* descend(name: string, x0: Vector, f: Oracle, known: Known, hyper: Hyper): Generator<Vector> {
  const step = stepSize(name, known, hyper);
  const buffer = new GradientBuffer(x0.length);
  for (let x = x0; ; ) {
    x = proximalStep(f, addScaled(x, -step, f.gradient(x, buffer)), step);
    yield x;
  }
}

export const projectedGradient: Subject = {
  name: "projected-gradient",
  description: "Projected gradient descent: a gradient step, then the nearest feasible point",
  hyper: { learningRate: "1 / L" },
  method: (x0, f, known, hyper) => descend("projected-gradient", x0, f, known, hyper),
};

export const proximalGradient: Subject = {
  name: "proximal-gradient",
  description: "Proximal gradient descent (ISTA): a gradient step on the smooth part, then a proximal step",
  hyper: { learningRate: "1 / L" },
  method: (x0, f, known, hyper) => descend("proximal-gradient", x0, f, known, hyper),
};
