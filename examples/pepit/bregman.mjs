// Steps that minimise a sum of parts less a linear term. With a kernel h in the sum, that is a mirror step.

import { ask } from "./ask.mjs";
import { combine, times } from "./vectors.mjs";

/** The point of the set C at which step·⟨g, ·⟩ plus the divergence from x is least. */
const mirrorStep = (f, x, g, step) => f.minimize({ h: 1, C: 1 }, combine(1, f.part("h").gradient(x), -step, g));

export const noLips = {
  name: "no-lips",
  *method(x, f, _, { gamma }) {
    for (;;) {
      x = mirrorStep(f, x, f.gradient(x), gamma);
      yield x;
    }
  },
};

export const bregmanProximalPoint = {
  name: "bregman-proximal-point",
  *method(x, f, _, { gamma }) {
    for (;;) {
      x = f.minimize({ f: gamma, h: 1 }, f.part("h").gradient(x));
      yield x;
    }
  },
};

/** Auslender and Teboulle's accelerated method. */
export const improvedInterior = {
  name: "improved-interior",
  *method(x, f, _, { c, lam }) {
    for (let z = x; ; ) {
      const a = (Math.sqrt((c * lam) ** 2 + 4 * c * lam) - c * lam) / 2;
      c *= 1 - a;
      z = mirrorStep(f, z, f.gradient(combine(1 - a, x, a, z)), a / c);
      x = combine(1 - a, x, a, z);
      yield x;
    }
  },
};

export const differenceOfConvex = {
  name: "difference-of-convex",
  *method(x, f) {
    for (;;) {
      x = f.minimize({ f: 1 }, f.part("g").gradient(x));
      yield x;
    }
  },
};

const divergence = (x, y) => `h(${x}) - h(${y}) - <∇h(${y}), ${x} - ${y}>`;

const CONVEX = "f: relatively-smooth-convex + C: convex-set";
const NON_CONVEX = { class: "f: relatively-smooth + C: convex-set", start: "F(x0) - F(x[T])" };
const BEST_STEP = { iterate: "best", window: "after" };

export const examples = {
  "composite_convex_minimization/bregman_proximal_point": ask(bregmanProximalPoint, {
    class: "f: convex with h: kernel",
  }),
  "composite_convex_minimization/no_lips_in_function_value": ask(noLips, { class: CONVEX }),
  "composite_convex_minimization/no_lips_in_bregman_divergence": ask(noLips, {
    class: CONVEX,
    measure: divergence("x[t-1]", "x"),
    ...BEST_STEP,
  }),
  "composite_convex_minimization/improved_interior_algorithm": ask(improvedInterior, {
    class: "f: smooth-convex + C: convex-set with h: strongly-convex-kernel",
    start: `c * (${divergence("x*", "x0")}) + F(x0) - F*`,
  }),
  "nonconvex_optimization/no_lips_1": ask(noLips, { ...NON_CONVEX, measure: divergence("x", "x[t-1]"), ...BEST_STEP }),
  "nonconvex_optimization/no_lips_2": ask(noLips, { ...NON_CONVEX, measure: divergence("x[t-1]", "x"), ...BEST_STEP }),
  "nonconvex_optimization/difference_of_convex_algorithm": (constants) =>
    ask(differenceOfConvex, {
      class: "f: smooth-strongly-convex(L=L1, mu=mu1) - g: smooth-strongly-convex(L=L2, mu=mu2)",
      start: "gap",
      metric: "gradient-squared",
      iterate: "best",
      // In a difference, x* is only a stationary point. This follows if it is the minimiser.
      given: times(constants.n + 1, (t) => `F(x[${t}]) - F* >= |∇F(x[${t}])|^2 / (2 (L1 - mu2))`),
    })(constants),
};
