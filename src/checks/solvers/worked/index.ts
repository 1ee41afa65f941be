import { judgeFacts, ON_A_FIXED_PROBLEM } from "../../facts.js";
import { defineCheck, type Property, skipped } from "../../property.js";
import { ackleyExample } from "./ackley.js";
import {
  bfgsExample,
  conjugateGradientExample,
  limitedMemoryExample,
  newtonExample,
  zigzagExample,
} from "./descent.js";
import type { WorkedExample } from "./example.js";
import { backtrackingExample, interpolationExample, wolfeExample } from "./line-searches.js";
import { networkExample } from "./network.js";
import { rosenbrockExample } from "./rosenbrock.js";

export const WORKED_EXAMPLES: readonly WorkedExample[] = [
  zigzagExample,
  backtrackingExample,
  wolfeExample,
  interpolationExample,
  newtonExample,
  bfgsExample,
  limitedMemoryExample,
  conjugateGradientExample,
  ackleyExample,
  rosenbrockExample,
  networkExample,
];

const NOT_OWED =
  "It is not owed this problem, having no line search or no guard for the Hessian; or it did not finish.";

function propertyOf({ run, ...named }: WorkedExample): Property<undefined> {
  return {
    ...named,
    ...ON_A_FIXED_PROBLEM,
    judge(subject) {
      const measured = run(subject);
      return measured.facts.length > 0 ? judgeFacts(measured) : skipped(NOT_OWED);
    },
  };
}

export const workedExampleCheck = defineCheck("worked-example", WORKED_EXAMPLES.map(propertyOf), { id: "example" });
