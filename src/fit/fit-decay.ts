import { formatCount, formatNumber } from "../math/format.js";
import { InputError } from "../math/input-error.js";
import { mean } from "../math/statistics.js";
import type { DecayFit, FitOptions, FittedLaw, Stretch } from "./decay-fit.js";
import { judge, type Verdict, WANDERS } from "./judge.js";
import { decayPlots } from "./plots.js";
import { describeProgress } from "./progress.js";
import { joinEpochs, oneRun } from "./restarts.js";
import { type Curve, inStepOrder, type Logged, MIN_POINTS, stepOffset } from "./steps.js";
import { holdsAcross, rateJumps, rateStages, stepsDown, withLateSteps } from "./stretches.js";

/** A log that ends in this many NaNs, and in twice as many as any earlier gap, has blown up. */
const FATAL_NANS = 3;
/** A law that leaves out more than this share of the rows describes a stretch, and not the run. */
const LONGEST_WARM_UP = 0.15;

/** Which law a sequence of losses follows. Without `steps`, they are steps 1, 2, 3, … */
export function fitDecay(
  losses: ArrayLike<number>,
  options: FitOptions & { steps?: ArrayLike<number> } = {},
): DecayFit {
  if (typeof losses !== "object" || typeof losses?.length !== "number") {
    throw new InputError("The losses must be an array of numbers.");
  }
  const values = Float64Array.from(losses, (loss) => loss ?? Number.NaN);
  const steps = options.steps ? Float64Array.from(options.steps) : values.map((_, i) => i + 1);
  if (steps.length !== values.length || !steps.every(Number.isFinite)) {
    throw new InputError(`There must be one finite step for each of the ${formatCount(values.length, "value")}.`);
  }
  return fitLogged({ steps, values }, options);
}

/** Counts the rows that were written twice over, and so can be dropped at no loss. */
function countCopies({ steps, values }: Logged): number {
  let copies = 0;
  for (let i = 1; i < steps.length; i++) if (steps[i] === steps[i - 1] && Object.is(values[i], values[i - 1])) copies++;
  return copies;
}

/** Judges the run as a whole if one law describes it, and otherwise each stretch, whose clock starts where it does. */
function judgeRun(curve: Curve, rates: Float64Array | undefined, least: number, target?: number): Verdict {
  const { t, values, offset } = curve;
  const whole = judge(curve, least, target);
  const [drops, jumps] = [stepsDown(t, values), rates ? rateJumps(rates) : []];
  const found = [jumps, drops, rates ? rateStages(rates) : []].find(({ length }) => length > 0) ?? [];
  if (found.length === 0) return whole;
  const boundaries = withLateSteps(found, t, values);
  const lawful =
    whole.excess !== undefined &&
    !whole.notes.includes(WANDERS) &&
    found.every(({ row }) => holdsAcross(whole as FittedLaw, curve, row)) &&
    (whole.from ?? 0) + offset < t[Math.floor(LONGEST_WARM_UP * t.length)];
  if (
    drops.length === 0 &&
    (lawful || whole.law === "diverging" || (whole.law === "faster" && whole.notes.length === 0))
  )
    return whole;
  const stretches = [{ row: 0, cause: undefined }, ...boundaries].map(({ row, cause }, i): Stretch => {
    const [end, zero] = [boundaries[i]?.row ?? t.length, t[row - 1] ?? 0];
    const part = {
      t: t.subarray(row, end).map((time) => time - zero),
      values: values.subarray(row, end),
      offset: offset - zero,
    };
    const few = Math.ceil((end - row) / 50);
    const verdict = judge(part, least, end === t.length ? target : undefined);
    return {
      intervals: {},
      ...verdict,
      cause,
      ends: [mean(part.values.subarray(0, few)), mean(part.values.subarray(-few))],
      points: end - row,
      steps: [t[row] - offset, t[end - 1] - offset],
    };
  });
  const { cause: _, ends: __, ...last } = stretches[stretches.length - 1];
  const said = `No one law holds throughout, so ${stretches.length} stretches are fitted apart. The run's law is that of the last, from step ${formatNumber(last.steps[0], 9)}.`;
  return { ...last, notes: [said, ...last.notes], stretches };
}

/** As `fitDecay`, but it overwrites its arrays instead of copying them. */
export function fitLogged(all: Logged, { target }: FitOptions, name = "The log"): DecayFit {
  if (target !== undefined && !Number.isFinite(target)) throw new InputError("The target must be a finite number.");
  const restarts = joinEpochs(all);
  const logged = oneRun(all, name);
  const rates = logged.rates && inStepOrder({ steps: logged.steps.slice(), values: logged.rates }).values;
  const distinct = logged.steps.length - countCopies(logged);
  const { steps, values } = inStepOrder(logged);
  if (distinct >= MIN_POINTS && 2 * steps.length <= distinct) {
    throw new InputError(
      `${name} repeats its steps, so that only ${formatCount(steps.length, "row")} of ${logged.steps.length.toLocaleString("en-US")} would be used. ` +
        "If it holds several runs, keep one. If it is one run, count its rows with --step-column none.",
    );
  }
  const offset = stepOffset(steps, logged.fromZero);
  let [count, gap, longestGap] = [0, 0, 0];
  let least = logged.signed ? -Infinity : 0;
  const infinite = values[values.length - 1] === Infinity;
  for (let i = 0; i < steps.length; i++) {
    if (Number.isFinite(values[i])) {
      longestGap = Math.max(longestGap, gap);
      gap = 0;
      if (values[i] < 0) least = -Infinity;
      if (rates) rates[count] = rates[i];
      steps[count] = steps[i] + offset;
      values[count++] = values[i];
    } else gap++;
  }
  const curve = { t: steps.subarray(0, count), values: values.subarray(0, count), offset };
  const blownUp = count > 0 && (infinite || gap >= Math.max(FATAL_NANS, 2 * longestGap));
  if (!blownUp && count < MIN_POINTS) {
    const repeated = steps.length < logged.steps.length ? " at different steps" : "";
    throw new InputError(
      `Too few points. ${name} has ${formatCount(count, "finite value")}${repeated}, and a fit needs ${MIN_POINTS}.`,
    );
  }
  const last = curve.t[count - 1] - offset;
  const ending = `Every value after step ${formatNumber(last, 9)} is NaN or infinite.`;
  const verdict: Verdict = blownUp
    ? { law: "diverging", notes: [ending] }
    : judgeRun(curve, rates?.subarray(0, count), least, target);
  if (verdict.law === "undecided") verdict.progress = describeProgress(curve);
  if (!blownUp && gap > 2 * longestGap) verdict.notes.push(`${ending} If that stopped the run, it diverged.`);
  if (restarts > 0) {
    verdict.notes.push(
      `The step starts again ${formatCount(restarts, "time")} while the loss goes on, so the parts are joined as epochs.`,
    );
  }
  const reached = target === undefined ? -1 : curve.values.findIndex((value) => value <= target);
  const leftOut = {
    "another run": all.steps.length - logged.steps.length,
    "repeated step": logged.steps.length - steps.length,
    "NaN or infinite": steps.length - count,
  };
  return {
    ...verdict,
    intervals: verdict.intervals ?? {},
    ...(reached >= 0 && { reachedAt: curve.t[reached] - offset }),
    points: count,
    steps: [curve.t[0] - offset, last],
    leftOut: Object.fromEntries(Object.entries(leftOut).filter(([, rows]) => rows > 0)),
    plots: decayPlots(curve, verdict.stretches ?? [{ ...verdict, steps: [curve.t[0] - offset, last] }]),
  };
}
