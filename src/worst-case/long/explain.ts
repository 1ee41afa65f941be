import { describeMeasure } from "../../contract/claim.js";
import { drawnKeys } from "../../contract/hyper.js";
import type { Plot } from "../../contract/plot.js";
import { describeProved, type Proved } from "../../contract/proved.js";
import { formatNumber } from "../../math/format.js";
import { printed } from "../explain.js";
import { describeFormula, formulaOf } from "../potential/describe.js";
import { unrolled } from "../potential/stationary.js";
import { isLipschitz } from "../question.js";
import type { Found } from "./prove.js";
import { CERTIFIED_SLACK, layoutOf, type Verified } from "./verify.js";

/** Names the only steps, κ and settings that the proofs cover. */
export function describeRange(proved: Proved, { proof }: Verified): string {
  const keys = drawnKeys(proof.hyper);
  const ranges = keys.length > 0 ? `, with ${keys.join(" and ")} at the middle and at each end of the range` : "";
  const slack = {
    chain: `with a tolerance of ${100 * CERTIFIED_SLACK}% on the bound`,
    polynomial: `with a tolerance of ${100 * CERTIFIED_SLACK}% on the bound`,
    contraction: "to within a millionth of the factor",
    stationary: `to within ${100 * CERTIFIED_SLACK}% of the logarithm of any claimed factor`,
  }[proof.argument.kind];
  return `Proved on the whole class ${describeProved(proved)}${ranges}, ${slack}.`;
}

/** The step whose potential is shown: late enough to have settled into its pattern, and not yet shaped by the end. */
function shownStep(steps: number): number {
  return steps >= 200 ? 100 : Math.floor(steps / 2);
}

/** How the proof goes, for a person. `where` is its κ and setting. */
export function describeArgument({ proof, names, ratios, constant }: Found, where: string): string[] {
  const { argument, question } = proof;
  const layout = layoutOf(proof);
  const units = `${where}${where ? " and" : " at"} ${isLipschitz(question) ? "G" : "L"} = R = 1`;
  const metric = (step: string): string => describeMeasure(question, step);
  const atLastStep = (): string =>
    `The measure at step ${question.steps} is at most ${formatNumber(100 * ratios[question.steps])}% of the bound${where}.`;
  if (argument.kind === "polynomial") {
    return [
      `The proof: along a curvature λ of a quadratic, x_t − x* is a polynomial in λ times x_0 − x*, and each one's maximum over μ ≤ λ ≤ L is bounded. ${atLastStep()}`,
    ];
  }
  if (argument.kind === "contraction") {
    const { factor } = argument.steps[argument.steps.length - 1];
    return [
      `The proof${units}: from any point, the class's inequalities add up to ${metric("{t+1}")} ≤ ${formatNumber(factor, 7)}·(${metric("t")}).`,
    ];
  }
  if (argument.kind === "stationary") {
    const { layout: steady, settled } = unrolled(layout);
    const formula = describeFormula(formulaOf(steady, settled, argument.weights, names[settled]), 1);
    const factor = printed(argument.factor, 1);
    return [
      `The proof${units} is one potential, with V_{t+1} ≤ ${factor} V_t and ${metric("t")} ≤ V_t from step ${settled} on, so that ${metric("t")} ≤ ${printed(constant as number, 1, 4)}·${factor}^t for t ≥ 1:`,
      `  V_t = ${formula}.`,
    ];
  }
  const t = Math.max(1, shownStep(question.steps) - argument.lead);
  const potential = argument.potentials[Math.min(t, argument.potentials.length - 1)];
  if (t >= argument.potentials.length) return [atLastStep()];
  const falls = isLipschitz(question) ? "V_{t+1} ≤ V_t plus a constant" : "V_{t+1} ≤ V_t ≤ 1";
  const isInRange = Math.abs(potential.exponent) < 900;
  const formula = describeFormula(
    formulaOf(layout, t, potential.weights, names[t]),
    isInRange ? 2 ** potential.exponent : 1,
  );
  return [
    `The proof is a chain of potentials with ${falls}, each of which bounds the measure. ${atLastStep()} With t = ${t},${units}:`,
    `  V_t${isInRange ? "" : `/2^${potential.exponent}`} = ${formula}.`,
  ];
}

/** A curve of the weights has about this many points. */
const PLOTTED_STEPS = 48;

/** How the potential's weight on each value, and on each of its squares, changes along a chain. */
export function plotPotential({ proof, names }: Found, where: string): Plot[] {
  const { argument, question } = proof;
  if (argument.kind !== "chain" || argument.potentials.length < 8) return [];
  // The first and last potentials have fewer terms than the rest.
  const last = argument.potentials.length - 4;
  const isGeometric = question.mu > 0 && !isLipschitz(question);
  const spaced = (share: number): number => (isGeometric ? 2 + share * (last - 2) : 2 * (last / 2) ** share);
  const steps = new Set(Array.from({ length: PLOTTED_STEPS + 1 }, (_, i) => Math.round(spaced(i / PLOTTED_STEPS))));
  const curves = new Map<string, { x: number[]; y: number[] }>();
  for (const t of steps) {
    const { weights, exponent } = argument.potentials[t];
    const { values, squares } = formulaOf(layoutOf(proof), t, weights, names[t]);
    const leading = squares
      .slice(0, 1)
      .map(({ weight, sum }): [number, string] => [
        weight,
        `‖${sum[0][1].replace(/^\((.*)\)$/, "$1")}${sum.length > 1 ? " + …" : ""}‖²`,
      ]);
    for (const [weight, label] of [...values, ...leading]) {
      const curve = curves.get(label) ?? { x: [], y: [] };
      const size = weight * 2 ** exponent;
      if (!(size > 0 && Number.isFinite(size))) continue;
      curve.x.push(t);
      curve.y.push(size);
      curves.set(label, curve);
    }
  }
  if (curves.size === 0) return [];
  return [
    {
      title: `The potential that proves the bound${where}`,
      x: { label: "step t", scale: isGeometric ? "linear" : "log" },
      y: { label: "weight in V_t", scale: "log" },
      series: [...curves].map(([label, curve]) => ({ label, role: "measured", ...curve })),
    },
  ];
}
