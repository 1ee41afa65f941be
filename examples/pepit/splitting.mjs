// Methods that take the parts of a sum one at a time.

import { ask, CONTRACTION } from "./ask.mjs";
import { combine } from "./vectors.mjs";

export const proximalGradient = {
  name: "forward-backward",
  *method(x, f, _, { gamma }) {
    for (;;) {
      x = f.prox(combine(1, x, -gamma, f.gradient(x)), gamma);
      yield x;
    }
  },
};

/** It takes the resolvent of the first part, and then of the second. Its iterate x is the point that governs both. */
export const douglasRachford = {
  name: "relaxed-douglas-rachford",
  *method(x, f, _, { alpha, theta }) {
    for (;;) {
      const p = f.part(0).resolvent(x, alpha);
      const y = f.part(1).resolvent(combine(2, p, -1, x), alpha);
      x = combine(1, x, theta, y, -theta, p);
      yield { x, p, y };
    }
  },
};

export const acceleratedDouglasRachford = {
  name: "accelerated-douglas-rachford",
  *method(u, f, { L }, { alpha }) {
    const theta = (1 - alpha * L) / (1 + alpha * L);
    for (let i = 0, w = u; ; i++) {
      const p = f.part("f").prox(u, alpha);
      const y = f.part("h").prox(combine(2, p, -1, u), alpha);
      const next = combine(1, u, theta, y, -theta, p);
      const beta = Math.max(i - 1, 0) / (i + 2);
      [u, w] = [combine(1 + beta, next, -beta, w), next];
      yield y;
    }
  },
};

/** Davis and Yin's method: two resolvents, with a gradient of the third part between them. */
export const threeOperators = {
  name: "three-operators",
  *method(x, f, _, { alpha, theta }) {
    for (;;) {
      const p = f.part(0).resolvent(x, alpha);
      const y = f.part(1).resolvent(combine(2, p, -1, x, -alpha, f.part(2).gradient(p)), alpha);
      x = combine(1, x, theta, y, -theta, p);
      yield x;
    }
  },
};

export const frankWolfe = {
  name: "conditional-gradient",
  *method(x, f) {
    for (let i = 0; ; i++) {
      x = combine(i / (i + 2), x, 2 / (i + 2), f.linearMinimizer(f.gradient(x)));
      yield x;
    }
  },
};

export const alternatingProjections = {
  name: "alternating-projections",
  *method(x, f) {
    for (;;) {
      x = f.part("K").project(f.part("C").project(x));
      yield x;
    }
  },
};

export const averagedProjections = {
  name: "averaged-projections",
  *method(x, f) {
    for (;;) {
      x = combine(0.5, f.part("C").project(x), 0.5, f.part("K").project(x));
      yield x;
    }
  },
};

export const dykstra = {
  name: "dykstra",
  *method(x, f) {
    for (let p = combine(0, x), q = p; ; ) {
      const y = f.part("C").project(combine(1, x, 1, p));
      p = combine(1, x, 1, p, -1, y);
      x = f.part("K").project(combine(1, y, 1, q));
      q = combine(1, y, 1, q, -1, x);
      yield x;
    }
  },
};

const TWO_SETS = { class: "C: convex-set + K: convex-set", measure: "|project(C, x) - project(K, x)|^2" };
const conditionalGradient = ask(frankWolfe, { class: "smooth-convex + compact-set" });

export const examples = {
  "composite_convex_minimization/proximal_gradient": ask(proximalGradient, {
    class: "smooth-strongly-convex + convex",
    metric: "distance-squared",
  }),
  "composite_convex_minimization/proximal_gradient_quadratics": ask(proximalGradient, {
    class: "quadratic + convex",
    metric: "distance-squared",
  }),
  "composite_convex_minimization/douglas_rachford_splitting": ask(douglasRachford, {
    class: "smooth-convex + convex",
    start: "|p[1] - x*|^2",
    measure: "F(y) - F*",
  }),
  "composite_convex_minimization/douglas_rachford_splitting_contraction": ask(douglasRachford, {
    class: "convex + smooth-strongly-convex",
    ...CONTRACTION,
  }),
  "composite_convex_minimization/accelerated_douglas_rachford_splitting": ask(acceleratedDouglasRachford, {
    class: "f: smooth-strongly-convex + h: convex",
    start: "|x0 - x* - alpha ∇f(x*)|^2",
  }),
  "composite_convex_minimization/three_operator_splitting": ask(threeOperators, {
    class: "convex + smooth-strongly-convex(L=L1, mu=mu1) + smooth-convex(L=L3)",
    ...CONTRACTION,
  }),
  "monotone_inclusions_variational_inequalities/douglas_rachford_splitting": ask(douglasRachford, {
    class: "strongly-monotone + lipschitz-monotone",
    ...CONTRACTION,
  }),
  "monotone_inclusions_variational_inequalities/douglas_rachford_splitting_2": ask(douglasRachford, {
    class: "strongly-monotone + cocoercive",
    ...CONTRACTION,
  }),
  "monotone_inclusions_variational_inequalities/three_operator_splitting": ask(threeOperators, {
    class: "cocoercive + monotone + smooth-strongly-convex",
    ...CONTRACTION,
  }),
  "composite_convex_minimization/frank_wolfe": conditionalGradient,
  "low_dimensional_worst_cases_scenarios/frank_wolfe": conditionalGradient,
  "low_dimensional_worst_cases_scenarios/alternate_projections": ask(alternatingProjections, TWO_SETS),
  "low_dimensional_worst_cases_scenarios/averaged_projections": ask(averagedProjections, TWO_SETS),
  "low_dimensional_worst_cases_scenarios/dykstra": ask(dykstra, TWO_SETS),
};
