// The example of a check that docs/architecture.md tells a contributor to copy.

import { defineCheck, type Property } from "../../src/checks/property.js";
import { execute } from "../../src/execute/execute.js";
import { formatNumber } from "../../src/math/format.js";
import { dot } from "../../src/math/vector.js";
import { scenariosFor } from "../../src/scenarios/recipes.js";
import { describeScenario, planOf, type Scenario, scenarioSchema } from "../../src/scenarios/recorded.js";

const firstStep: Property<Scenario> = {
  id: "first-step",
  statement: "its first step does not go uphill",
  // A rule that is like a method is run on an oracle, and is not handed the plan's gradients.
  applies: ({ shape, reference }) => shape === "create" && (reference?.shape ?? shape) === "create",
  referenceFree: true,
  schema: scenarioSchema,
  inputs: (subject, { seed }) => scenariosFor(subject, [{ label: "noise", gradients: "noisy", steps: 1 }], seed),
  judge(subject, scenario) {
    const plan = planOf(scenario);
    const [x] = execute(subject, plan).rows;
    const rise = dot(plan.gradients[0], x) - dot(plan.gradients[0], plan.x0);
    return rise > 0 ? { fault: [`To first order, f rises by ${formatNumber(rise)}.`] } : {};
  },
  simpler: (scenario) =>
    scenario.shapes.length > 1 ? scenario.shapes.map((one) => ({ ...scenario, shapes: [one] })) : [],
  describe: describeScenario,
};

export const downhillCheck = defineCheck("downhill", [firstStep]);
