// Descent along one block of coordinates at a time.

import { combine } from "./vectors.mjs";

export const randomBlocks = {
  name: "random-blocks",
  *method(x, f, _, { blocks, gamma }) {
    for (;;) {
      x = combine(1, x, -gamma, f.partialGradient(x, Math.floor(blocks * f.random())));
      yield x;
    }
  },
};

export const cyclicBlocks = {
  name: "cyclic-blocks",
  *method(x, f, _, hyper) {
    for (let block = 0; ; block = (block + 1) % hyper.blocks) {
      x = combine(1, x, -1 / hyper[`L${block}`], f.partialGradient(x, block));
      yield x;
    }
  },
};

const POTENTIAL = "((past + t) * gamma L / d + 1) * (f(x) - f*) + L |x - x*|^2 / 2";

export const examples = {
  "stochastic_and_randomized_convex_minimization/randomized_coordinate_descent_smooth_convex": ({ t, ...hyper }) => [
    randomBlocks,
    {
      class: "smooth-convex(blocks=d)",
      steps: 1,
      start: POTENTIAL,
      measure: POTENTIAL,
      hyper: { ...hyper, past: t - 1 },
    },
  ],
  "stochastic_and_randomized_convex_minimization/randomized_coordinate_descent_smooth_strongly_convex": (hyper) => [
    randomBlocks,
    { class: "smooth-strongly-convex(blocks=d)", steps: 1, metric: "distance-squared", hyper },
  ],
  "unconstrained_convex_minimization/cyclic_coordinate_descent": ({ L, n }) => [
    cyclicBlocks,
    { class: `block-smooth-convex(${L.map((each, block) => `L${block}=${each}`)})`, steps: n },
  ],
};
