import type { Check } from "../check.js";
import { edgeCheck } from "./edges.js";
import { invarianceCheck } from "./invariance.js";
import { postconditionCheck } from "./postconditions.js";
import { stateCheck } from "./state.js";
import { trajectoryCheck } from "./trajectory.js";

export { type Identity, identify } from "../../identify/identify.js";

export const CONFORMANCE_CHECKS: readonly Check[] = [
  trajectoryCheck,
  invarianceCheck,
  stateCheck,
  postconditionCheck,
  edgeCheck,
];
