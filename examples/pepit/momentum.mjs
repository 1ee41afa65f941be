// Accelerated methods. Where the problem has a second part, they take its prox after each gradient step.

import { ask } from "./ask.mjs";
import { combine, times } from "./vectors.mjs";

const nextTheta = (theta, factor = 4) => (1 + Math.sqrt(1 + factor * theta ** 2)) / 2;

/** Nesterov's method, with the momenta that `momenta(known)` yields. */
const accelerated = (name, momenta) => ({
  name,
  *method(x, f, known) {
    let y = x;
    for (const beta of momenta(known)) {
      const step = combine(1, y, -1 / known.L, f.gradient(y));
      const next = f.prox ? f.prox(step, 1 / known.L) : step;
      y = combine(1 + beta, next, -beta, x);
      x = next;
      yield x;
    }
  },
});

export const fastGradient = accelerated("fast-gradient", function* () {
  for (let theta = 1; ; theta = nextTheta(theta)) yield (theta - 1) / nextTheta(theta);
});

export const simpleFastGradient = accelerated("simple-fast-gradient", function* () {
  for (let i = 0; ; i++) yield i / (i + 3);
});

export const constantMomentum = accelerated("constant-momentum", function* ({ L, mu }) {
  for (;;) yield (1 - Math.sqrt(mu / L)) / (1 + Math.sqrt(mu / L));
});

/** Nesterov's method in three sequences, taken up from any state (x, z, lambda). */
export const threeSequences = {
  name: "three-sequences",
  *method(x, f, { L }, { gamma, lam }) {
    for (let z = f.start("z"), lambda = lam; ; ) {
      const next = nextTheta(lambda);
      const y = combine(1 - 1 / next, x, 1 / next, z);
      const g = f.gradient(y);
      [x, z, lambda] = [combine(1, y, -gamma, g), combine(1, z, -(next ** 2 - lambda ** 2) / L, g), next];
      yield { x, z };
    }
  },
};

export const heavyBall = {
  name: "polyak-momentum",
  *method(x, f, _, { alpha, beta }) {
    for (let previous = x; ; ) {
      [previous, x] = [x, combine(1 + beta, x, -beta, previous, -alpha, f.gradient(x))];
      yield x;
    }
  },
};

export const averagingHeavyBall = {
  name: "averaging-momentum",
  *method(x, f, { L }) {
    for (let t = 0, previous = x; ; t++) {
      const beta = t / (t + 2);
      [previous, x] = [x, combine(1 + beta, x, -beta, previous, -1 / (L * (t + 2)), f.gradient(x))];
      yield x;
    }
  },
};

/** θ₀ to θ_n of the optimized gradient method, whose last step is longer. */
function optimizedThetas(n) {
  const thetas = [1];
  for (let i = 1; i <= n; i++) thetas.push(nextTheta(thetas[i - 1], i === n ? 8 : 4));
  return thetas;
}

/** A gradient step, and then momentum from both sequences, with a pair of weights for each step. */
function* twoMomenta(y, f, L, weights) {
  let x = y;
  for (const [a, b] of weights) {
    const next = combine(1, y, -1 / L, f.gradient(y));
    [x, y] = [next, combine(1 + a + b, next, -a, x, -b, y)];
    yield y;
  }
}

export const optimizedGradient = {
  name: "optimized-gradient",
  method(x0, f, { L, horizon }) {
    const theta = optimizedThetas(horizon);
    const weights = times(horizon, (i) => [(theta[i] - 1) / theta[i + 1], theta[i] / theta[i + 1]]);
    return twoMomenta(x0, f, L, weights);
  },
};

export const optimizedForGradient = {
  name: "optimized-for-gradient",
  method(x0, f, { L, horizon }) {
    const theta = optimizedThetas(horizon).reverse();
    const weights = times(horizon, (i) => {
      const b = (2 * theta[i + 1] - 1) / (2 * theta[i] - 1);
      return [b * (1 - 1 / theta[i]), b];
    });
    return twoMomenta(x0, f, L, weights);
  },
};

export const informationTheoretic = {
  name: "information-theoretic",
  *method(x, f, { L, mu }) {
    const q = mu / L;
    for (let z = x, A = 0; ; ) {
      const next = ((1 + q) * A + 2 * (1 + Math.sqrt((1 + A) * (1 + q * A)))) / (1 - q) ** 2;
      const b = A / ((1 - q) * next);
      const d = ((1 - q) ** 2 * next - (1 + q) * A) / (2 * (1 + q + q * A));
      const y = combine(1 - b, z, b, x);
      const g = f.gradient(y);
      [x, z, A] = [combine(1, y, -1 / L, g), combine(1 - q * d, z, q * d, y, -d / L, g), next];
      yield z;
    }
  },
};

export const tripleMomentum = {
  name: "three-momenta",
  *method(u, f, { L, mu }) {
    const r = 1 - Math.sqrt(mu / L);
    const [a, b, c, d] = [(1 + r) / L, r ** 2 / (2 - r), r ** 2 / ((1 + r) * (2 - r)), r ** 2 / (1 - r ** 2)];
    for (let previous = u; ; ) {
      const y = combine(1 + c, u, -c, previous);
      [previous, u] = [u, combine(1 + b, u, -b, previous, -a, f.gradient(y))];
      yield combine(1 + d, u, -d, previous);
    }
  },
};

/** Taken up from any state: x, and the point p before it. */
export const robustMomentum = {
  name: "robust-momentum",
  *method(x, f, _, { a, b, c }) {
    for (let p = f.start("p"); ; ) {
      [p, x] = [x, combine(1 + b, x, -b, p, -a, f.gradient(combine(1 + c, x, -c, p)))];
      yield { x, p };
    }
  },
};

function robustPotential({ L, mu, lam }) {
  const k = L / mu;
  const r = lam * (1 - 1 / k) + (1 - lam) * (1 - 1 / Math.sqrt(k));
  const hyper = {
    L,
    mu,
    r,
    a: (k * (1 - r) ** 2 * (1 + r)) / L,
    b: (k * r ** 3) / (k - 1),
    c: r ** 3 / ((k - 1) * (1 - r) ** 2 * (1 + r)),
    l: (mu ** 2 * (k - k * r ** 2 - 1)) / (2 * r * (1 - r)),
  };
  const y = "x + c * (x - p)";
  const z = `x + (b * (x - p) - a ∇f(${y})) / (1 - r^2)`;
  const V = `l |${z} - x*|^2 + (L - mu) * (f(${y}) - f* - mu |${y} - x*|^2 / 2) - |∇f(${y}) - mu * (${y} - x*)|^2 / 2`;
  return [robustMomentum, { class: STRONGLY_CONVEX, steps: 1, start: V, measure: V, hyper }];
}

/** Güler's method, with a list of steps. */
export const acceleratedProximalPoint = (steps) => ({
  name: "accelerated-proximal-point",
  *method(x, f, _, { A0 }) {
    let [v, A] = [x, A0];
    for (const step of steps) {
      const a = (Math.sqrt((A * step) ** 2 + 4 * A * step) - A * step) / 2;
      const y = combine(1 - a, x, a, v);
      x = f.prox(y, step);
      [v, A] = [combine(1, v, 1 / a, x, -1 / a, y), (1 - a) * A];
      yield x;
    }
  },
});

const CONVEX = "f: smooth-convex";
const STRONGLY_CONVEX = "f: smooth-strongly-convex";
const COMPOSITE = "f: smooth-strongly-convex + h: convex";
const THREE_SEQUENCES = "lambda^2 * (f(x) - f*) + L |z - x*|^2 / 2";

export const examples = {
  "unconstrained_convex_minimization/accelerated_gradient_convex": ask(fastGradient, { class: STRONGLY_CONVEX }),
  "unconstrained_convex_minimization/accelerated_gradient_convex_simplified": ask(simpleFastGradient, {
    class: STRONGLY_CONVEX,
  }),
  "unconstrained_convex_minimization/accelerated_gradient_strongly_convex": ask(constantMomentum, {
    class: STRONGLY_CONVEX,
    start: "f(x0) - f* + mu |x0 - x*|^2 / 2",
  }),
  "composite_convex_minimization/accelerated_proximal_gradient": ask(fastGradient, { class: COMPOSITE }),
  "composite_convex_minimization/accelerated_proximal_gradient_simplified": ask(simpleFastGradient, {
    class: COMPOSITE,
  }),
  "potential_functions/accelerated_gradient_method": ask(threeSequences, {
    class: CONVEX,
    sequences: { lambda: { first: "lam", next: "(1 + sqrt(1 + 4 lambda^2)) / 2" } },
    start: THREE_SEQUENCES,
    measure: THREE_SEQUENCES,
  }),
  "unconstrained_convex_minimization/heavy_ball_momentum": ask(heavyBall, { class: STRONGLY_CONVEX, start: "gap" }),
  "unconstrained_convex_minimization/heavy_ball_momentum_qg_convex": ask(averagingHeavyBall, {
    class: "quadratic-upper-bound",
  }),
  "unconstrained_convex_minimization/optimized_gradient": ask(optimizedGradient, { class: CONVEX }),
  "low_dimensional_worst_cases_scenarios/optimized_gradient": ask(optimizedGradient, { class: CONVEX }),
  "unconstrained_convex_minimization/optimized_gradient_for_gradient": ask(optimizedForGradient, {
    class: CONVEX,
    start: "gap",
    metric: "gradient-squared",
  }),
  "unconstrained_convex_minimization/information_theoretic_exact_method": ask(informationTheoretic, {
    class: STRONGLY_CONVEX,
    metric: "distance-squared",
  }),
  "unconstrained_convex_minimization/triple_momentum": ask(tripleMomentum, { class: STRONGLY_CONVEX }),
  "unconstrained_convex_minimization/robust_momentum": robustPotential,
  "unconstrained_convex_minimization/accelerated_proximal_point": ({ A0, gammas, n }) => [
    acceleratedProximalPoint(gammas),
    { class: "f: convex", steps: n, start: "f(x0) - f* + A0 |x0 - x*|^2 / 2", hyper: { A0 } },
  ],
};
