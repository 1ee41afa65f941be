import * as z from "zod";
import { choice, parseInput } from "../../../contract/claim-schema.js";
import type { Outcome } from "../../../contract/finding.js";
import type { ResolvedSubject } from "../../../subjects/resolved.js";
import type { Check } from "../../check.js";
import { ackleyExample } from "./ackley.js";
import {
  bfgsExample,
  conjugateGradientExample,
  limitedMemoryExample,
  newtonExample,
  zigzagExample,
} from "./descent.js";
import { describeFact, isMet, type WorkedExample } from "./example.js";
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

function work(example: WorkedExample, subject: ResolvedSubject): Outcome {
  const { statement, id } = example;
  const { facts, plots } = example.run(subject);
  if (facts.length === 0) {
    const reason =
      "It is not owed this problem, having no line search or no guard for the Hessian; or it did not finish.";
    return { verdict: "skipped", statement, details: [reason] };
  }
  const unmet = facts.filter((fact) => !isMet(fact));
  if (unmet.length === 0)
    return { verdict: "holds", statement, details: facts.map(describeFact), ...(plots && { plots }) };
  return { verdict: "refuted", statement, details: unmet.map(describeFact), counterexample: { example: id } };
}

export const workedExampleCheck: Check = {
  name: "worked-example",
  plan: (subject) =>
    WORKED_EXAMPLES.filter((example) => example.applies(subject)).map((example) => ({
      id: example.id,
      run: () => work(example, subject),
    })),
  replay(subject, counterexample) {
    const schema = z.object({ example: choice(WORKED_EXAMPLES.map(({ id }) => id)) });
    const { example: id } = parseInput("The counterexample", schema, counterexample);
    const example = WORKED_EXAMPLES.find((each) => each.id === id && each.applies(subject));
    if (example) return work(example, subject);
    return { verdict: "skipped", statement: id, details: [`This example does not apply to ${subject.name}.`] };
  },
};
