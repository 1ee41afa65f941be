import type { Theorem, Trap } from "./theorem.js";

const learningRate = "1 / L";
const plain = {
  hyper: { learningRate },
  bound: "L R^2 / (4 t)",
  rate: -1,
  tight: true,
  source: "Taylor, Hendrickx and Glineur",
} as const;
const accelerated = {
  subjects: ["fista"],
  class: "composite-smooth-convex",
  bound: "2 L R^2 / (t + 1)^2",
  rate: -2,
  tight: true,
  source: "Beck and Teboulle",
} as const;

export const theorems: Theorem[] = [
  { ...plain, id: "projection", subjects: ["projected-gradient"], class: "constrained-smooth-convex" },
  { ...plain, id: "proximal-gradient", subjects: ["proximal-gradient"], class: "composite-smooth-convex" },
  { ...accelerated, id: "fista", hyper: { learningRate } },
  { ...accelerated, id: "fista/theta", hyper: { learningRate, sequence: { oneOf: ["theta"] } } },
];

export const traps: Trap[] = [
  {
    id: "projection",
    subject: "projected-gradient",
    class: "constrained-smooth-convex",
    hyper: { learningRate },
    bound: "L R^2 / (4 t + 2)",
    source: "Drori and Teboulle 2014, applied under constraints",
    flaw: "The unconstrained bound does not survive a projection: the tight one is LR²/(4t).",
  },
];
