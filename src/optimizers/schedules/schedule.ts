import {
  type BuiltIn,
  builtIn,
  type Definition,
  flag,
  settingsOf,
  type Toggle,
} from "../../algorithms/shared/definition.js";
import type { Hyper } from "../../contract/hyper.js";
import type { Schedule } from "../../contract/subject.js";
import { InputError } from "../../math/input-error.js";

/** The options that every schedule has. */
export const COMMON = {
  learningRate: 0.1,
  minRate: 0,
  steps: 100,
  /** A straight ramp of this many steps comes first, and the schedule proper then starts from k = 0. */
  warmupSteps: 0,
  /** Where the ramp starts: here, or at `minRate` with `startAtMinRate`. */
  startRate: 0,
  startAtMinRate: false,
  /** `steps` includes the ramp, as in optax. */
  stepsIncludeWarmup: false,
  /** The ramp, up to `learningRate`, replaces the schedule's first steps, as in timm. */
  warmupOverlaps: false,
  /** k counts from 1. */
  countFromOne: false,
  /**
   * At step k of W the ramp has gone k/W of the way. "from-one" makes that (k + 1)/W, and "between" (k + 1)/(W + 1).
   * With "all-from-one", what follows a ramp counts from 1 too.
   */
  ramp: "from-zero",
};
type Common = typeof COMMON;

export const RATE = { min: 1e-3, max: 1 };
export const MIN_RATE = { min: "learningRate / 50", max: "learningRate / 4" };
export const STEPS = { min: 8, max: 60, integer: true };

const RAMP_START = flag(
  "startAtMinRate",
  { on: "warming up from minRate", off: "warming up from 0" },
  { within: "any" },
);

const RAMP_COUNT: Toggle = {
  key: "ramp",
  to: [
    ["from-one", "with its ramp counted from 1"],
    ["all-from-one", "with its steps counted from 1"],
    ["between", "warming up as (t + 1)/(warmupSteps + 1)"],
  ],
  within: ["paper"],
};

export const RAMP_COUNTED = flag(
  "stepsIncludeWarmup",
  { on: "with the warm-up counted in steps", off: "with the warm-up not counted in steps" },
  { within: "any" },
);

export interface ScheduleDefinition<S extends Common> extends Definition<S> {
  /** The least rate, where that is not simply `minRate`. */
  floor?(settings: S): number;
  /** k counts completed updates, from 0. */
  rates(settings: S): Schedule;
}

/** From a at p = 0 to b at p = 1, along half a cosine. */
export function cosineBetween(a: number, b: number, p: number): number {
  return b + ((a - b) * (1 + Math.cos(Math.PI * p))) / 2;
}

export function lineBetween(a: number, b: number, p: number): number {
  return a + (b - a) * p;
}

export function defineSchedule<S extends Common>(own: ScheduleDefinition<S>): BuiltIn {
  const ramps = [COMMON.ramp, ...RAMP_COUNT.to.map(([value]) => String(value))];
  const definition = { ...own, choices: { ramp: ramps, ...own.choices } };
  const { name } = definition;
  const schedule = (hyper: Hyper): Schedule => {
    const settings = settingsOf(definition, hyper);
    const { learningRate, warmupSteps, stepsIncludeWarmup } = settings;
    const minRate = definition.floor?.(settings) ?? settings.minRate;
    if (minRate > learningRate) {
      throw new InputError(`${name}: minRate (${minRate}) must not be above learningRate (${learningRate}).`);
    }
    const steps = stepsIncludeWarmup ? settings.steps - warmupSteps : settings.steps;
    if (steps < 1)
      throw new InputError(`${name}: steps (${settings.steps}) must be above warmupSteps (${warmupSteps}).`);
    const rates = definition.rates({ ...settings, steps, minRate });
    const start = settings.startAtMinRate ? minRate : settings.startRate;
    const delay = settings.warmupOverlaps ? 0 : warmupSteps;
    const peak = delay > 0 ? rates(0) : learningRate;
    const first = Number(settings.countFromOne || (settings.ramp === "all-from-one" && warmupSteps > 0));
    const lead = first === 0 && settings.ramp !== "from-zero" ? 1 : 0;
    const length = warmupSteps + Number(lead && settings.ramp === "between");
    return (t, metric) => {
      if (!(t >= 0)) throw new InputError(`${name}: steps count from 0, but the rate at ${t} was asked for.`);
      const k = t + first;
      return k < warmupSteps ? lineBetween(start, peak, (k + lead) / length) : rates(k - delay, metric);
    };
  };
  return builtIn(
    { ...definition, openChoices: [RAMP_START, ...(definition.openChoices ?? []), RAMP_COUNT] },
    { schedule },
  );
}
