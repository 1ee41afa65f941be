import * as gdLipschitz from "./gd-lipschitz.js";
import * as gdSmooth from "./gd-smooth.js";
import * as gdStronglyConvex from "./gd-strongly-convex.js";
import * as heavyBall from "./heavy-ball.js";
import * as lowerBounds from "./lower-bounds.js";
import * as nesterov from "./nesterov.js";
import * as optimalMethods from "./optimal-methods.js";
import * as proximal from "./proximal.js";
import * as scheduleFree from "./schedule-free.js";
import * as solvers from "./solvers.js";
import * as splitting from "./splitting.js";
import * as stochastic from "./stochastic.js";
import type { SumTheorem, Theorem, Trap } from "./theorem.js";

const TABLE: readonly { theorems: readonly Theorem[]; traps?: readonly Trap[] }[] = [
  gdLipschitz,
  gdSmooth,
  gdStronglyConvex,
  heavyBall,
  nesterov,
  optimalMethods,
  proximal,
  scheduleFree,
  stochastic,
  solvers,
  lowerBounds,
];

export const THEOREMS: readonly Theorem[] = TABLE.flatMap(({ theorems }) => theorems);
export const TRAPS: readonly Trap[] = [...TABLE, splitting].flatMap(({ traps = [] }) => traps);
export const SUM_THEOREMS: readonly SumTheorem[] = splitting.theorems;
