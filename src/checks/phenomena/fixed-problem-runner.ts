import type { Theorem } from "../../claims/theorem.js";
import { formulaScope, type Known } from "../../contract/classes.js";
import { type Hyper, type HyperSpec, resolveHyper } from "../../contract/hyper.js";
import type { Oracle, Subject } from "../../contract/subject.js";
import { drive, type RunEnd } from "../../execute/drive.js";
import { execute } from "../../execute/execute.js";
import { startTransform } from "../../execute/instance.js";
import type { ProblemPlan } from "../../execute/plan.js";
import { vectorShapes } from "../../execute/shapes.js";
import { formatCount } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { addScaled, type Vector } from "../../math/vector.js";
import { type Objective, oracleOf } from "../../problems/problem.js";
import { excuseFrom } from "../../subjects/excuses.js";
import { precisionOf } from "../../subjects/precision.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { isBuiltIn, theoremSettings } from "../../subjects/settings.js";

/** A fixed problem. The constants that it does not give are 1. */
export interface Scene {
  x0: ArrayLike<number>;
  oracle: Oracle;
  known?: Partial<Known>;
}

/** A problem without noise, each of whose batches is the whole. */
export function sceneOf(objective: Objective, x0: ArrayLike<number>, known?: Partial<Known>): Scene {
  const whole = oracleOf(objective, 0);
  return { x0, known, oracle: { ...whole, sample: () => whole, term: () => whole } };
}

/** The function Σ f(x_i), given f and its slope. */
export function separable(value: (u: number) => number, slope: (u: number) => number): Objective {
  return {
    value: (x) => x.reduce((sum, u) => sum + value(u), 0),
    gradient(x, out) {
      for (let i = 0; i < x.length; i++) out[i] = slope(x[i]);
    },
  };
}

export function parabola(curvature: number): Objective {
  return separable(
    (u) => (curvature * u * u) / 2,
    (u) => curvature * u,
  );
}

const UNIT: Known = { L: 1, mu: 1, lipschitz: 1, radius: 1, noise: 1, terms: 1, horizon: 1 };

function asTheorem(hyper: HyperSpec): Theorem {
  return { id: "", source: "", subjects: [], class: "stochastic-smooth-strongly-convex", hyper };
}

/** Runs one subject at the settings that a phenomenon needs, and remembers them. */
export class FixedProblemRunner {
  readonly subject: ResolvedSubject;
  readonly builtIn: boolean;
  /** A transform is put in front of gradient descent. */
  private readonly optimizer: Subject;
  private readonly used: HyperSpec[] = [];

  constructor(subject: ResolvedSubject) {
    this.subject = subject;
    this.builtIn = isBuiltIn(subject);
    this.optimizer = subject.transform ? descentWith(subject) : subject;
  }

  /**
   * The tolerance for a figure near 1 after a few hundred steps is a thousand roundings in float32, and far more in
   * float64.
   */
  get tolerance(): number {
    return precisionOf(this.subject) === "float64" ? 1e-9 : 2e-4;
  }

  /** Lays these settings over the subject's own, with its options off. */
  hyperFor(settings: HyperSpec, known = UNIT): Hyper {
    return resolveHyper(theoremSettings(this.subject, asTheorem(settings)), formulaScope(known), () => 0.5).hyper;
  }

  /** Pushes x_1, x_2, … to `watch`, until that returns true. */
  run(settings: HyperSpec, scene: Scene, steps: number, watch: (x: Vector, t: number) => boolean | undefined): void {
    this.requireWhole(drive(this.optimizer, this.planFor(settings, scene, steps), watch));
  }

  /** Gives x₀ and the iterates after it. */
  path(settings: HyperSpec, scene: Scene, steps: number): Vector[] {
    const path = execute(this.optimizer, this.planFor(settings, scene, steps));
    this.requireWhole(path);
    return [Float64Array.from(scene.x0), ...path.rows];
  }

  /**
   * Refuses a method that ends early, since a phenomenon is about what comes after a stopping test would end the run.
   */
  private requireWhole({ ending, steps }: RunEnd): void {
    if (this.subject.method && ending === "returned")
      throw new InputError(`it ends after ${formatCount(steps, "step")}.`);
  }

  /**
   * Gives x_1, x_2, … of an update rule on gradients that are known in advance, which another process takes all at
   * once.
   */
  pathOn(settings: HyperSpec, scene: Scene, gradients: Vector[]): Vector[] {
    const { x0, hyper, steps } = this.planFor(settings, scene, gradients.length);
    const rates = gradients.map(() => hyper.learningRate);
    const shapes = vectorShapes(this.optimizer, x0.length);
    const plan = { label: "linear losses", seed: 0, steps, shapes, hyper, x0, gradients, rates };
    const { rows } = execute(this.optimizer, { ...plan, tensors: [], losses: [], curvature: 0 });
    return rows.map((row) => (row.length > x0.length ? row.subarray(x0.length) : row));
  }

  /** The first coordinate of the path. */
  line(settings: HyperSpec, scene: Scene, steps: number): number[] {
    return this.path(settings, scene, steps).map((x) => x[0]);
  }

  private planFor(settings: HyperSpec, { x0, oracle, known: given }: Scene, steps: number): ProblemPlan {
    this.used.push(settings);
    const known = { ...UNIT, ...given, horizon: steps };
    return {
      x0: Float64Array.from(x0),
      oracle,
      known,
      steps,
      hyper: this.hyperFor(settings, known),
      count: "iterations",
    };
  }

  /** Why the subject owes no figure at the settings used so far: it has other settings built in. */
  excuse(): string | undefined {
    if (this.builtIn || this.subject.transform) return undefined;
    for (const settings of this.used) {
      const excuse = excuseFrom(this.subject, asTheorem(settings));
      if (excuse) return excuse;
    }
    return undefined;
  }
}

function descentWith(subject: Subject): Subject {
  return {
    name: subject.name,
    ranks: subject.ranks,
    create(hyper, _sizes, shapes) {
      const transform = startTransform(subject, hyper, shapes);
      return { step: (x, g, learningRate) => void addScaled(x, -learningRate, transform(g)) };
    },
  };
}
