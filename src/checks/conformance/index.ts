import type { Check } from "../check.js";
import { defineCheck } from "../property.js";
import { staysFinite } from "./edges.js";
import { invariances } from "./invariance.js";
import { postcondition } from "./postconditions.js";
import { leavesInputs, survivesInterruptions } from "./state.js";
import { TRAJECTORIES } from "./trajectory.js";

const KEYS = { input: "scenarios" };

export const CONFORMANCE_CHECKS: readonly Check[] = [
  defineCheck("trajectory", TRAJECTORIES, KEYS),
  defineCheck("invariance", [invariances], KEYS),
  defineCheck("state", [survivesInterruptions, leavesInputs], KEYS),
  defineCheck("postcondition", [postcondition], KEYS),
  defineCheck("numerical-edge", [staysFinite], KEYS),
];
