import { expect } from "vitest";
import { type CheckMatchers, checkMatchers } from "./check-matchers.js";
import { type FitMatchers, fitMatchers } from "./fit-matchers.js";
import { type GateMatchers, gateMatchers } from "./gate-matchers.js";
import { type WorstCaseMatchers, worstCaseMatchers } from "./worst-case-matchers.js";

expect.extend({ ...checkMatchers, ...gateMatchers, ...worstCaseMatchers, ...fitMatchers });

declare module "vitest" {
  // biome-ignore lint/suspicious/noExplicitAny: the type parameter must match vitest's own declaration
  interface Matchers<T = any> extends CheckMatchers, GateMatchers, WorstCaseMatchers, FitMatchers {}
}
