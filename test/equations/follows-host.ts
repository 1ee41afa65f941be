import { optionsOf } from "../../src/algorithms/shared/rule.js";
import { acceptedVariants, describeDifference, mismatchWith } from "../../src/compare/match.js";
import { lengthOf, sizesOf } from "../../src/execute/shapes.js";
import { describeScenario, planOf } from "../../src/scenarios/recorded.js";
import { trajectoryScenarios } from "../../src/scenarios/trajectories.js";
import { builtIn, resolveSubject } from "../../src/subjects/resolve.js";
import { startRuns } from "./on-device.js";

/** The host's rule, with x rounded to float32 after each step. Prodigy's x₀ − x magnifies that rounding. */
function holdingFloat32(subject) {
  const create = (...given) => {
    const rule = subject.create(...given);
    const step = (x, ...rest) => {
      rule.step(x, ...rest);
      x.set(Float32Array.from(x));
    };
    return { ...rule, step };
  };
  return { ...subject, create: Object.assign(create, subject.create) };
}

/** Whether the first step leaves state that is too small for float32, as Prodigy's d²g² is on the tiny gradients. */
function underflows(subject, hyper, { shapes, x0, gradients, rates }) {
  const rule = subject.create(hyper, sizesOf(shapes), shapes);
  rule.step(x0.slice(), gradients[0], rates[0]);
  const isSubnormal = (value) => value !== 0 && Math.abs(value) < 2 ** -126;
  return rule.save().tensors.some(({ state }) => state.some(([, values]) => values.some(isSubnormal)));
}

/**
 * The trajectory check's scenarios and comparison, with the device's runs as the subject's. Each run must match the
 * very form that was compiled. Training has no groups, missing gradients or accumulation, so those are left out.
 */
export async function differenceFromHost(gpu, name, full = false) {
  const reference = builtIn(name);
  const untried = ["groups", "missingGradients", "accumulation"];
  const supports = optionsOf(reference.create.definition).filter((option) => !untried.includes(option));
  const subject = resolveSubject({ name, like: name, supports, precision: "float32", create: reference.create });
  const all = trajectoryScenarios(subject, { seed: 1, ...(!full && { runs: 1, steps: 60 }) });
  // Each set of options is compiled anew, which is most of the time, so by default they are only off or all on.
  const isQuick = ({ label, steps, shapes }) =>
    /^options on a network/.test(label) || (!/ on\b/.test(label) && steps * lengthOf(shapes) < 20_000 && steps < 99);
  const [usual, ...others] = acceptedVariants(subject, reference);
  const trials = [
    ...all.filter((scenario) => full || isQuick(scenario)).map((scenario) => [usual, scenario]),
    ...(full ? others : []).flatMap((variant) => (variant.notes.length < 2 ? [[variant, all[3]]] : [])),
  ];
  for (const [variant, scenario] of trials) {
    const plan = planOf(scenario);
    const hyper = { ...plan.hyper, convention: variant.convention, ...variant.options };
    const { steps } = startRuns(gpu, [{ ...plan, subject, hyper }], plan.curvature);
    const [rows] = await steps(plan.gradients, (t) => [plan.rates[t]]);
    const observation = { scenario, confirmed: new Set(), result: () => ({ plan, trace: { rows, start: plan.x0 } }) };
    const mismatch = mismatchWith({ ...variant, code: holdingFloat32(variant.code) }, [observation], {
      precision: "float32",
    });
    if (mismatch === "unusable") return `The host refused ${scenario.label}.`;
    if (!mismatch || (scenario.gradients === "tiny" && underflows(subject, hyper, plan))) continue;
    const form = ["the host", variant.convention, ...variant.notes].join(", ");
    return `${describeDifference(subject, plan.shapes, mismatch.difference, form)} ${describeScenario(scenario)}`;
  }
  return undefined;
}
