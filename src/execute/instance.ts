import type { Hyper } from "../contract/hyper.js";
import type { Point, Shapes, Subject, UpdateRule } from "../contract/subject.js";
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

/** Checks what a rule's `step` returned. */
export function requireFinished(subject: Subject, returned: unknown): void {
  if (returned instanceof Promise) throw new InputError(`${subject.name}: step must be synchronous.`);
}

export function startTransform(subject: Subject, hyper: Hyper, shapes: Shapes): (g: Vector) => Point {
  const transform = subject.transform?.(...argumentsOf(hyper, shapes));
  if (typeof transform !== "function") throw new InputError(`${subject.name}: transform must return a function.`);
  // A function that has a batched form stands for a program, whose answers are checked as they arrive.
  if (BATCHED.transforms.has(transform)) return transform;
  return (g) => requirePoint(subject, transform(g), g.length, "returned");
}

export function startSchedule(subject: Subject, hyper: Hyper): (t: number, metric?: number) => number {
  const schedule = subject.schedule?.({ ...hyper });
  if (typeof schedule !== "function") throw new InputError(`${subject.name}: schedule must return a function.`);
  if (BATCHED.schedules.has(schedule)) return schedule;
  return (t, metric) => {
    const rate = schedule(t, metric);
    if (typeof rate !== "number") throw new InputError(`${subject.name} gave ${rate} at t = ${t}, not a number.`);
    return rate;
  };
}
