import { METRICS } from "../contract/claim.js";
import type { Theorem, Trap } from "./theorem.js";

const tuned = {
  class: "smooth-strongly-convex",
  hyper: { learningRate: "2 / (mu + L)" },
  from: 0,
  source: "Liapis 2024, Theorem 3",
} as const;

export const theorems: Theorem[] = [
  {
    ...tuned,
    id: "gd-strongly-convex",
    subjects: ["gd", "sgd"],
    bound: "(L / 2) * ((kappa - 1) / (kappa + 1))^(2 t) * R^2",
    rate: "linear",
    factor: "((kappa - 1) / (kappa + 1))^2",
    kappaExponent: 1,
    tight: true,
  },
  { ...tuned, id: "gd-strongly-convex/printed", subjects: ["gd"], bound: "(L / 2) * (1 - 1 / kappa)^t * R^2" },
  ...METRICS.map(
    (metric): Theorem => ({
      id: `gd-strongly-convex/${metric}-per-step`,
      subjects: ["gd"],
      class: "smooth-strongly-convex",
      hyper: { learningRate: { min: "0.05 / L", max: "1.999 / L" } },
      metric,
      bound: "max(abs(1 - learningRate mu), abs(1 - learningRate L))^2 * previous",
      source: "Taylor, Hendrickx and Glineur",
    }),
  ),
];

export const traps: Trap[] = [
  {
    ...tuned,
    id: "rate-tables/kappa",
    subject: "gd",
    bound: "(L / 2) * exp(-t) * R^2",
    source: "Liapis 2024, Table I and footnote 5",
    flaw: "(1 − 1/κ)^t is close to e^(−t/κ), not to e^(−t).",
  },
  {
    id: "rate-tables/smoothness",
    subject: "subgradient",
    class: "lipschitz-strongly-convex",
    hyper: { learningRate: "2 / (mu * (t + 1))" },
    iterate: "best",
    bound: "(G^2 / mu) * exp(-t * (mu R / G)^2)",
    source: "Liapis 2024, Table II",
    flaw: "A linear rate needs smoothness too; strong convexity alone gives 1/t.",
  },
];
