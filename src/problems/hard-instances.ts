import { isStronglyConvex } from "../contract/classes.js";
import { dot, norm, scale, type Vector } from "../math/vector.js";
import { describeConstants } from "./describe.js";
import { constantsOf, DOMAIN_RADIUS } from "./generated.js";
import type { Problem } from "./problem.js";
import { ballProjection } from "./regularizers.js";
import type { HardSpec } from "./spec.js";

// These problems start at 0, and each gradient reveals at most one more coordinate.

type Parts = Pick<Problem, "minimizer" | "gap" | "gradient" | "hessian" | "project">;

/** The lowest coordinate at which x is largest. */
function highest(x: Vector): number {
  let best = 0;
  for (let i = 1; i < x.length; i++) if (x[i] > x[best] || Number.isNaN(x[i])) best = i;
  return best;
}

/** G·max(x_1, …, x_d, −R/√d). */
function nemirovski({ dimension, scale: G, radius }: HardSpec): Parts {
  const floor = -radius / Math.sqrt(dimension);
  return {
    minimizer: new Float64Array(dimension).fill(floor),
    gap: (x) => G * Math.max(0, x[highest(x)] - floor),
    gradient(x, out) {
      const i = highest(x);
      out.fill(0)[i] = x[i] >= floor ? G : 0;
    },
  };
}

/** μR·max(x_1, …, x_d) + μ‖x‖²/2, on the ball of radius 2R about 0. Its minimiser is R/√d from the start. */
function strongNemirovski(spec: HardSpec): Parts {
  const { dimension, radius } = spec;
  const mu = constantsOf(spec).mu as number;
  const origin = new Float64Array(dimension);
  return {
    minimizer: origin.map(() => -radius / dimension),
    gap: (x) => mu * (radius * x[highest(x)] + dot(x, x) / 2 + (radius * radius) / (2 * dimension)),
    gradient(x, out) {
      out.set(x);
      out[highest(x)] += radius;
      scale(out, mu);
    },
    project: ballProjection(origin, DOMAIN_RADIUS * radius),
  };
}

/**
 * ((L − μ)/8)(x_1² + Σ(x_i − x_{i+1})² + end·x_d² − 2·pull·x_1) + μ‖x‖²/2, for a minimiser whose coordinates continue
 * `profile` from profile(0) = 1.
 */
function chain(spec: HardSpec, mu: number, end: number, profile: (i: number) => number): Parts {
  const { dimension } = spec;
  const stiffness = (spec.scale - mu) / 4;
  const minimizer = Float64Array.from({ length: dimension }, (_, i) => profile(i + 1));
  const pull = spec.radius / norm(minimizer);
  scale(minimizer, pull);
  const multiply = (x: Vector, first: number, out: Vector): Vector => {
    for (let i = 0; i < dimension; i++) {
      const right = i + 1 < dimension ? x[i] - x[i + 1] : end * x[i];
      out[i] = stiffness * (x[i] - (i > 0 ? x[i - 1] : first) + right) + mu * x[i];
    }
    return out;
  };
  return {
    minimizer,
    gradient: (x, out) => multiply(x, pull, out),
    gap(x) {
      let [links, squares, previous] = [0, 0, 0];
      for (let i = 0; i < dimension; i++) {
        const error = x[i] - minimizer[i];
        links += (error - previous) ** 2;
        squares += error * error;
        previous = error;
      }
      return (stiffness * (links + end * previous * previous) + mu * squares) / 2;
    },
    hessian: () =>
      Array.from(minimizer, (_, j) => {
        const unit = minimizer.map((_, i) => Number(i === j));
        return multiply(unit, 0, unit.slice());
      }),
  };
}

const INSTANCES: Record<HardSpec["kind"], { name: string; build(spec: HardSpec): Parts }> = {
  nemirovski: {
    name: "Nemirovski function (the largest coordinate)",
    build: (spec) => (isStronglyConvex(spec.class) ? strongNemirovski(spec) : nemirovski(spec)),
  },
  chain: { name: "chain quadratic", build: (spec) => chain(spec, 0, 1, (i) => 1 - i / (spec.dimension + 1)) },
  "strong-chain": {
    name: "strongly convex chain quadratic",
    build(spec) {
      const q = (Math.sqrt(spec.kappa) - 1) / (Math.sqrt(spec.kappa) + 1);
      return chain(spec, spec.scale / spec.kappa, 1 - q, (i) => q ** i);
    },
  },
};

export function buildHardInstance(spec: HardSpec): Problem {
  const { name, build } = INSTANCES[spec.kind];
  const parts = build(spec);
  const x0 = new Float64Array(spec.dimension);
  const constants = constantsOf(spec);
  const firstGap = parts.gap(x0);
  return {
    ...parts,
    class: spec.class,
    describe: () => `${spec.dimension}-dimensional ${name}, ${describeConstants({ constants })}, x₀ = 0`,
    x0,
    constants,
    valueSize: firstGap,
    value: (x) => parts.gap(x) - firstGap,
  };
}

/** The dimension in which an instance holds out against any method for `steps` steps. */
export function hardDimension(kind: HardSpec["kind"], steps: number): number {
  return { nemirovski: steps + 1, chain: 2 * steps + 1, "strong-chain": 2 * steps + 1 }[kind];
}
