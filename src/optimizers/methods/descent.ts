import { momentum } from "../../algorithms/momentum.js";
import { sgd } from "../../algorithms/sgd.js";
import type { Subject } from "../../contract/subject.js";

// These are update rules under their textbook names and tunings.

export const gd: Subject = {
  name: "gd",
  description: "Gradient descent: x ← x − η∇f(x)",
  hyper: { learningRate: "1 / L" },
  create: sgd.subject.create,
};

export const subgradient: Subject = {
  name: "subgradient",
  description: "Subgradient descent: x ← x − ηg, with g any subgradient at x",
  hyper: { learningRate: "R / (G sqrt(T))" },
  create: sgd.subject.create,
};

/** The fastest tuning on quadratics (Polyak). */
export const POLYAK_TUNING = {
  learningRate: "4 / (sqrt(L) + sqrt(mu))^2",
  momentum: "((sqrt(kappa) - 1) / (sqrt(kappa) + 1))^2",
};

export const heavyBall: Subject = {
  name: "heavy-ball",
  description: "Polyak's heavy ball: x_{t+1} = x_t − η∇f(x_t) + β(x_t − x_{t−1})",
  hyper: POLYAK_TUNING,
  create: momentum.subject.create,
};
