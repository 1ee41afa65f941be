import type { Objective } from "../problem.js";

const TURN = 2 * Math.PI;

/**
 * f = −20·exp(−decay·√((u² + v²)/2)) − exp((cos 2πu + cos 2πv)/2) + e + 20, with a local minimum near every pair of
 * integers. Ackley's function has decay 0.2, and its minimum 0 at the origin, where the gradient given is 0.
 */
export function ackley(decay = 0.2): Objective {
  const radius = (u: number, v: number): number => Math.sqrt((u * u + v * v) / 2);
  const ripple = (u: number, v: number): number => Math.exp((Math.cos(TURN * u) + Math.cos(TURN * v)) / 2);
  return {
    value: (x) => -20 * Math.expm1(-decay * radius(x[0], x[1])) + (Math.E - ripple(x[0], x[1])),
    gradient([u, v], out) {
      const r = radius(u, v);
      const funnel = r > 0 ? (10 * decay * Math.exp(-decay * r)) / r : 0;
      out.set([u, v].map((w) => funnel * w + Math.PI * Math.sin(TURN * w) * ripple(u, v)));
    },
  };
}
