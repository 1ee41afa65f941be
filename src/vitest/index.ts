import { expect } from "vitest";
import { type CheckMatchers, checkMatchers } from "./check-matchers.js";
import { type FitMatchers, fitMatchers } from "./fit-matchers.js";
import { type GateMatchers, gateMatchers } from "./gate-matchers.js";
import { type WorstCaseMatchers, worstCaseMatchers } from "./worst-case-matchers.js";

expect.extend({ ...checkMatchers, ...gateMatchers, ...worstCaseMatchers, ...fitMatchers });

declare module "vitest" {
  // The type parameters of Matchers differ between vitest's versions, and all have defaults, so none is named.
  interface Matchers extends CheckMatchers, GateMatchers, WorstCaseMatchers, FitMatchers {}
}
