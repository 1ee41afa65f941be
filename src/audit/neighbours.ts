// What one tensor may not do to another. Neither trial forbids a norm or a step size that all tensors share.
import * as z from "zod";
import { describeInOwnTerms } from "../checks/contract/describe.js";
import { firstRunnable } from "../checks/contract/equivalence.js";
import { shapesOf, traceOf, withValues } from "../checks/contract/runs.js";
import { choosesImplementation, settingsOf } from "../checks/contract/settings.js";
import { judgeOrCrash } from "../checks/property.js";
import { differenceFromPlainRun } from "../compare/sameness.js";
import { tryRunning } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import type { Trace } from "../execute/plan.js";
import { lengthOf, spansOf } from "../execute/shapes.js";
import { formatNumber } from "../math/format.js";
import { allFinite } from "../math/vector.js";
import { planOf, type Scenario, scenarioSchema } from "../scenarios/recorded.js";
import { describeShape } from "../scenarios/tensors.js";
import type { ResolvedSubject } from "../subjects/resolved.js";
import { assertSame, call, scriptOf } from "./script.js";
import { ON_SCENARIOS, trial } from "./trial.js";

/** A run on each of the class's loops over its tensors, such as the one for `foreach`. */
function onEachLoop(subject: ResolvedSubject, seed: number): Scenario[] {
  const busy = firstRunnable(subject, seed);
  const flags = settingsOf(subject).filter(choosesImplementation);
  return [busy, ...flags.flatMap(({ key, others }) => others.map((value) => withValues(busy, { [key]: value })))];
}

const describe = ({ scenario }: { scenario: Scenario }, subject: ResolvedSubject): string =>
  describeInOwnTerms(scenario, subject);

/**
 * A change of sign leaves every norm alone, so it shows a shared momentum even under a global clip. A change of size
 * shows a shared square.
 */
const FACTORS = [-1, 3];
/** Shared state shows at the first or second step that moves. */
const TWIN_STEPS = 4;

/** The run, and its repeat with the first tensor's gradients multiplied. Only the second tensor's steps can differ. */
function disturbed(subject: ResolvedSubject, scenario: Scenario, factor: number): [Trace, Trace] | undefined {
  const [plan, plain] = [planOf(scenario), traceOf(subject, scenario)];
  const isFirst = (i: number): boolean => i % plan.x0.length < lengthOf(scenario.shapes.slice(0, 1));
  const gradients = plan.gradients.map((g) => g.map((slope, i) => (isFirst(i) ? factor * slope : slope)));
  const actual = plain && tryRunning(() => execute(subject, { ...plan, gradients }));
  if (!plain || !actual || !plain.rows.every(allFinite)) return undefined;
  const rows = actual.rows.map((row, t) => row.map((value, i) => (isFirst(i) ? plain.rows[t][i] : value)));
  return [{ ...actual, rows }, plain];
}

export const equalShapes = trial<{ scenario: Scenario; factor: number }>({
  check: "state",
  property: {
    ...ON_SCENARIOS,
    id: "equal-shapes",
    statement: "tensors of one shape share no state",
    // An optax transformation's state is a tree like that of its tensors, and JAX would compile again for these shapes.
    applies: ({ create, framework }) => create !== undefined && framework !== "optax",
    schema: z.object({ scenario: scenarioSchema, factor: z.number() }),
    inputs(subject, { seed }) {
      const twins = { label: "two tensors of one shape", shapes: shapesOf(subject, [2]), steps: TWIN_STEPS };
      return onEachLoop(subject, seed).flatMap((run) =>
        FACTORS.map((factor) => ({ scenario: { ...run, ...twins }, factor })),
      );
    },
    judge(subject, { scenario, factor }) {
      const runs = disturbed(subject, scenario, factor);
      if (!runs) return { evidence: 0 };
      const difference = differenceFromPlainRun(subject, runs[0], planOf(scenario), runs[1]);
      if (!difference) return {};
      // The same numbers in another shape have the same norm, and so trip the same limits on it.
      const [shape] = scenario.shapes;
      const other = shape.length > 1 ? shape.toReversed() : [lengthOf([shape]) + 1];
      const unlike = disturbed(subject, { ...scenario, shapes: [other, shape] }, factor);
      if (!unlike || String(unlike[0].rows) !== String(unlike[1].rows)) return { evidence: 0 };
      return {
        fault: [
          `Multiplying one tensor's gradients by ${factor} changes the steps of another if both are ${describeShape(shape)}, and not if the first is ${describeShape(other)}.`,
          difference,
        ],
      };
    },
    describe,
  },
  script(subject, { scenario, factor }) {
    const second = `[:, ${spansOf(scenario.shapes)[1].join(":")}]`;
    const [changed, plain] = [factor, 1].map((one) => call(subject, scenario.hyper, `first_times=${one}`) + second);
    return scriptOf(subject, { ...scenario, takes: ["first_times"] }, assertSame(changed, plain));
  },
});

/** An average of a tensor with its own copy may round it by a few units of float32, at a size of up to 2. */
const STILL = 1e-6;

/** The farthest that any coordinate of a tensor gets from its start. */
function reachOf({ rows, start = rows[0] }: Trace, [from, to]: number[]): number {
  return Math.max(...rows.flatMap((row) => [...row.subarray(from, to)].map((x, i) => Math.abs(x - start[from + i]))));
}

export const frozenTensor = trial<{ scenario: Scenario; frozen: number }>({
  check: "state",
  mayRefuse: true,
  property: {
    ...ON_SCENARIOS,
    id: "frozen-tensor",
    statement: "a tensor with no gradient stays still, and stops no other",
    applies: ({ create, framework }) => create !== undefined && framework === "pytorch",
    schema: z.object({ scenario: scenarioSchema, frozen: z.int() }),
    inputs: (subject, { seed }) =>
      onEachLoop(subject, seed).flatMap((scenario) => [0, 1].map((frozen) => ({ scenario, frozen }))),
    judge(subject, { scenario, frozen }) {
      const [plan, plain, spans] = [planOf(scenario), traceOf(subject, scenario), spansOf(scenario.shapes)];
      const [own, other] = [spans[frozen], spans[1 - frozen]];
      if (!plain || !(reachOf(plain, other) > STILL)) return { evidence: 0 };
      const gradients = plan.gradients.map((g) => g.fill(0, ...own));
      const tensors = gradients.map(() => spans.map((_, k) => (k === frozen ? { missing: true } : {})));
      const judgement = judgeOrCrash<never>(() => {
        const actual = execute(subject, { ...plan, gradients, tensors });
        const [given, drift] = [`The grad of tensor ${frozen} is None at every step`, reachOf(actual, own)];
        // A rule that needs a closure may work from the loss alone, and so move every tensor.
        if (!(drift <= STILL) && subject.library?.drivers[0].step.includes("closure")) return { evidence: 0 };
        if (!(drift <= STILL)) return { fault: [`${given}, and yet it moves by ${formatNumber(drift)}.`] };
        if (reachOf(actual, other) !== 0) return {};
        return { fault: [`${given}, and then tensor ${1 - frozen} never moves, though it has a gradient.`] };
      });
      // A class that throws at the first such step is reported for a late gradient.
      return judgement.crash && !traceOf(subject, { ...scenario, late: true }) ? { evidence: 0 } : judgement;
    },
    describe,
  },
  script(subject, { scenario, frozen }) {
    const [own, other] = [frozen, 1 - frozen].map((k) => `moves[:, ${spansOf(scenario.shapes)[k].join(":")}]`);
    return scriptOf(subject, { ...scenario, frozen }, [
      `path = ${call(subject, scenario.hyper)}.astype(np.float32)`,
      "moves = np.abs(path - path[0])",
      `assert ${own}.max() <= ${STILL}, "the tensor with no gradient moves"`,
      `assert ${other}.any(), "the tensor with a gradient never moves"`,
    ]);
  },
});
