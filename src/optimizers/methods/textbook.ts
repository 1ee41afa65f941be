import type { Subject } from "../../contract/subject.js";
import { gd, heavyBall, subgradient } from "./descent.js";
import { fista, nesterov } from "./nesterov.js";
import { ogm } from "./ogm.js";
import { projectedGradient, proximalGradient } from "./proximal-gradient.js";
import { tripleMomentum } from "./triple-momentum.js";

/** What checks need to know of a method whose `hyper` is one tuning among many. */
export interface TextbookMethod {
  /** What the method applies after each gradient step. */
  operator?: "project" | "prox";
  /** The method runs with any momentum, and not only that of its tuning. */
  anyMomentum?: boolean;
  /** The method has Nesterov's look-ahead point, and any of his momentum sequences. */
  accelerated?: boolean;
  /** The method is often printed with its gradient steps as the iterates. */
  printedAsGradientSteps?: boolean;
}

/**
 * The methods are in the order in which `identify` tries them. A method that leaves out its operator is the same as a
 * later one.
 */
const TABLE: [Subject, TextbookMethod][] = [
  [projectedGradient, { operator: "project" }],
  [proximalGradient, { operator: "prox" }],
  [fista, { operator: "prox", accelerated: true }],
  [gd, {}],
  [subgradient, {}],
  [heavyBall, { anyMomentum: true }],
  [nesterov, { anyMomentum: true, accelerated: true }],
  [ogm, { printedAsGradientSteps: true }],
  [tripleMomentum, {}],
];

export const TEXTBOOK_METHODS: readonly string[] = TABLE.map(([{ name }]) => name);

export function textbookMethod(algorithm: string | undefined): TextbookMethod | undefined {
  return TABLE.find(([{ name }]) => name === algorithm)?.[1];
}
