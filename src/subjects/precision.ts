import type { ClassName } from "../contract/classes.js";
import type { HyperSpec } from "../contract/hyper.js";
import type { Precision, Subject } from "../contract/subject.js";
import { addScaled, norm, type Vector } from "../math/vector.js";
import { excuseOf } from "./excuses.js";
import { probePath, probeRun } from "./probe.js";
import type { ResolvedSubject } from "./resolved.js";
import { settingsFor } from "./settings.js";

/** A nudge is about 20 float32 roundings, so that each run rounds differently. */
const NUDGE = 1.3e-6;
/** The nudges are unequal, or rounding to a regular grid would often cancel exactly. */
const SKEW = Math.SQRT2;
/** Smooth float64 code leaves a second difference near NUDGE², and float32 anywhere leaves 1e-10 or more. */
const FLOAT32_SIGNATURE = 5e-11;
const PROBE_STEPS = 4;

/** Closed loops give float16 the allowance of bfloat16, since neither can measure much. */
type Allowance = Exclude<Precision, "float16">;

const detected = new WeakMap<ResolvedSubject, Allowance>();

/** Whether there are points, and float32 holds each of their numbers exactly. */
export function allFloat32(points: readonly Vector[]): boolean {
  return points.length > 0 && points.every((x) => x.every((value) => Math.fround(value) === value));
}

/**
 * The declared precision, or else the detected one. Float32 shows in points that the subject has `computed` from
 * float64 inputs. Rounding to it anywhere else, even in hidden state or in a step size, makes the iterates a ragged
 * function of the inputs, which their second difference shows.
 */
export function precisionOf(subject: ResolvedSubject, computed: readonly Vector[] = []): Allowance {
  if (subject.precision) return subject.precision === "float16" ? "bfloat16" : subject.precision;
  if (allFloat32(computed)) return "float32";
  let precision = detected.get(subject);
  if (!precision) {
    const claim = subject.claims.find((each) => !excuseOf(subject, each));
    const name = claim?.class ?? "smooth-strongly-convex";
    const settings = claim?.hyper ?? settingsFor(subject, name);
    precision = isRagged((nudge) => nudgedPath(subject, name, settings, nudge)) ? "float32" : "float64";
    detected.set(subject, precision);
  }
  return precision;
}

function nudgedPath(subject: ResolvedSubject, name: ClassName, settings: HyperSpec, nudge: number): Vector[] {
  const run = probeRun(name, settings, PROBE_STEPS, nudge);
  return probePath(subject, { ...run, hyper: { ...run.hyper, ...nudgedSettings(settings, nudge) } });
}

/** The settings that are fractions, each lowered a little, so that it stays within its range. */
export function nudgedSettings(settings: object, nudge: number): Record<string, number> {
  const fractions = Object.entries(settings).filter(
    ([, value]) => typeof value === "number" && !Number.isInteger(value),
  );
  return Object.fromEntries(fractions.map(([key, value]) => [key, value * (1 - 2 * NUDGE + nudge)]));
}

/** Whether the iterates are a ragged function of a nudge to all inputs, as rounding to float32 makes them. */
export function isRagged(pathAt: (nudge: number) => readonly Vector[]): boolean {
  const [low, middle, high] = [-NUDGE, 0, SKEW * NUDGE].map(pathAt);
  return middle.some((x, t) => {
    if (!low[t] || !high[t]) return false;
    return norm(addScaled(addScaled(high[t], SKEW, low[t]), -1 - SKEW, x)) > FLOAT32_SIGNATURE * Math.max(1, norm(x));
  });
}

/** The precisions to try in turn. Code that declares none may round to float32 anywhere. */
export function precisionsOf(...subjects: Subject[]): Precision[] {
  const declared = subjects.map(({ precision }) => precision);
  const coarsest = (["bfloat16", "float16", "float32"] as const).find((precision) => declared.includes(precision));
  if (coarsest) return [coarsest];
  return declared[0] === "float64" ? ["float64"] : ["float64", "float32"];
}

export function coarsestPrecision(subject: Subject): Precision {
  return precisionsOf(subject).slice(-1)[0];
}
