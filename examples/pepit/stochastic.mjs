// One step on a mean of n terms. The expectation is an exact sum over the choices of a term.

import { combine, mean, times } from "./vectors.mjs";

export const stochasticGradient = {
  name: "stochastic-gradient",
  *method(x, f, _, { gamma }) {
    for (;;) {
      x = combine(1, x, -gamma, f.sample().gradient(x));
      yield x;
    }
  },
};

/** A table as the points p0, p1, … of a yield. */
const named = (table) => Object.fromEntries(table.map((entry, i) => [`p${i}`, entry]));

/** Its table holds the point at which each term was last seen. */
export const saga = {
  name: "saga-from-any-table",
  *method(x, f, _, { n, gamma }) {
    const table = times(n, (i) => f.start(`p${i}`));
    const gradients = table.map((p, i) => f.term(i).gradient(p));
    for (;;) {
      const j = Math.floor(n * f.random());
      const g = f.term(j).gradient(x);
      const estimate = combine(1, g, -1, gradients[j], 1, mean(gradients));
      [table[j], gradients[j]] = [x, g];
      x = f.prox(combine(1, x, -gamma, estimate), gamma);
      yield { x, ...named(table) };
    }
  },
};

/** Its table holds the last gradient of each term. */
export const pointSaga = {
  name: "point-saga",
  *method(x, f, _, { n, gamma }) {
    const table = times(n, (i) => f.start(`p${i}`));
    for (;;) {
      const j = Math.floor(n * f.random());
      const z = combine(1, x, gamma, table[j], -gamma, mean(table));
      x = f.part("f").term(j).prox(z, gamma);
      table[j] = combine(1 / gamma, z, -1 / gamma, x);
      yield { x, ...named(table) };
    }
  },
};

const TERMS = "f: mean-of-smooth-strongly-convex";
const meanOf = (n, formula) => `(${times(n, formula).join(" + ")}) / n`;

export const examples = {
  "stochastic_and_randomized_convex_minimization/sgd": ({ v, ...hyper }) => [
    stochasticGradient,
    { class: TERMS, steps: 1, metric: "distance-squared", hyper: { ...hyper, sigma: v } },
  ],
  "stochastic_and_randomized_convex_minimization/sgd_overparametrized": (hyper) => [
    stochasticGradient,
    { class: `${TERMS}(sigma=0)`, steps: 1, metric: "distance-squared", hyper },
  ],
  "stochastic_and_randomized_convex_minimization/saga": ({ L, mu, n }) => {
    const divergence = (i) => `f_${i}(p${i}) - f_${i}(x*) - <∇f_${i}(x*), p${i} - x*>`;
    const V = `${meanOf(n, divergence)} + |x - x*|^2 / (2 gamma * (1 - mu gamma) * n)`;
    const hyper = { L, mu, n, gamma: 1 / (2 * (mu * n + L)) };
    return [saga, { class: `${TERMS} + h: convex`, steps: 1, start: V, measure: V, hyper }];
  },
  "stochastic_and_randomized_convex_minimization/point_saga": ({ L, mu, n }) => {
    const V = `|x - x*|^2 + ${meanOf(n, (i) => `|p${i} - ∇f_${i}(x*)|^2`)} / (mu L)`;
    const gamma = Math.sqrt((n - 1) ** 2 + (4 * n * L) / mu) / (2 * L * n) - (1 - 1 / n) / (2 * L);
    return [pointSaga, { class: TERMS, steps: 1, start: V, measure: V, hyper: { L, mu, n, gamma } }];
  },
};
