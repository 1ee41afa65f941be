import { POLYAK_TUNING } from "../optimizers/methods/descent.js";
import type { Theorem, Trap } from "./theorem.js";

const subjects = ["heavy-ball", "momentum"];
/** With β = q², this is ((1 + (1 + q)t)·q^t)². */
const GROWTH = "(1 + (1 + sqrt(momentum)) * t)^2 * momentum^t";
const quadratic = { class: "quadratic", hyper: POLYAK_TUNING, from: 0, source: "Liapis 2024, Theorem 4" } as const;
const convex = {
  subjects,
  class: "smooth-convex",
  iterate: "average-value",
  bound: "(momentum gap0 / (1 - momentum) + (1 - momentum) * R^2 / (2 learningRate)) / t",
  source: "Ghadimi, Feyzmahdavian and Johansson",
} as const;

export const theorems: Theorem[] = [
  {
    ...quadratic,
    id: "heavy-ball-quadratic",
    subjects,
    bound: `${GROWTH} * gap0`,
    rate: "linear",
    factor: "momentum",
    kappaExponent: 0.5,
    tight: true,
  },
  { ...quadratic, id: "heavy-ball-quadratic/distance", subjects, metric: "distance-squared", bound: `${GROWTH} * R^2` },
  { ...convex, id: "heavy-ball-convex", hyper: { momentum: 0.9, learningRate: "(1 - momentum) / L" }, rate: -1 },
  {
    ...convex,
    id: "heavy-ball-convex/any-setting",
    hyper: {
      momentum: { min: 0, max: 0.99 },
      learningRate: { min: "0.05 (1 - momentum) / L", max: "(1 - momentum) / L" },
    },
  },
];

export const traps: Trap[] = [
  {
    ...quadratic,
    id: "heavy-ball-quadratic/exponent",
    subject: "heavy-ball",
    bound: "1000 L t^2 * momentum * R^2",
    flaw: "C·t²q²R² is 0 at t = 0, whatever C is, and then grows: the power of q should be 2t.",
  },
  {
    ...quadratic,
    id: "heavy-ball-quadratic/step",
    subject: "heavy-ball",
    hyper: { ...POLYAK_TUNING, learningRate: "1 / sqrt(mu L)" },
    bound: `1000 * ${GROWTH} * gap0`,
    flaw: "The step 1/√(μL) belongs to the damped form; the classical form diverges with it for κ above 5.36.",
  },
  {
    ...quadratic,
    id: "heavy-ball-quadratic/class",
    subject: "heavy-ball",
    class: "smooth-strongly-convex",
    bound: `1000 * ${GROWTH} * gap0`,
    source: "Lessard, Recht and Packard",
    flaw: "The theorem is about quadratics: on other strongly convex functions this tuning need not converge.",
  },
];
