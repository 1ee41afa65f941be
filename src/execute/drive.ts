import type { Measure } from "../contract/claim.js";
import type { Known, KnownOfSum } from "../contract/classes.js";
import type { ResolvedHyper } from "../contract/hyper.js";
import type { Oracle, Point, Shapes, Solution, Subject } from "../contract/subject.js";
import { InputError } from "../math/input-error.js";
import { copyOf, freshVector, squaredDistance, type Vector } from "../math/vector.js";
import { blameSubject, requirePoint } from "./blame.js";
import { heartbeat, timed } from "./heartbeat.js";
import { requireFinished, startRule } from "./instance.js";
import { vectorShapes } from "./shapes.js";

/** One run of an optimizer of any shape. */
export interface Run extends ResolvedHyper, Pick<Measure, "count"> {
  x0: Vector;
  /** It is only ever handed a `Float64Array` of the right length, which it must not keep. */
  oracle: Oracle;
  known: Partial<Known>;
  steps: number;
  /** How an update rule is to see `x0`, if not as one vector. */
  shapes?: Shapes;
  /** Further gradient calls, unobserved, that a `solve` subject may make on its way to returning a point. */
  overtime?: number;
  /** Gradient calls after which a `method` is cut off, where one iterate may take any number of them. */
  maxCalls?: number;
  /** Is handed the other points and numbers of a yield, just before the observer sees its x. */
  report?(named: Record<string, Vector | number>): void;
}

/**
 * Sees x after t steps, and ends the run by returning true. It must copy `x` to keep it. A `trial` is a point at
 * which a `solve` subject asked for a gradient: it may be an iterate, or a line search's guess.
 */
export type Observer = (x: Vector, t: number, trial: boolean) => boolean | undefined;

export interface RunEnd {
  /**
   * `returned`: a `solve` subject gave its answer, or a `method` ended. `cut-off`: it was still at work when its calls
   * ran out.
   */
  ending: "horizon" | "stopped" | "returned" | "cut-off";
  steps: number;
  converged?: boolean;
}

/** Oracle calls allowed between two iterates: far more than any line search makes. */
const MAX_CALLS_PER_STEP = 100_000;

/** Unwinds a subject's own loop. */
class Halt {}

/** Runs an optimizer, pushing x_1, x_2, … to the observer. */
export function drive(subject: Subject, run: Run, observe: Observer): RunEnd {
  const driver = new Driver(subject, run, observe);
  try {
    if (subject.method) return timed(() => driver.method());
    if (subject.create) return timed(() => driver.create());
    if (subject.solve) return timed(() => driver.solve());
  } catch (error) {
    throw blameSubject(subject, error, `after ${driver.t} steps`);
  }
  throw new InputError(`${subject.name} is not an optimizer: it has no method, create or solve.`);
}

class Driver {
  t = 0;
  private gradientCalls = 0;
  private callsThisStep = 0;
  private idleIterates = 0;
  private gradientCallsSeen = 0;
  private halted?: RunEnd["ending"];
  private readonly subject: Subject;
  private readonly run: Run;
  // Runs come in many layouts, and V8 discards its code at each new one, so what every step reads is copied here.
  private readonly steps: number;
  private readonly maxCalls: number;
  private readonly countsIterations: boolean;
  private readonly observe: Observer;
  private readonly scratch: Vector;
  private readonly lastQuery: Vector;
  private readonly f: Oracle;

  constructor(subject: Subject, run: Run, observe: Observer) {
    this.subject = subject;
    this.run = run;
    this.steps = run.steps;
    this.maxCalls = run.maxCalls ?? -1;
    this.countsIterations = run.count === "iterations";
    this.observe = observe;
    this.scratch = freshVector(run.x0.length);
    this.lastQuery = freshVector(run.x0.length);
    this.f = this.watch(run.oracle);
  }

  method(): RunEnd {
    const { subject, run } = this;
    const iterates = subject.method?.(run.x0.slice(), this.f, { ...run.known } as KnownOfSum, { ...run.hyper });
    if (typeof iterates?.[Symbol.iterator] !== "function") {
      throw new InputError(`${subject.name}: method must be a synchronous generator, written *method(x0, f, known).`);
    }
    try {
      for (const x of iterates) {
        if (this.halted) break;
        const end = this.iterate(x instanceof Float64Array ? this.point(x, "yielded") : this.named(x));
        if (end) return end;
      }
    } catch (error) {
      if (!this.halted) throw error;
    }
    return { ending: this.halted ?? "returned", steps: this.t };
  }

  create(): RunEnd {
    const { subject, run, f } = this;
    const { hyper, learningRateAt } = run;
    const x = run.x0.slice();
    const rule = startRule(subject, hyper, run.shapes ?? vectorShapes(subject, x.length));
    for (let update = 1; ; update++) {
      const rate = learningRateAt ? learningRateAt(update) : hyper.learningRate;
      const batch = f.sample ? f.sample(hyper.batchSize) : f;
      const g = batch.gradient(x);
      requireFinished(subject, rule.step(x, g, rate, batch), update === 1 ? { x, g, start: run.x0 } : undefined);
      if (f.project) x.set(f.project(x));
      else if (f.prox) x.set(f.prox(x, rate));
      const end = this.iterate(rule.output ? this.point(rule.output(x), "output") : x);
      if (end) return end;
    }
  }

  solve(): RunEnd {
    const { subject, run } = this;
    let solution: Solution | undefined;
    try {
      solution = subject.solve?.(run.x0.slice(), this.f, { ...run.known } as Known, { ...run.hyper });
    } catch (error) {
      if (!this.halted) throw error;
    }
    if (this.halted) return { ending: this.halted, steps: this.t };
    const { x, converged } =
      typeof solution === "object" && solution && "x" in solution ? solution : { x: solution, converged: undefined };
    const point = this.point(x, "returned");
    // A last gradient, taken at the answer only to test for convergence, is not a step.
    const tested = this.gradientCalls > 0 && squaredDistance(point, this.lastQuery) === 0;
    this.t = this.gradientCalls - Number(tested);
    if (this.t > run.steps + (run.overtime ?? 0)) return { ending: "cut-off", steps: run.steps };
    this.observe(point, this.t, false);
    return { ending: "returned", steps: this.t, converged };
  }

  private iterate(x: Vector): RunEnd | undefined {
    let calls = this.gradientCalls - this.gradientCallsSeen;
    // A further gradient, taken at the iterate itself, played no part in making it and belongs to the next step.
    if (calls > 1 && squaredDistance(x, this.lastQuery) === 0) calls--;
    this.gradientCallsSeen += calls;
    this.callsThisStep = 0;
    heartbeat();
    this.idleIterates = calls > 0 ? 0 : this.idleIterates + 1;
    // One yield may share its gradient with the last; after that, standing still costs steps too.
    const cost = this.countsIterations ? 1 : calls || Number(this.idleIterates > 1);
    if (this.t + cost > this.steps) return { ending: "horizon", steps: this.t };
    this.t += cost;
    if (this.observe(x, this.t, false)) return { ending: "stopped", steps: this.t };
    return this.t === this.steps ? { ending: "horizon", steps: this.t } : undefined;
  }

  private cutOff(): never {
    this.halted = "cut-off";
    throw new Halt();
  }

  private trial(x: Vector): void {
    this.callsThisStep = 0;
    heartbeat();
    this.lastQuery.set(x);
    if (this.gradientCalls > this.steps + (this.run.overtime ?? 0)) this.halted = "cut-off";
    else if (this.gradientCalls <= this.steps) {
      this.t = this.gradientCalls;
      if (this.observe(x, this.t, true)) this.halted = "stopped";
    }
    if (this.halted) throw new Halt();
  }

  private point(x: unknown, verb: string): Vector {
    if (x instanceof Float64Array && x.length === this.scratch.length) return x;
    this.scratch.set(requirePoint(this.subject, x, this.scratch.length, verb));
    return this.scratch;
  }

  /** The x of a yield, which may hold other points and numbers too. */
  private named(yielded: unknown): Vector {
    if (typeof yielded !== "object" || !yielded || !("x" in yielded)) return this.point(yielded, "yielded");
    const { x, ...others } = yielded;
    const copy = ([name, value]: [string, unknown]): [string, Vector | number] => [
      name,
      typeof value === "number" ? value : copyOf(this.point(value, `yielded as its ${name}`)),
    ];
    this.run.report?.(Object.fromEntries(Object.entries(others).map(copy)));
    return this.point(x, "yielded");
  }

  private argument(x: Point): Vector {
    if (this.halted) throw new Halt();
    if (++this.callsThisStep > MAX_CALLS_PER_STEP) {
      const progress = this.subject.solve ? "returning" : "giving an iterate";
      throw new InputError(`${this.subject.name} called the oracle ${MAX_CALLS_PER_STEP} times without ${progress}.`);
    }
    return this.point(x, "called the oracle with");
  }

  /** The oracle that the subject sees: it counts gradients, and checks what it is handed. */
  private watch(oracle: Oracle): Oracle {
    const { hessian, project, prox, sample, term } = oracle;
    const solving = this.subject.solve !== undefined;
    const f: Oracle = {
      value: (x) => oracle.value(this.argument(x)),
      gradient: (x, buffer) => {
        const point = this.argument(x);
        if (solving) this.trial(point);
        else if (this.gradientCalls === this.maxCalls) this.cutOff();
        else if (this.gradientCalls > this.gradientCallsSeen) this.lastQuery.set(point);
        this.gradientCalls++;
        return oracle.gradient(point, buffer);
      },
      random: () => oracle.random(),
    };
    if (hessian) f.hessian = (x) => hessian.call(oracle, this.argument(x));
    if (project) f.project = (x) => project.call(oracle, this.argument(x));
    if (prox) f.prox = (x, step) => prox.call(oracle, this.argument(x), step);
    if (sample) f.sample = (batchSize) => this.watch(sample.call(oracle, batchSize));
    if (term) f.term = (index) => this.watch(term.call(oracle, index));
    if (oracle.part) this.watchPart(oracle, f);
    return f;
  }

  private watchPart(oracle: Oracle, f: Oracle): void {
    const { operator, resolvent, linearMinimizer, minimizeAlong, minimize, partialGradient, part, start } = oracle;
    if (operator) f.operator = (x) => operator(this.argument(x));
    if (resolvent) f.resolvent = (z, step) => resolvent(this.argument(z), step);
    if (linearMinimizer) f.linearMinimizer = (direction) => linearMinimizer(this.argument(direction));
    if (minimizeAlong) {
      const kept = (x: Point): Vector => copyOf(this.argument(x));
      f.minimizeAlong = (x, directions) => minimizeAlong(kept(x), Array.from(directions, kept));
    }
    if (minimize) f.minimize = (weights, linear, curvature) => minimize(weights, this.argument(linear), curvature);
    if (partialGradient) f.partialGradient = (x, block) => partialGradient(this.argument(x), block);
    if (part) f.part = (which) => this.watch(part(which));
    f.start = start;
  }
}
