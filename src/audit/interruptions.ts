import * as z from "zod";
import { judgeInterruptions, resumesOf } from "../checks/conformance/interruptions.js";
import { traceOf } from "../checks/contract/settings.js";
import { type Property, skipped } from "../checks/property.js";
import { describeScenario, type Scenario, scenarioSchema } from "../scenarios/recorded.js";
import { variantsOf } from "./variants.js";

const resumeSchema = z.object({ scenario: scenarioSchema, after: z.int() });
export type Resume = z.infer<typeof resumeSchema>;

/** The resumes of the `state` check, one at a time, so that a script can repeat the one that fails. */
export const resumes: Property<Resume> = {
  id: "resume",
  statement: "saving and loading its state changes nothing",
  applies: () => true,
  schema: resumeSchema,
  inputs(subject, { seed }) {
    const [usual, ...rest] = variantsOf(subject, seed);
    const late = subject.schedule
      ? { scenario: usual, after: usual.steps >> 1 }
      : { scenario: { ...usual, steps: 110 }, after: 55 };
    return [{ scenario: usual, after: 1 }, ...rest.map((scenario) => ({ scenario, after: 4 })), late];
  },
  judge(subject, { scenario, after }) {
    if (!resumesOf(subject).includes("resume")) return skipped("It has no state_dict to save.");
    return traceOf(subject, scenario) ? judgeInterruptions(subject, scenario, ["resume"], [after]) : { evidence: 0 };
  },
  describe: ({ scenario }) => describeScenario(scenario),
};

export const keepsNoGradient: Property<Scenario> = {
  id: "gradient-alias",
  statement: "keeps no reference to .grad",
  applies: ({ create, framework }) => create !== undefined && framework === "pytorch",
  schema: scenarioSchema,
  inputs: (subject, { seed }) => variantsOf(subject, seed),
  judge: (subject, scenario) =>
    traceOf(subject, scenario) ? judgeInterruptions(subject, scenario, ["shared-gradient"]) : { evidence: 0 },
  describe: describeScenario,
};
