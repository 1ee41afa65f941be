// Oracles that err. A class can state the usual errors. Any other is a free vector from `f.start`, which `given` limits.

import { ask } from "./ask.mjs";
import { gradientDescent, proximalPoint, steepestDescent } from "./gradient.mjs";
import { simpleFastGradient } from "./momentum.mjs";
import { combine, times } from "./vectors.mjs";

/** The prox of f errs by e, and that of h is exact. */
export const inexactDouglasRachford = {
  name: "inexact-douglas-rachford",
  *method(x, f, _, { gamma }) {
    for (let i = 1; ; i++) {
      const aim = f.start(`aim${i}`);
      const p = f.part("f").prox(aim, gamma);
      const y = f.part("h").prox(combine(2, p, -1, aim), gamma);
      const [error, allowed] = [combine(1, aim, -1, x), combine(1, y, -1, x, 1, aim, -1, p)];
      x = combine(1, x, 1, y, -1, p);
      yield { x, error, allowed };
    }
  },
};

const RELATIVE = { class: "smooth-strongly-convex(relativeError=epsilon)", start: "gap" };

const inexactGradient = ({ L, mu, epsilon, n }) =>
  ask(gradientDescent, RELATIVE)({ L, mu, epsilon, n, gamma: 2 / ((1 + epsilon) * L + (1 - epsilon) * mu) });

export const examples = {
  "unconstrained_convex_minimization/inexact_gradient_descent": inexactGradient,
  "low_dimensional_worst_cases_scenarios/inexact_gradient": inexactGradient,
  "unconstrained_convex_minimization/inexact_gradient_exact_line_search": ask(steepestDescent, RELATIVE),
  "unconstrained_convex_minimization/inexact_accelerated_gradient": ask(simpleFastGradient, {
    class: "smooth-convex(relativeError=epsilon)",
  }),
  "unconstrained_convex_minimization/epsilon_subgradient_method": ({ M, ...constants }) =>
    ask(gradientDescent, { class: "lipschitz-convex(subgradientError=eps)", iterate: "best" })({ ...constants, G: M }),
  "inexact_proximal_methods/relatively_inexact_proximal_point_algorithm": ask(proximalPoint, {
    class: "convex(proxError=sigma)",
  }),
  "inexact_proximal_methods/partially_inexact_douglas_rachford_splitting": (constants) =>
    ask(inexactDouglasRachford, {
      class: "f: smooth-strongly-convex + h: convex",
      start: "|x0 - x* - gamma ∇f(x*)|^2",
      measure: "|x - x* - gamma ∇f(x*)|^2",
      given: times(constants.n, (i) => `|error[${i + 1}]|^2 <= sigma^2 |allowed[${i + 1}]|^2`),
    })(constants),
};
