// Gradient descent on many classes, with fixed steps, schedules and exact searches.

import { ask, CONTRACTION } from "./ask.mjs";
import { combine } from "./vectors.mjs";

export const gradientDescent = {
  name: "gradient-descent",
  *method(x, f, _, { gamma }) {
    for (;;) {
      x = combine(1, x, -gamma, f.gradient(x));
      yield x;
    }
  },
};

export const decreasingSteps = {
  name: "decreasing-steps",
  *method(x, f, { L }) {
    for (let u = 1; ; ) {
      u = u / 2 + Math.sqrt(u ** 2 / 4 + 2);
      x = combine(1, x, -1 / (L * u), f.gradient(x));
      yield x;
    }
  },
};

export const silverSteps = {
  name: "silver-steps",
  *method(x, f, { L }) {
    for (let i = 1; ; i++) {
      const valuation = Math.log2(i & -i);
      x = combine(1, x, -(1 + (1 + Math.SQRT2) ** (valuation - 1)) / L, f.gradient(x));
      yield x;
    }
  },
};

/** The horizon must be a power of two. Each doubling repeats the schedule, and replaces the last step of each half. */
export const stronglyConvexSilverSteps = {
  name: "strongly-convex-silver-steps",
  *method(x, f, { L, mu, horizon }) {
    const psi = (z) => (1 + (L / mu) * z) / (1 + z);
    let z = mu / L;
    let steps = [psi(z)];
    while (steps.length < horizon) {
      const s = 1 - z + Math.hypot(1, 1 - z);
      const kept = steps.slice(0, -1);
      steps = [...kept, psi(z / s), ...kept, psi(z * s)];
      z *= s;
    }
    for (const step of steps) {
      x = combine(1, x, -step / L, f.gradient(x));
      yield x;
    }
  },
};

export const steepestDescent = {
  name: "exact-line-search",
  *method(x, f) {
    for (;;) {
      x = f.minimizeAlong(x, [f.gradient(x)]);
      yield x;
    }
  },
};

export const conjugateGradient = {
  name: "span-search",
  *method(x0, f) {
    const gradients = [];
    for (let x = x0; ; ) {
      gradients.push(f.gradient(x));
      x = f.minimizeAlong(x0, gradients);
      yield x;
    }
  },
};

export const proximalPoint = {
  name: "proximal-point",
  *method(x, f, _, { gamma }) {
    for (;;) {
      x = f.prox(x, gamma);
      yield x;
    }
  },
};

const CONVEX = "f: smooth-convex";
const STRONGLY_CONVEX = "f: smooth-strongly-convex";
const DISTANCE = { metric: "distance-squared" };

/** If a step never raises V, the worst V after it, from V ≤ 1, is 1. */
const potential =
  (V) =>
  ({ n, ...hyper }) => [
    gradientDescent,
    { class: CONVEX, steps: 1, start: V, measure: V, hyper: { ...hyper, past: n } },
  ];

const nonConvex = ask(gradientDescent, {
  class: "f: smooth",
  start: "f(x0) - f(x[T])",
  metric: "gradient-squared",
  iterate: "best",
});

const lojasiewicz = ask(gradientDescent, { class: "lojasiewicz" });

export const examples = {
  "unconstrained_convex_minimization/gradient_descent": ask(gradientDescent, { class: CONVEX }),
  "unconstrained_convex_minimization/gradient_descent_quadratics": ({ L, mu, gamma, n }) => [
    gradientDescent,
    { class: "quadratic", mu: mu / L, steps: n, hyper: { gamma } },
  ],
  "unconstrained_convex_minimization/gradient_descent_qg_convex": ask(gradientDescent, {
    class: "quadratic-upper-bound",
  }),
  "unconstrained_convex_minimization/gradient_descent_qg_convex_decreasing": ask(decreasingSteps, {
    class: "quadratic-upper-bound",
  }),
  "unconstrained_convex_minimization/gradient_descent_silver_stepsize_convex": ask(silverSteps, { class: CONVEX }),
  "unconstrained_convex_minimization/gradient_descent_silver_stepsize_strongly_convex": ask(stronglyConvexSilverSteps, {
    class: STRONGLY_CONVEX,
    ...DISTANCE,
  }),
  "unconstrained_convex_minimization/subgradient_method": ({ M, n, gamma }) => [
    gradientDescent,
    { class: "f: lipschitz-convex", steps: n, iterate: "best", hyper: { G: M, gamma } },
  ],
  "unconstrained_convex_minimization/subgradient_method_rsi_eb": ask(gradientDescent, {
    class: "restricted-secant",
    ...DISTANCE,
  }),
  "unconstrained_convex_minimization/gradient_exact_line_search": ask(steepestDescent, {
    class: STRONGLY_CONVEX,
    start: "gap",
  }),
  "unconstrained_convex_minimization/conjugate_gradient": ask(conjugateGradient, { class: CONVEX }),
  "unconstrained_convex_minimization/conjugate_gradient_qg_convex": ask(conjugateGradient, {
    class: "quadratic-upper-bound",
  }),
  "unconstrained_convex_minimization/proximal_point": ask(proximalPoint, { class: "convex" }),
  "tutorials/gradient_descent_contraction": ask(gradientDescent, {
    class: STRONGLY_CONVEX,
    ...CONTRACTION,
  }),

  // Polyak's step depends on the function. These ask about the functions on which it comes out as gamma.
  "adaptive_methods/polyak_steps_in_distance_to_optimum": ask(gradientDescent, {
    class: STRONGLY_CONVEX,
    ...DISTANCE,
    given: ["gamma |∇f(x0)|^2 = 2 (f(x0) - f*)"],
  }),
  "adaptive_methods/polyak_steps_in_function_value": ask(gradientDescent, {
    class: STRONGLY_CONVEX,
    start: "gap",
    given: ["|∇f(x0)|^2 = 2 L * (2 - L gamma) * (f(x0) - f*)"],
  }),

  "potential_functions/gradient_descent_lyapunov_1": potential("(past + t) * (f(x) - f*) + L |x - x*|^2 / 2"),
  "potential_functions/gradient_descent_lyapunov_2": potential(
    "(2 (past + t) + 1) * L * (f(x) - f*) + (past + t) * (past + t + 2) |∇f(x)|^2 + L^2 |x - x*|^2",
  ),

  "nonconvex_optimization/gradient_descent": nonConvex,
  "low_dimensional_worst_cases_scenarios/gradient_descent": nonConvex,
  "nonconvex_optimization/gradient_descent_quadratic_lojasiewicz_naive": lojasiewicz,
  "nonconvex_optimization/gradient_descent_quadratic_lojasiewicz_intermediate": lojasiewicz,
};
