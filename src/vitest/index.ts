import { expect } from "vitest";
import { type CheckMatchers, checkMatchers } from "./check-matchers.js";

expect.extend({ ...checkMatchers });

declare module "vitest" {
  // biome-ignore lint/suspicious/noExplicitAny: the type parameter must match vitest's own declaration
  interface Matchers<T = any> extends CheckMatchers {}
}
