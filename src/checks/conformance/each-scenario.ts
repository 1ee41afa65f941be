import * as z from "zod";
import { settingsRead } from "../../scenarios/dependence.js";
import { type Recipe, scenariosFor } from "../../scenarios/recipes.js";
import { describeScenario, type Scenario, scenarioSchema } from "../../scenarios/recorded.js";
import { simplerScenarios } from "../../scenarios/simpler.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Effort } from "../check.js";
import type { Judgement, Property } from "../property.js";
import { unlessItCrashes } from "./crash.js";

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
    judge: (subject, [scenario]) => unlessItCrashes(subject, () => judge(subject, scenario)),
    simpler: ([scenario]) => [...simplerScenarios(scenario)].map((one) => [one]),
    describe: ([scenario], subject) => describeRun(subject, scenario),
  };
}

/** The sentence about a run, with only the settings that matter to it. */
export function describeRun(subject: ResolvedSubject, scenario: Scenario): string {
  return describeScenario({ ...scenario, hyper: settingsRead(subject, scenario) });
}
