import type { RecordedPlan, Trace } from "../execute/plan.js";
import { spansOf } from "../execute/shapes.js";
import { norm } from "../math/vector.js";

type Values = Record<string, number>;

/** Float32 holds about 7 digits, so a value read from a trace is tried at 5, and then as it is. */
const tidy = (value: number): number[] => [Number(value.toPrecision(5)), value];

/** Every way to pick one value for each key. What `hyper` gave is tried first, where it is close to a guess. */
function combinations(
  hyper: RecordedPlan["hyper"],
  choices: Record<string, number[]>,
  anyGiven: string[] = [],
): Values[] {
  return Object.entries(choices).reduce<Values[]>(
    (all, [key, guesses]) => {
      const given = hyper[key] as number;
      const close = anyGiven.includes(key) || guesses.some((guess) => Math.abs(guess - given) <= 1e-3 * given);
      const values = [...new Set([...(close ? [given] : []), ...guesses])].filter(Number.isFinite);
      return all.flatMap((partial) => values.map((value) => ({ ...partial, [key]: value })));
    },
    [{}],
  );
}

function limits(plan: RecordedPlan, { rows }: Trace, name: string): number[] {
  if (name === "clip-by-value") return tidy(Math.max(...rows.map((row) => Math.max(...row.map(Math.abs)))));
  const parts = rows.flatMap((row) => spansOf(plan.shapes).map((span) => row.subarray(...span)));
  return [rows, parts].flatMap((vectors) => tidy(Math.max(...vectors.map(norm))));
}

/** Candidate hyperparameters of a schedule or transform, read from the peaks, floors and first drops of its trace. */
export function guessesFor(name: string, plan: RecordedPlan, trace: Trace): Values[] {
  const { hyper } = plan;
  if (trace.rows[0].length > 1) return combinations(hyper, { maxNorm: limits(plan, trace, name) });
  const all = trace.rows.map(([rate]) => rate);
  const peak = all.findIndex((rate, t) => !(all[t + 1] > rate));
  const rates = all.slice(peak);
  const drop = rates.findIndex((rate) => rate < rates[0]);
  const floor = rates.reduce((least, rate) => Math.min(least, rate));
  /** Where the first descent ends. A flat stretch before it is float32 failing to show a cosine's first steps. */
  const rise = rates.findIndex((rate, t) => rates[t + 1] > rate);
  const bottom = rise >= 0 ? rise : rates.indexOf(floor);
  const learningRate = tidy(rates[0]);
  const minRate = [0, ...tidy(floor)];
  const warmup: Record<string, number[]> = peak > 0 ? { warmupSteps: [peak] } : {};
  const lengths = [bottom, bottom + 1, bottom + peak, rates.length];
  const middle = bottom >> 1;
  const factor = tidy(rates[drop] / rates[0]);
  const choices: Record<string, Record<string, number[]> | false> = {
    "step-decay": drop > 1 && { learningRate, factor, steps: [drop], ...warmup },
    "exponential-decay": {
      learningRate,
      factor: [...factor, (rates[Math.min(bottom, 200)] / rates[0]) ** (1 / Math.min(bottom, 200))],
      steps: [1],
      ...warmup,
    },
    "polynomial-decay": {
      learningRate,
      minRate,
      steps: lengths,
      power: tidy(Math.log((rates[middle] - floor) / (rates[0] - floor)) / Math.log(1 - middle / bottom)),
      ...warmup,
    },
    "cosine-annealing": { learningRate, minRate, steps: lengths, ...warmup },
    "cosine-restarts": rise >= 0 && {
      learningRate,
      // The last rate of a period lies this far above the floor.
      minRate: [0, ...tidy(rates[0] - (rates[0] - rates[rise]) / Math.sin((Math.PI * rise) / (2 * rise + 2)) ** 2)],
      steps: [rise + 1],
      periodFactor: [1, 2, 3, 4],
      ...warmup,
    },
    warmup: peak > 0 && drop < 0 && { learningRate, minRate: tidy(all[0]), warmupSteps: [peak] },
    cyclical: peak > 0 && {
      learningRate,
      minRate: tidy(all[0]),
      steps: [peak],
      downSteps: [0, bottom],
      cycleDecay: [1, 0.5],
    },
    "one-cycle": peak > 0 && {
      // The peak may fall between two steps, but the start is exactly 1/25 of it.
      learningRate: tidy(25 * all[0]),
      steps: [all.length, all.length - 1, peak + bottom, peak + bottom + 1],
    },
    "reduce-on-plateau": drop > 1 && {
      learningRate,
      factor,
      minRate,
      patience: Array.from({ length: 25 }, (_, patience) => patience),
    },
  };
  const choice = choices[name];
  if (!choice || (name !== "warmup" && (drop < 0 || bottom < 2))) return [];
  // An exponential decay shows only factor^(1/steps), so the pair that it was given is tried as a pair.
  const given =
    name === "exponential-decay" ? combinations(hyper, { ...choice, factor: [], steps: [] }, ["factor", "steps"]) : [];
  return [...given, ...combinations(hyper, choice)];
}
