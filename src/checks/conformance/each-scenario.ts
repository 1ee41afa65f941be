import * as z from "zod";
import { type Recipe, scenariosFor } from "../../scenarios/recipes.js";
import { describeScenario, type Scenario, scenarioSchema } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Effort } from "../check.js";
import type { Judgement, Property } from "../property.js";

/** A property on recorded gradients. Its input is a list, since ruling out every convention can take several runs. */
export type RecordedProperty = Property<Scenario[]>;

export const scenariosSchema = z.array(scenarioSchema).min(1).max(200);

interface Requirement extends Pick<RecordedProperty, "id" | "statement" | "applies" | "referenceFree"> {
  recipes(subject: ResolvedSubject, effort: Effort): readonly Recipe[];
  judge(subject: ResolvedSubject, scenario: Scenario): Judgement;
}

/** A property that each scenario tests alone. */
export function onEachScenario({ recipes, judge, ...named }: Requirement): RecordedProperty {
  return {
    ...named,
    schema: scenariosSchema.length(1),
    inputs: (subject, effort) => scenariosFor(subject, recipes(subject, effort), effort.seed).map((one) => [one]),
    judge: (subject, [scenario]) => judge(subject, scenario),
    describe: ([scenario]) => describeScenario(scenario),
  };
}
