// Online learning. The loss of round t is the part f<t>, and x* is the best fixed point in hindsight.

import { combine, times } from "./vectors.mjs";

export const onlineGradient = {
  name: "online-gradient",
  *method(x, f, { horizon }, { G, D }) {
    for (let t = 0; ; t++) {
      x = f.project(combine(1, x, -D / (G * Math.sqrt(horizon)), f.part(t).gradient(x)));
      yield x;
    }
  },
};

export const onlineFrankWolfe = {
  name: "online-frank-wolfe",
  *method(x0, f, { horizon }, { G, D }) {
    const eta = (D / (2 * G)) * (3 / horizon) ** 0.75;
    const share = Math.min(1, Math.sqrt(3 / horizon));
    for (let t = 0, x = x0, total = combine(0, x0); ; t++) {
      total = combine(1, total, 1, f.part(t).gradient(x));
      x = combine(1 - share, x, share, f.linearMinimizer(combine(1, x, -1, x0, eta, total)));
      yield x;
    }
  },
};

/** The set, and the losses of rounds 0 to t. */
const lossesUpTo = (t) => Object.fromEntries([["C", 1], ...times(t + 1, (s) => [`f${s}`, 1])]);

export const followTheLeader = {
  name: "follow-the-leader",
  *method(x0, f) {
    for (let t = 0; ; t++) yield f.minimize(lossesUpTo(t), combine(0, x0));
  },
};

/** It adds ‖x − x₀‖²/(2η) to the losses. */
export const followTheRegularizedLeader = {
  name: "follow-the-regularized-leader",
  *method(x0, f, { horizon }, { G, D }) {
    const eta = D / (G * Math.sqrt(horizon));
    for (let t = 0; ; t++) yield f.minimize(lossesUpTo(t), combine(1 / eta, x0), 1 / eta);
  },
};

const regret =
  (subject) =>
  ({ M, D, n }) => [
    subject,
    {
      class: [...times(n, (t) => `f${t}: lipschitz-convex`), "C: compact-set"].join(" + "),
      measure: times(n, (t) => `f${t}(x[${t}]) - f${t}(x*)`).join(" + "),
      steps: n,
      hyper: { G: M, D },
    },
  ];

export const examples = {
  "online_learning/online_gradient_descent": regret(onlineGradient),
  "online_learning/online_frank_wolfe": regret(onlineFrankWolfe),
  "online_learning/online_follow_leader": regret(followTheLeader),
  "online_learning/online_follow_regularized_leader": regret(followTheRegularizedLeader),
};
