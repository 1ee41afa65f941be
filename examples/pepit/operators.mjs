// Fixed points of maps, and zeros of monotone operators.

import { ask } from "./ask.mjs";
import { combine } from "./vectors.mjs";

/** Each step goes back towards x₀ by the share `weight(i, hyper)`. */
const anchored = (name, weight) => ({
  name,
  *method(x0, T, _, hyper) {
    for (let i = 0, x = x0; ; i++) {
      x = combine(weight(i, hyper), x0, 1 - weight(i, hyper), T.operator(x));
      yield x;
    }
  },
});

export const halpern = anchored("halpern-iteration", (i) => 1 / (i + 2));
export const contractiveHalpern = anchored(
  "contractive-halpern",
  (i, { gamma }) => (gamma ** 2 - 1) / (gamma ** (2 * i + 4) - 1),
);

/** Each step goes towards T(x) by the share `weight(i, hyper)`. */
const averaged = (name, weight) => ({
  name,
  *method(x, T, _, hyper) {
    for (let i = 0; ; i++) {
      x = combine(1 - weight(i, hyper), x, weight(i, hyper), T.operator(x));
      yield x;
    }
  },
});

export const mann = averaged("mann", (_, { gamma }) => gamma);
export const increasingMann = averaged("increasing-mann", (i) => 1 - 1 / (i + 2));

export const resolventIteration = {
  name: "resolvent-iteration",
  *method(x, A, _, { alpha }) {
    for (;;) {
      x = A.resolvent(x, alpha);
      yield x;
    }
  },
};

/** Kim's method. It yields the point y beside its resolvent x. */
export const acceleratedResolvents = {
  name: "accelerated-resolvents",
  *method(x, A, _, { alpha }) {
    for (let i = 0, y = x, before = x; ; i++) {
      const next = A.resolvent(y, alpha);
      yield { x: next, y };
      const beta = i / (i + 2);
      [x, y, before] = [next, combine(1 + beta, next, -2 * beta, x, beta, before), y];
    }
  },
};

/** Park and Ryu's method. It yields the point y beside its resolvent x. */
export const stronglyMonotoneResolvents = {
  name: "strongly-monotone-resolvents",
  *method(x, A, { mu }) {
    const c = 1 + 2 * mu;
    const phi = (i) => (c ** (2 * i + 2) - 1) / (c ** 2 - 1);
    for (let i = 0, y = x, before = x; ; i++) {
      const next = A.resolvent(y, 1);
      yield { x: next, y };
      const [a, b, d] = [phi(i) - 1, 2 * mu * phi(i), c * phi(i - 1)].map((weight) => weight / phi(i + 1));
      [x, y, before] = [next, combine(1 + a + b, next, -a - d, x, -b, y, d, before), y];
    }
  },
};

export const optimisticGradient = {
  name: "optimistic",
  *method(x0, A, _, { gamma }) {
    let x = A.project(x0);
    for (let u = x, g = A.operator(u); ; ) {
      const [before, old] = [u, g];
      u = A.project(combine(1, x, -gamma, old));
      g = A.operator(u);
      x = combine(1, u, gamma, old, -gamma, g);
      yield { x: u, before };
    }
  },
};

export const pastExtragradient = {
  name: "past-extragradient",
  *method(x0, A, _, { gamma }) {
    let x = A.project(x0);
    for (let g = A.operator(x); ; ) {
      const before = x;
      g = A.operator(A.project(combine(1, x, -gamma, g)));
      x = A.project(combine(1, x, -gamma, g));
      yield { x, before };
    }
  },
};

const HALF_RESIDUAL = { class: "T: nonexpansive", measure: "|x - T(x)|^2 / 4" };
const LAST_MOVE = { class: "monotone", measure: "|x - x[t-1]|^2" };
const INEQUALITY = { class: "lipschitz-monotone + convex-set", measure: "|x - before|^2" };

export const examples = {
  "fixed_point_problems/halpern_iteration": ask(halpern, { class: "nonexpansive" }),
  "low_dimensional_worst_cases_scenarios/halpern_iteration": ask(halpern, { class: "nonexpansive" }),
  "fixed_point_problems/inconsistent_halpern_iteration": ask(halpern, { class: "inconsistent-nonexpansive" }),
  "fixed_point_problems/optimal_contractive_halpern_iteration": ask(contractiveHalpern, {
    class: "contractive(rho=1/gamma)",
  }),
  "fixed_point_problems/krasnoselskii_mann_constant_step_sizes": ask(mann, HALF_RESIDUAL),
  "fixed_point_problems/krasnoselskii_mann_increasing_step_sizes": ask(increasingMann, HALF_RESIDUAL),
  "monotone_inclusions_variational_inequalities/proximal_point": ask(resolventIteration, LAST_MOVE),
  "low_dimensional_worst_cases_scenarios/proximal_point": ask(resolventIteration, LAST_MOVE),
  "monotone_inclusions_variational_inequalities/accelerated_proximal_point": ask(acceleratedResolvents, {
    class: "monotone",
    measure: "|x - y|^2",
  }),
  "monotone_inclusions_variational_inequalities/optimal_strongly_monotone_proximal_point": ask(
    stronglyMonotoneResolvents,
    { class: "strongly-monotone", measure: "|x - y|^2" },
  ),
  "monotone_inclusions_variational_inequalities/optimistic_gradient": ask(optimisticGradient, INEQUALITY),
  "monotone_inclusions_variational_inequalities/optimistic_gradient_refined": ask(optimisticGradient, INEQUALITY),
  "monotone_inclusions_variational_inequalities/optimistic_gradient_refined_cocoercive": ask(optimisticGradient, {
    ...INEQUALITY,
    class: "cocoercive + convex-set",
  }),
  "monotone_inclusions_variational_inequalities/past_extragradient": ask(pastExtragradient, INEQUALITY),
};
