import type { Subject } from "../../contract/subject.js";
import { theta } from "../../math/theta.js";
import { GradientBuffer } from "../../math/vector.js";
import { requireConstant } from "./method.js";

/**
 * x_{t+1} = y_t − ∇f(y_t)/L;  y_{t+1} = x_{t+1} + ((θ_t − 1)(x_{t+1} − x_t) + θ_t(x_{t+1} − y_t))/θ_{t+1},
 * where the last θ has 8 under its root in place of 4. The guarantee is on y_T, so y is what it yields.
 */
export const ogm: Subject = {
  name: "ogm",
  description: "Kim and Fessler's optimized gradient method, the best possible for a horizon known in advance",
  *method(x, f, known) {
    const L = requireConstant("ogm", known, "L");
    const y = x.slice();
    const buffer = new GradientBuffer(x.length);
    for (let t = 0; ; t++) {
      const now = theta(t);
      const next = t + 1 === known.horizon ? (1 + Math.sqrt(1 + 8 * now * now)) / 2 : theta(t + 1);
      const g = f.gradient(y, buffer);
      for (let i = 0; i < y.length; i++) {
        const moved = y[i] - g[i] / L;
        y[i] = moved + ((now - 1) * (moved - x[i]) + now * (moved - y[i])) / next;
        x[i] = moved;
      }
      yield y;
    }
  },
};
