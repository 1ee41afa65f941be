import * as z from "zod";
import type { Outcome } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { parseData } from "../../contract/stored.js";
import { formatCount } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { describeScenario, type Scenario, scenarioSchema } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Check, Effort } from "../check.js";

/** Something that must be true of a subject on recorded inputs. */
export interface Property {
  id: string;
  scenarios(effort: Effort): Scenario[];
  /** A refutation's `counterexample` is the scenarios that show it. */
  judge(scenarios: Scenario[]): Outcome;
}

const counterexampleSchema = z.object({ property: z.string(), scenarios: z.array(scenarioSchema).min(1).max(200) });

export function defineCheck(name: string, propertiesOf: (subject: ResolvedSubject) => Property[]): Check {
  const judge = (property: Property, scenarios: Scenario[]): Outcome => {
    const outcome = property.judge(scenarios);
    if (outcome.verdict !== "refuted") return outcome;
    return { ...outcome, counterexample: { property: property.id, scenarios: outcome.counterexample } };
  };
  return {
    name,
    plan: (subject) =>
      propertiesOf(subject).map((one) => ({ id: one.id, run: (effort) => judge(one, one.scenarios(effort)) })),
    replay(subject, counterexample) {
      const { property, scenarios } = parseData("The counterexample", counterexampleSchema, counterexample);
      const found = propertiesOf(subject).find(({ id }) => id === property);
      if (!found) throw new InputError(`The ${name} check "${property}" does not apply to ${subject.name}.`);
      return judge(found, scenarios);
    },
  };
}

/** A property that each scenario tests alone. `fault` gives the sentences that describe a failure. */
export interface Requirement extends Omit<Property, "judge"> {
  statement: string;
  hygiene: boolean;
  fault(scenario: Scenario): string[] | undefined;
  /** Drawn from the first scenario, when all hold. */
  plot?(scenario: Scenario): Plot;
}

export function onEachScenario({ id, scenarios, statement, hygiene, fault, plot }: Requirement): Property {
  const common = { statement, ...(hygiene && { hygiene }) };
  const judge = (all: Scenario[]): Outcome => {
    for (const [index, scenario] of all.entries()) {
      const sentences = fault(scenario);
      if (!sentences) continue;
      const details = [...sentences, describeScenario(scenario)];
      return { ...common, verdict: "refuted", details, tried: index + 1, counterexample: [scenario] };
    }
    const details = [`True in ${formatCount(all.length, "run")}.`];
    return { ...common, verdict: "holds", details, tried: all.length, ...(plot && { plots: [plot(all[0])] }) };
  };
  return { id, scenarios, judge };
}
