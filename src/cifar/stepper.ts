import type { RuleRun } from "../algorithms/shared/device-rules.js";
import type { Hyper } from "../contract/hyper.js";
import type { Oracle, Point, Subject } from "../contract/subject.js";
import { blameSubject, requirePoint } from "../execute/blame.js";
import { timed, untimed } from "../execute/heartbeat.js";
import { requireFinished, startRule } from "../execute/instance.js";
import { fitRank } from "../execute/shapes.js";
import type { Random } from "../math/random.js";
import { allFinite, type Vector } from "../math/vector.js";
import { isBuiltIn } from "../subjects/settings.js";
import { MODELS, type Weights } from "./models.js";
import type { Batch, Gradient, Network, Score } from "./network.js";
import { STATISTICS_RATE } from "./progress.js";
import type { RunSpec } from "./run.js";

/** @internal What the subject's rule is created with. Tensors have the ranks that it takes. */
export function ruleRunOf(subject: Subject, spec: Pick<RunSpec, "model" | "hyper" | "learningRate">): RuleRun {
  const { ranks } = subject;
  const shapes = MODELS[spec.model].parameters.map(({ shape }) =>
    !ranks || ranks.includes(shape.length) ? shape : fitRank(shape, Math.max(...ranks)),
  );
  return { subject, hyper: { ...spec.hyper, learningRate: spec.learningRate } as Hyper, shapes };
}

/** An update rule at work on a network's weights. */
export interface Stepper {
  /** Returns the batch's score before the step. */
  step(batch: Batch, learningRate: number, random: Random): Score;
  /** The weights to score. */
  output(): Weights;
  /** This method is absent when the rule cannot save and load its state. */
  save?(): unknown;
  load(state: unknown): void;
}

/** Hands the subject's own `step` the flat weights and gradient. It works in float64, as in the checks. */
export function createStepper(
  subject: Subject,
  spec: Pick<RunSpec, "hyper" | "learningRate">,
  network: Network,
  weights: Weights,
): Stepper {
  const { parameters: x, statistics } = weights;
  /** What the back end threw under the rule's call of `f`, which is no fault of the rule. */
  let fault: unknown;
  const blamed = <T>(when: string, call: () => T): T => {
    try {
      return timed(call);
    } catch (error) {
      throw fault ?? blameSubject(subject, error, when);
    }
  };
  const { hyper, shapes } = ruleRunOf(subject, { ...spec, model: network.model.name });
  const rule = blamed("in create", () => startRule(subject, hyper, shapes));
  // A rule may keep or change the gradient that it is handed. The built-ins only read its elements, so they get the back
  // end's own array, which saves a quarter of a step's memory traffic.
  const handOver = (gradient: Float32Array): Vector =>
    isBuiltIn(subject) ? (gradient as unknown as Vector) : new Float64Array(gradient);

  const oracle = (batch: Batch, random: Random): Oracle => {
    const at = (point: Point): Gradient => {
      const checked = requirePoint(subject, point, x.length, "called the oracle with");
      try {
        return untimed(() => network.differentiate(checked, batch));
      } catch (error) {
        fault = error;
        throw error;
      }
    };
    return {
      value: (point) => at(point).loss / batch.labels.length,
      gradient: (point) => new Float64Array(at(point).gradient),
      random: random.uniform,
    };
  };

  return {
    step(batch, learningRate, random) {
      const { loss, correct, gradient, statistics: measured } = network.differentiate(x, batch);
      for (let i = 0; i < statistics.length; i++) statistics[i] += STATISTICS_RATE * (measured[i] - statistics[i]);
      const g = handOver(gradient);
      try {
        const step = (): void => requireFinished(subject, rule.step(x, g, learningRate, oracle(batch, random)));
        if (Number.isFinite(loss)) blamed("in step", step);
      } catch (error) {
        // A rule that throws once its weights overflow has diverged, and the other runs can go on.
        if (fault || allFinite(Float32Array.from(x))) throw error;
        return { loss: Number.NaN, correct };
      }
      return { loss, correct };
    },
    output() {
      if (!rule.output) return weights;
      const point = blamed("in output", () => rule.output?.(x));
      return { parameters: Float64Array.from(requirePoint(subject, point, x.length, "output")), statistics };
    },
    save: rule.save && rule.load && (() => blamed("in save", () => structuredClone(rule.save?.()))),
    load: (state) => blamed("in load", () => rule.load?.(state)),
  };
}
