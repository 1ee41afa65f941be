import type { HyperValue } from "../../contract/hyper.js";
import { nameOfSetting } from "../../contract/library.js";
import { describeScenario, type Scenario } from "../../scenarios/recorded.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { settingsOf } from "./settings.js";

/** Writes a setting in the code's own terms, such as "weight_decay = 0.1". */
export function describeSetting(subject: ResolvedSubject, key: string, value: HyperValue | null | undefined): string {
  const setting = settingsOf(subject).find((each) => each.key === key);
  const text = subject.library && typeof value === "boolean" ? (value ? "True" : "False") : (value ?? "None");
  return `${setting ? nameOfSetting(setting) : key} = ${text}`;
}

/** The sentence about a run, with the settings under the code's own names. */
export function describeInOwnTerms(scenario: Scenario, { library }: ResolvedSubject): string {
  const named = Object.entries(scenario.hyper).flatMap(([key, value]) => {
    const setting = library?.settings.find((each) => each.key === key);
    if (!library) return [[key, value]];
    if (!setting && key === "learningRate") return [["lr", value]];
    return setting ? [[nameOfSetting(setting), typeof value === "boolean" ? (value ? "True" : "False") : value]] : [];
  });
  return describeScenario({ ...scenario, hyper: Object.fromEntries(named) });
}
