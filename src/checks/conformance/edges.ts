import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isKnownSolver } from "../solvers/scope.js";
import { play, playUnlessRefused } from "./play.js";
import { schedulePlot } from "./plot.js";
import { defineCheck, onEachScenario } from "./property.js";
import { describeCoordinate, inputsOf, type Scenario } from "./scenario.js";
import { edgeRecipes, isDriven, optionRecipes, type Recipe, scenariosFor } from "./scenarios.js";

/** Too few steps for any tuning to overflow, or for a method to converge so far that it divides 0 by 0. */
const ON_A_QUADRATIC: Recipe[] = [
  { label: "an ordinary quadratic", gradients: "noisy" as const },
  { label: "a start at the optimum", gradients: "zero" as const },
  { label: "some coordinates starting at their optimum", gradients: "mixed" as const },
].map((recipe) => ({ ...recipe, quadratic: true, steps: 4 }));

function recipesFor(subject: ResolvedSubject): Recipe[] {
  if (isDriven(subject)) return ON_A_QUADRATIC;
  const ordinary = { label: subject.schedule ? "ordinary settings" : "gradients of many sizes" };
  return [ordinary, ...optionRecipes(subject, 1), ...edgeRecipes(subject)];
}

function fault(subject: ResolvedSubject, scenario: Scenario): string[] | undefined {
  const rows = playUnlessRefused(subject, inputsOf(scenario))?.rows ?? [];
  for (const [t, row] of rows.entries()) {
    const index = row.findIndex((value) => !Number.isFinite(value));
    if (index < 0) continue;
    const place = subject.schedule
      ? `the rate at t = ${t}`
      : `${describeCoordinate(scenario.shapes, index)} at step ${t + 1}`;
    return [`With ${scenario.label}, ${place} is ${row[index]}.`];
  }
  return undefined;
}

export const edgeCheck = defineCheck("numerical-edge", (subject) => {
  if (subject.lineSearch || isKnownSolver(subject)) return [];
  return [
    onEachScenario({
      id: "finite",
      statement: "stays finite on degenerate but legal inputs",
      hygiene: true,
      scenarios: ({ seed }) => scenariosFor(subject, recipesFor(subject), seed),
      fault: (scenario) => fault(subject, scenario),
      plot: subject.schedule && ((scenario) => schedulePlot(subject.name, scenario, play(subject, inputsOf(scenario)))),
    }),
  ];
});
