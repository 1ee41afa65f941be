import type { Oracle, Schedule, Subject } from "../contract/subject.js";
import { createRandom } from "../math/random.js";
import { copyOf, freshVector, type Vector } from "../math/vector.js";
import { BATCHED } from "./batched.js";
import { blameSubject, requirePoint, tryRunning } from "./blame.js";
import { drive } from "./drive.js";
import { heartbeat } from "./heartbeat.js";
import { requireFinished, startRule, startSchedule, startTransform } from "./instance.js";
import { batchOracle, problemOracle } from "./oracles.js";
import type { RecordedPlan, Trace } from "./plan.js";

export function executeRecorded(subject: Subject, plan: RecordedPlan): Trace {
  const run = new Playback(subject, plan);
  const { rows } = run;
  try {
    if (plan.problem) run.method(plan.problem);
    else if (subject.create) run.rule();
    else if (subject.transform) run.transform();
    else run.schedule();
  } catch (error) {
    // A schedule may refuse to go on past its end.
    const ended = subject.schedule && rows.length > 0 && (plan.mayRefuse || rows.length >= plan.hyper.steps);
    if (!ended) throw blameSubject(subject, error, `at step ${rows.length + 1} of a run with ${plan.label}`);
  }
  return { rows, start: subject.schedule || subject.transform ? undefined : plan.x0, watched: run.watched() };
}

/** Does what `execute` does, but gives undefined for a refusal that the plan allows. */
export function executeUnlessRefused(subject: Subject, plan: RecordedPlan): Trace | undefined {
  return plan.mayRefuse ? tryRunning(() => executeRecorded(subject, plan)) : executeRecorded(subject, plan);
}

type Resumable = Pick<Schedule, "save" | "load" | "rebuild">;

class Playback {
  readonly rows: Vector[] = [];
  private readonly subject: Subject;
  private readonly plan: RecordedPlan;
  private readonly gradients: Vector[] = [];
  private readonly settings: { given: unknown; was: string }[] = [];

  constructor(subject: Subject, plan: RecordedPlan) {
    this.plan = plan;
    this.subject = plan.watchArguments ? this.watch(subject) : subject;
  }

  /** The one loop in which an update rule is handed recorded gradients. It stops only for events. */
  rule(): void {
    const { subject, plan } = this;
    const { hyper, shapes, gradients, rates, tensors, curvature } = plan;
    const random = createRandom(plan.seed).uniform;
    let rule = startRule(subject, hyper, shapes);
    let x = plan.x0.slice();
    for (const stop of this.stops(gradients.length)) {
      const from = this.rows.length;
      const oracleAt = (k: number, start: Vector): Oracle => batchOracle(start, gradients[from + k], curvature, random);
      const rest = <T>(all: T[]): T[] => all.slice(from, stop);
      const batched = this.batches && BATCHED.steps.get(rule.step);
      if (batched) {
        this.recordAll(
          batched({ x, gradients: rest(gradients), rates: rest(rates), tensors: rest(tensors), oracleAt }),
        );
      }
      for (let t = this.rows.length; t < stop; t++) {
        const f = oracleAt(t - from, this.rows[t - 1] ?? plan.x0);
        const g = this.gradient(t);
        const returned = rule.step(x, g, rates[t], f, tensors[t]);
        requireFinished(subject, returned, t === 0 && rates[0] > 0 ? { x, g, start: plan.x0 } : undefined);
        const row = freshVector(rule.output ? 2 * x.length : x.length);
        row.set(x);
        if (rule.output) row.set(requirePoint(subject, rule.output(x), x.length, "output"), x.length);
        this.record(row);
      }
      const successor = this.eventsAfter(stop, rule, () => startRule(subject, hyper, shapes));
      if (successor) [rule, x] = [successor, x.slice()];
    }
  }

  transform(): void {
    const { hyper, shapes, gradients } = this.plan;
    const transform = startTransform(this.subject, hyper, shapes);
    const batched = this.batches && BATCHED.transforms.get(transform);
    for (const stop of this.stops(gradients.length)) {
      if (batched) this.recordAll(batched(gradients.slice(this.rows.length, stop)));
      for (let t = this.rows.length; t < stop; t++) this.record(copyOf(transform(this.gradient(t))));
      this.eventsAfter(stop);
    }
  }

  /**
   * Runs a schedule. Its events come after a count of calls, which is t + 1 unless the plan has an order of its own.
   */
  schedule(): void {
    const { hyper, losses, order = [...losses.keys()] } = this.plan;
    const start = (): Schedule => startSchedule(this.subject, hyper);
    let schedule = start();
    for (const stop of this.stops(order.length)) {
      const batched = BATCHED.schedules.get(schedule);
      const steps = order.slice(this.rows.length, stop);
      if (batched) this.recordAll(batched(steps, losses));
      else for (const t of steps) this.record(Float64Array.of(schedule(t, losses[t])));
      schedule = this.eventsAfter(stop, schedule, start) ?? schedule;
    }
  }

  /** A `solve` subject shows only where it takes gradients, and on a real function also what it returns. */
  method({ known, recorded, rates }: NonNullable<RecordedPlan["problem"]>): void {
    const { subject, plan } = this;
    const { x0, hyper, steps } = plan;
    const learningRateAt = rates && ((t: number) => rates[t - 1]);
    const run = { x0, hyper, learningRateAt, steps, known, oracle: problemOracle(plan), count: "iterations" } as const;
    let previous = x0;
    drive(subject, run, (x, t, trial) => {
      const shown = trial ? x.some((value, i) => value !== previous[i]) && t > 0 : !subject.solve || !recorded;
      previous = copyOf(x);
      if (shown) this.record(previous);
      if (!subject.solve) this.eventsAfter(t);
      return false;
    });
  }

  watched(): Trace["watched"] {
    const changedSettings = this.settings.some(({ given, was }) => JSON.stringify(given) !== was);
    return this.plan.watchArguments ? { gradients: this.gradients, changedSettings } : undefined;
  }

  /** Only single calls show which arrays code in another process keeps or changes. */
  private get batches(): boolean {
    return !this.plan.sharedGradient && !this.plan.watchArguments;
  }

  /** The steps after which there is an event, and the last. */
  private stops(steps: number): number[] {
    const events = this.plan.events ?? [];
    return [...new Set([...events.map(({ after }) => Math.min(after, steps)), steps])].sort((a, b) => a - b);
  }

  private recordAll(rows: Iterable<Vector>): void {
    for (const row of rows) this.record(row);
  }

  private record(row: Vector): void {
    this.rows.push(row);
    heartbeat();
  }

  /** The array in which the subject is handed step t's gradient. */
  private gradient(t: number): Vector {
    const { gradients, sharedGradient, watchArguments } = this.plan;
    const g = (sharedGradient && this.gradients[0]) || freshVector(gradients[t].length);
    g.set(gradients[t]);
    if (sharedGradient || watchArguments) this.gradients.push(g);
    return g;
  }

  /** Carries out the events after step t, and gives the instance that takes over, if one does. */
  private eventsAfter<T extends Resumable>(t: number, running?: T, start?: () => T): T | undefined {
    let successor: T | undefined;
    for (const event of this.plan.events ?? []) {
      if (event.after !== t) continue;
      if (event.type === "interleave") executeUnlessRefused(this.subject, event.plan);
      else if (event.type === "save") running?.save?.();
      else {
        successor = start?.();
        successor?.[event.type === "resume" ? "load" : "rebuild"]?.(running?.save?.());
      }
    }
    return successor;
  }

  private watch(subject: Subject): Subject {
    const note = (given: unknown): void => void this.settings.push({ given, was: JSON.stringify(given) });
    const noting = <T extends unknown[], R>(start?: (...given: T) => R) =>
      start &&
      ((...given: T): R => {
        note(given);
        return start.apply(subject, given);
      });
    note(this.plan.tensors);
    const { create, schedule, transform } = subject;
    return { ...subject, create: noting(create), schedule: noting(schedule), transform: noting(transform) };
  }
}
