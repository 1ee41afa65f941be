import type { Subject } from "../../contract/subject.js";
import { GradientBuffer } from "../../math/vector.js";
import { requireConstant } from "./method.js";

/**
 * With ρ = 1 − 1/√κ and w_t = z_t − z_{t−1}:  z_{t+1} = z_t + βw_t − α∇f(z_t + γw_t), and x_t = z_t + δw_t.
 */
export const tripleMomentum: Subject = {
  name: "triple-momentum",
  description: "Van Scoy, Freeman and Lynch's triple momentum method, for strongly convex functions",
  *method(z, f, known) {
    const L = requireConstant("triple-momentum", known, "L");
    const rho = 1 - Math.sqrt(requireConstant("triple-momentum", known, "mu") / L);
    const alpha = (1 + rho) / L;
    const beta = rho ** 2 / (2 - rho);
    const gamma = beta / (1 + rho);
    const delta = rho ** 2 / (1 - rho ** 2);
    const [w, x, y] = [new Float64Array(z.length), z.slice(), z.slice()];
    const buffer = new GradientBuffer(z.length);
    for (;;) {
      const g = f.gradient(y, buffer);
      for (let i = 0; i < z.length; i++) {
        w[i] = beta * w[i] - alpha * g[i];
        z[i] += w[i];
        y[i] = z[i] + gamma * w[i];
        x[i] = z[i] + delta * w[i];
      }
      yield x;
    }
  },
};
