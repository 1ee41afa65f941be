import { formulaScope } from "../contract/classes.js";
import { resolveHyper } from "../contract/hyper.js";
import { createRandom, deriveSeed } from "../math/random.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { scenarioFor } from "./recipes.js";
import type { Scenario } from "./recorded.js";
import { settingsWith } from "./settings.js";

/** The momentum t/(t + 3) passes 0.999 at t = 3,000. */
const STEPS = 3500;
/** This dimension is in the thousands, and is a multiple of no block size. */
const DIMENSION = 2053;
/** The best momentum is then above 0.999. */
const KAPPA = 1e8;

/** The runs on which a method shows a cap, a floor, or another path for long vectors. */
export function extremeScenarios(subject: ResolvedSubject, seed: number, steps = STEPS): Scenario[] {
  const draw = (label: string, length?: number): Scenario =>
    scenarioFor(subject, { label, gradients: "noisy", steps: length }, deriveSeed(seed, label));
  const withConstants = (label: string, L: number, kappa: number): Scenario => {
    const { problem, ...scenario } = draw(label);
    const known = { ...problem?.known, L, mu: L / kappa };
    const { hyper } = resolveHyper(settingsWith(subject), formulaScope(known), createRandom(scenario.seed).uniform);
    return { ...scenario, hyper, problem: { recorded: true, ...problem, known } };
  };
  return [
    withConstants("an ill-conditioned problem", 1, KAPPA),
    withConstants("a steep problem", 1e4, 30),
    withConstants("a flat problem", 1e-3, 30),
    { ...draw("thousands of coordinates", 3), shapes: [[DIMENSION]] },
    { ...draw("a very long run", steps), shapes: [[3]] },
  ];
}
