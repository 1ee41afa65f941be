import { lengthOf } from "../execute/shapes.js";
import type { Scenario } from "./recorded.js";

/** Smaller runs that may show the same fault: one tensor alone, a shorter side, and fewer steps. */
export function* simplerScenarios(scenario: Scenario): Generator<Scenario> {
  const { shapes, groups, steps, problem } = scenario;
  const isSchedule = shapes.length === 1 && shapes[0].length === 0;
  // A method's settings may depend on its horizon, and a schedule's run is as long as its settings say.
  if (problem || isSchedule) return;
  const shrunk = { ...scenario, shrunk: true };
  if (shapes.length > 1) {
    const bySize = [...shapes.keys()].sort((a, b) => lengthOf([shapes[a]]) - lengthOf([shapes[b]]));
    for (const k of bySize) yield { ...shrunk, shapes: [shapes[k]], ...(groups && { groups: [groups[k]] }) };
  } else {
    for (const [axis, side] of shapes[0].entries()) {
      // Code changes its path at a power of two, so those are the sides to try.
      const shorter = 2 ** Math.floor(Math.log2(side - 1));
      if (shorter >= SHORTEST_SIDE) yield { ...shrunk, shapes: [shapes[0].with(axis, shorter)] };
    }
  }
  if (steps > FEWEST_STEPS) yield { ...scenario, steps: Math.max(FEWEST_STEPS, Math.ceil(steps / 2)) };
}

/** Anything smaller is no easier to read, and may be a special case with a fault of its own. */
const SHORTEST_SIDE = 4;
const FEWEST_STEPS = 14;
