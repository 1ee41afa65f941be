// The direction of weight decay, whether it is added to the gradient or applied to the weights.
import { describeSetting } from "../checks/contract/describe.js";
import { runOf, traceOf, withValues } from "../checks/contract/runs.js";
import { settingsOf, switchesOf, usualValues } from "../checks/contract/settings.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import { planOf, type Scenario } from "../scenarios/recorded.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { call, scriptOf } from "./script.js";
import { ON_SCENARIOS, trial } from "./trial.js";

const DECAY = 0.1;
/** Some rules only gather statistics in their first step. */
const STEPS = 3;
/** A change below this share of a weight may be float32's rounding. */
const ROUNDING = 1e-6;
/** An orthogonalised or projected decay moves a few coordinates the other way, so the direction need not be unanimous. */
const OUTWARDS = 0.8;

/**
 * With d the change that the decay makes at the first step where it makes any, this is Σ dᵢxᵢ / Σ |dᵢxᵢ|: −1 if every
 * weight shrinks, and 1 if every weight grows. Later steps may rightly overshoot 0. It is NaN if no change shows.
 */
function directionOf(subject: ResolvedSubject, scenario: Scenario, sign: number): number {
  const [decayed, plain] = [scenario, withValues(scenario, { weightDecay: 0 })].map((one) => {
    if (sign > 0) return traceOf(subject, one)?.rows;
    const plan = planOf(one);
    const gradients = plan.gradients.map((g) => g.map((slope) => -slope));
    return tryRunning(() => execute(subject, { ...plan, gradients }))?.rows;
  });
  if (!decayed || !plain) return Number.NaN;
  const { x0 } = planOf(scenario);
  for (const [t, row] of decayed.entries()) {
    const terms = x0.map((x, i) => x * (row[i] - plain[t][i]));
    if (terms.every((term, i) => Math.abs(term) <= ROUNDING * x0[i] ** 2)) continue;
    return terms.reduce((sum, term) => sum + term, 0) / terms.reduce((sum, term) => sum + Math.abs(term), 0);
  }
  return Number.NaN;
}

export const decayShrinks = trial<Scenario>({
  check: "setting",
  property: {
    ...ON_SCENARIOS,
    id: "decay-direction",
    statement: "weight decay pulls the weights towards 0",
    applies: (subject) =>
      subject.create !== undefined &&
      settingsOf(subject).some(({ key, others }) => key === "weightDecay" && typeof others[0] === "number"),
    inputs(subject, { seed }) {
      const hyper = { ...usualValues(subject), weightDecay: DECAY };
      const still = runOf(subject, seed, { label: "gradients of zero", hyper, gradients: "zero", steps: STEPS });
      const kinds = switchesOf(subject).filter(({ setting }) => /decay|decouple|wd/i.test(setting.key));
      return [still, ...kinds.map(({ setting, value }) => withValues(still, { [setting.key]: value }))];
    },
    judge(subject, still) {
      // A trust ratio also changes the step along the gradient, but that part cannot point outwards for both g and −g.
      const alone = directionOf(subject, still, 1);
      const noisy: Scenario = { ...still, gradients: "noisy" };
      const isAlone = !Number.isNaN(alone);
      const direction = isAlone ? alone : Math.min(directionOf(subject, noisy, 1), directionOf(subject, noisy, -1));
      if (!(direction > OUTWARDS)) return { evidence: direction < 0 ? 1 : 0 };
      const [on, off] = [DECAY, 0].map((value) => describeSetting(subject, "weightDecay", value));
      const gradients = isAlone ? "gradients of zero" : "noisy gradients, and on their negatives";
      return {
        fault: [`On ${gradients}, ${on} leaves the weights farther from 0 than ${off} does.`],
        needed: isAlone ? still : noisy,
      };
    },
    describe: (scenario, subject) => ON_SCENARIOS.describe({ ...scenario, label: "weight decay" }, subject),
  },
  script: (subject, scenario) =>
    scriptOf(subject, scenario, [
      `decayed, plain = ${call(subject, scenario.hyper)}, ${call(subject, { ...scenario.hyper, weightDecay: 0 })}`,
      "first = next(change for change in decayed - plain if change.any())",
      'assert first @ plain[0] < 0, "weight decay makes the weights grow"',
    ]),
});
