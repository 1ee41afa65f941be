import type { Objective } from "../problem.js";

export const ROSENBROCK_START = [-1.2, 1] as const;

/** f = (1 − u)² + 100(v − u²)², a curved valley whose minimum is 0, at (1, 1). */
export const rosenbrock: Required<Pick<Objective, "value" | "gradient" | "hessian">> = {
  value: (x) => (1 - x[0]) ** 2 + 100 * (x[1] - x[0] * x[0]) ** 2,
  gradient(x, out) {
    const height = x[1] - x[0] * x[0];
    out[0] = -2 * (1 - x[0]) - 400 * x[0] * height;
    out[1] = 200 * height;
  },
  hessian: ([u, v]) => [Float64Array.of(2 - 400 * v + 1200 * u * u, -400 * u), Float64Array.of(-400 * u, 200)],
};
