import { UNIT_ROUNDOFF } from "../../contract/subject.js";
import type { RecordedPlan } from "../../execute/plan.js";
import { executeUnlessRefused } from "../../execute/recorded.js";
import { spansOf } from "../../execute/shapes.js";
import { formatNumber } from "../../math/format.js";
import { dot, norm, squaredDistance, type Vector } from "../../math/vector.js";
import { isDriven, type Recipe } from "../../scenarios/recipes.js";
import { planOf } from "../../scenarios/recorded.js";
import { algorithmOf, exercisedOptions, settingsWith } from "../../scenarios/settings.js";
import { edgeRecipes, optionRecipes } from "../../scenarios/standard-recipes.js";
import { coarsestPrecision } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { onEachScenario } from "./each-scenario.js";

/** Roundings in a norm or a rate, with room to spare. */
const ROUNDINGS = 32;

/** What code promises of step t's result, whichever convention it follows. `slack` is the relative rounding. */
interface Postcondition {
  statement: string;
  recipes: Recipe[];
  broken(rows: Vector[], t: number, plan: RecordedPlan, slack: number): string | false;
}

const SWINGING: Recipe[] = [0, 1, 2].map(() => ({ label: "gradients that swing in size", gradients: "swinging" }));

const clipsByNorm: Postcondition = {
  statement: "shortens a long gradient to maxNorm without turning it, and leaves a short one alone",
  recipes: SWINGING,
  broken(rows, t, { gradients, shapes, hyper: { maxNorm } }, slack) {
    const length = norm(gradients[t]);
    // PyTorch adds 1e-6 to the norm.
    if (length + 1e-6 < maxNorm && squaredDistance(rows[t], gradients[t]) > (slack * length) ** 2) {
      return `a gradient of norm ${formatNumber(length)} is changed`;
    }
    for (const [k, span] of spansOf(shapes).entries()) {
      const [given, clipped] = [gradients[t].subarray(...span), rows[t].subarray(...span)];
      if (norm(clipped) > maxNorm * (1 + slack)) return `tensor ${k} is left with norm ${formatNumber(norm(clipped))}`;
      if (dot(given, clipped) < (1 - slack) * norm(given) * norm(clipped)) return `tensor ${k} is turned`;
    }
    return false;
  },
};

const clipsByValue: Postcondition = {
  statement: "leaves no entry beyond ±maxNorm, and changes no other",
  recipes: SWINGING,
  broken(rows, t, { gradients, hyper: { maxNorm } }, slack) {
    const index = gradients[t].findIndex((given, i) =>
      Math.abs(given) < maxNorm
        ? Math.abs(rows[t][i] - given) > slack * maxNorm
        : Math.abs(rows[t][i]) > maxNorm * (1 + slack),
    );
    return index >= 0 && `${formatNumber(gradients[t][index])} becomes ${formatNumber(rows[t][index])}`;
  },
};

const perturbs: Postcondition = {
  statement: "moves only a gradient of norm at most threshold, by at most radius, and does move a zero gradient",
  recipes: [...SWINGING, { label: "zero gradients", gradients: "zero" }],
  broken(rows, t, { gradients, hyper }, slack) {
    const [length, moved] = [norm(gradients[t]), Math.sqrt(squaredDistance(rows[t], gradients[t]))];
    const allowed = length <= Number(hyper.threshold) * (1 + slack) ? Number(hyper.radius) : 0;
    const stuck = t === rows.length - 1 && rows.every((row) => norm(row) === 0);
    return (
      (stuck || moved > allowed + slack * (allowed + length)) &&
      `a gradient of norm ${formatNumber(length)} moves by ${formatNumber(moved)}`
    );
  },
};

const skipsMissing: Postcondition = {
  statement: "leaves a tensor alone on a step in which it has no gradient",
  recipes: [{ label: "missingGradients on", options: ["missingGradients"], gradients: "noisy" }],
  broken(rows, t, { x0, shapes, tensors }, slack) {
    const before = rows[t - 1] ?? x0;
    const moved = (span: [number, number]): boolean =>
      squaredDistance(rows[t].subarray(...span), before.subarray(...span)) >
      (slack * norm(before.subarray(...span))) ** 2;
    const k = spansOf(shapes).findIndex((span, index) => tensors[t]?.[index].missing && moved(span));
    return k >= 0 && `tensor ${k} has no gradient, yet moves`;
  },
};

const ORDINARY: Recipe[] = [0, 1, 2].map(() => ({ label: "ordinary settings" }));

function staysInRange(subject: ResolvedSubject): Postcondition {
  const decays = algorithmOf(subject)?.postcondition === "never-rises";
  return {
    statement: `keeps the rate between 0 and learningRate${decays ? ", and never raises it after any warm-up" : ""}`,
    recipes: [...ORDINARY, ...optionRecipes(subject, 2), ...edgeRecipes(subject)],
    broken(rows, t, { hyper: { learningRate, warmupSteps = 0 } }, slack) {
      const [rate] = rows[t];
      const ceiling = decays && t > warmupSteps ? rows[t - 1][0] : learningRate;
      const inside = rate >= -slack * learningRate && rate <= ceiling + slack * learningRate;
      return !inside && `the rate is ${formatNumber(rate)}, which is not between 0 and ${formatNumber(ceiling)}`;
    },
  };
}

function postconditionOf(subject: ResolvedSubject): Postcondition | undefined {
  const { algorithm = "", schedule, create } = subject;
  if (schedule) return algorithm ? staysInRange(subject) : undefined;
  // Accumulated gradients are applied in a later call, which may itself have none.
  if (create && settingsWith(subject).accumulationSteps && settingsWith(subject).accumulationSteps !== 1)
    return undefined;
  if (create)
    return !isDriven(subject) && exercisedOptions(subject).includes("missingGradients") ? skipsMissing : undefined;
  const owed: Record<string, Postcondition> = {
    "norm-clipped": clipsByNorm,
    "entries-clipped": clipsByValue,
    perturbed: perturbs,
  };
  return owed[algorithmOf(subject)?.postcondition ?? ""];
}

const owed = (subject: ResolvedSubject): Postcondition => postconditionOf(subject) as Postcondition;

export const postcondition = onEachScenario({
  id: "result",
  statement: (subject) => owed(subject).statement,
  applies: (subject) => postconditionOf(subject) !== undefined,
  referenceFree: ({ algorithm }) => algorithm === undefined,
  recipes: (subject) => owed(subject).recipes,
  judge(subject, scenario) {
    const { broken } = owed(subject);
    const slack = ROUNDINGS * UNIT_ROUNDOFF[coarsestPrecision(subject)];
    const plan = planOf(scenario);
    const rows = executeUnlessRefused(subject, plan)?.rows ?? [];
    for (const t of rows.keys()) {
      const fault = broken(rows, t, plan, slack);
      if (fault) return { fault: [`At ${subject.schedule ? `t = ${t}` : `step ${t + 1}`}, ${fault}.`] };
    }
    return {};
  },
});
