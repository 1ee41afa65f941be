import * as z from "zod";
import { judgeInterruptions, resumesOf } from "../checks/conformance/interruptions.js";
import { describeInOwnTerms } from "../checks/contract/describe.js";
import { runOf, shapesOf, traceOf, withValues } from "../checks/contract/runs.js";
import { hurriedValues } from "../checks/contract/settings.js";
import { type Property, skipped } from "../checks/property.js";
import { differenceFromPlainRun } from "../compare/sameness.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import { planOf, type Scenario, scenarioSchema } from "../scenarios/recorded.js";
import { ALL_RANKS } from "../scenarios/tensors.js";
import { LONG_ON_MATRICES } from "./edges.js";
import { ON_SCENARIOS } from "./trial.js";
import { variantsOf } from "./variants.js";

const resumeSchema = z.object({ scenario: scenarioSchema, after: z.array(z.int()) });
export type Resume = z.infer<typeof resumeSchema>;

/** A rule is also resumed after these steps, which lie past a phase of 50 steps, and past one of 100 or 200. */
const LATE = [55, LONG_ON_MATRICES - 5];
/** A schedule is resumed at each step up to this one, since each corner is a case of its own. */
const EACH_UP_TO = 64;

/** The resumes of the `state` check, on runs that a script can repeat. */
export const resumes: Property<Resume> = {
  id: "resume",
  statement: "saving and loading its state changes nothing",
  applies: ({ schedule, framework }) => !schedule || framework === "pytorch",
  schema: resumeSchema,
  inputs(subject, { seed }) {
    const [usual, busy, ...switched] = variantsOf(subject, seed);
    const short = [busy, ...switched].map((scenario) => ({ scenario, after: [4] }));
    if (subject.schedule) {
      const after = Array.from({ length: Math.min(usual.steps - 2, EACH_UP_TO) }, (_, k) => k + 1);
      return [{ scenario: usual, after }, ...short];
    }
    const hurried = { ...withValues(busy, hurriedValues(subject)), shapes: shapesOf(subject, ALL_RANKS) };
    return [
      { scenario: usual, after: [1] },
      ...short,
      // JAX would compile again for these shapes, and an optax transformation has no state but what it returns.
      ...(subject.framework === "optax" ? [] : [{ scenario: hurried, after: [5] }]),
      { scenario: { ...usual, steps: LONG_ON_MATRICES }, after: LATE },
    ];
  },
  judge(subject, { scenario, after }) {
    if (!resumesOf(subject).includes("resume")) return skipped("It has no state_dict to save.");
    const plain = traceOf(subject, scenario);
    return plain ? judgeInterruptions(subject, scenario, ["resume"], after, plain) : { evidence: 0 };
  },
  simpler: ({ scenario, after }) => (after.length > 1 ? after.map((one) => ({ scenario, after: [one] })) : []),
  describe: ({ scenario }, subject) => describeInOwnTerms(scenario, subject),
};

export const keepsNoGradient: Property<Scenario> = {
  ...ON_SCENARIOS,
  id: "gradient-alias",
  statement: "keeps no reference to .grad",
  applies: ({ create, framework }) => create !== undefined && framework === "pytorch",
  inputs: (subject, { seed }) => variantsOf(subject, seed),
  judge(subject, scenario) {
    const plain = traceOf(subject, scenario);
    return plain ? judgeInterruptions(subject, scenario, ["shared-gradient"], [], plain) : { evidence: 0 };
  },
};

/** Code that cannot repeat a run would excuse itself from every comparison. */
export const repeats: Property<Scenario> = {
  ...ON_SCENARIOS,
  id: "repeat",
  statement: "a second instance takes the same steps",
  applies: ({ create }) => create !== undefined,
  inputs: (subject, { seed }) => [runOf(subject, seed)],
  judge(subject, scenario) {
    const plan = planOf(scenario);
    const [first, second] = [traceOf(subject, scenario), tryRunning(() => execute(subject, plan))];
    if (!first || !second) return { evidence: 0 };
    const difference = differenceFromPlainRun(subject, second, plan, first, { pairs: 0 });
    const meaning =
      "A second instance takes other steps on the same gradients, though the global generators are seeded. So instances share state, or it draws from a generator that cannot be seeded.";
    return difference ? { fault: [meaning, difference] } : {};
  },
};
