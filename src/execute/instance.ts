import type { Hyper } from "../contract/hyper.js";
import type { Point, Schedule, Shapes, Subject, UpdateRule } from "../contract/subject.js";
import { InputError } from "../math/input-error.js";
import type { Vector } from "../math/vector.js";
import { BATCHED } from "./batched.js";
import { requirePoint } from "./blame.js";
import { sizesOf } from "./shapes.js";

// Code that keeps state is started only here. It gets its own copies of the arguments, and what it gives is checked.

function argumentsOf(hyper: Hyper, shapes: Shapes): [Hyper, number[], number[][]] {
  return [{ ...hyper }, sizesOf(shapes), shapes.map((shape) => [...shape])];
}

export function startRule(subject: Subject, hyper: Hyper, shapes: Shapes): UpdateRule {
  const rule = subject.create?.(...argumentsOf(hyper, shapes));
  if (typeof rule?.step !== "function") throw new InputError(`${subject.name}: create must return { step }.`);
  return rule;
}

/** Checks what a rule's `step` returned. `first` holds the arguments of a first step, and x as it was. */
export function requireFinished(
  subject: Subject,
  returned: unknown,
  first?: Record<"x" | "g" | "start", Vector>,
): void {
  if (returned instanceof Promise) {
    throw new InputError(`${subject.name}: step must be synchronous. Remove async, and change x before returning.`);
  }
  const point = returned as Point | undefined;
  if (!first || point === first.g || point?.length !== first.x.length) return;
  const { x, start } = first;
  if (x.every((value, i) => value === start[i]) && x.some((value, i) => value !== point[i])) {
    throw new InputError(
      `${subject.name}: step returned a new point and left x as it was. Change x in place, as in x.set(point).`,
    );
  }
}

export function startTransform(subject: Subject, hyper: Hyper, shapes: Shapes): (g: Vector) => Point {
  const transform = subject.transform?.(...argumentsOf(hyper, shapes));
  if (typeof transform !== "function") throw new InputError(`${subject.name}: transform must return a function.`);
  // A function that has a batched form stands for a program, whose answers are checked as they arrive.
  if (BATCHED.transforms.has(transform)) return transform;
  return (g) => requirePoint(subject, transform(g), g.length, "returned");
}

export function startSchedule(subject: Subject, hyper: Hyper): Schedule {
  const schedule = subject.schedule?.({ ...hyper });
  if (typeof schedule !== "function") throw new InputError(`${subject.name}: schedule must return a function.`);
  if (BATCHED.schedules.has(schedule)) return schedule;
  const checked: Schedule = (t, metric) => {
    const rate = schedule(t, metric);
    if (typeof rate !== "number") throw new InputError(`${subject.name} gave ${rate} at t = ${t}, not a number.`);
    return rate;
  };
  for (const name of ["save", "load", "rebuild"] as const) checked[name] = schedule[name]?.bind(schedule) as never;
  return checked;
}
