import { setupOf } from "../../compare/solvers/history.js";
import { settingsUsed } from "../../compare/solvers/traits.js";
import { describeScenario, type Scenario, scenarioSchema } from "../../scenarios/solver.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Check } from "../check.js";
import { defineCheck } from "../property.js";
import { invariances, reference } from "./agreement.js";
import { lineSearchCheck } from "./line-search.js";
import { edges, honesty, solves } from "./results.js";
import { sampled } from "./sampled.js";
import { simplexSteps } from "./simplex.js";
import { directions } from "./steps.js";
import { testFunctionCheck } from "./test-functions.js";
import { workedExampleCheck } from "./worked/index.js";

const describe = (scenario: Scenario, subject: ResolvedSubject): string =>
  describeScenario({ ...scenario, hyper: settingsUsed(subject, setupOf(scenario)) });

const properties = [directions, simplexSteps, solves, edges, honesty, reference, ...invariances];

export const SOLVER_CHECKS: readonly Check[] = [
  workedExampleCheck,
  lineSearchCheck,
  defineCheck(
    "solver",
    properties.map((one) => sampled(one, { schema: scenarioSchema, describe })),
  ),
  testFunctionCheck,
];
