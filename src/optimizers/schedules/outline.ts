import { type Guesses, type Observed, tidy } from "../../algorithms/shared/definition.js";

/** The peaks, floors and first drops of an observed schedule, from which its settings can be read. */
export interface Outline {
  hyper: Observed["hyper"];
  all: number[];
  /** Where the first rise ends. `rates` are those from there on, and the other places count from there too. */
  peak: number;
  rates: number[];
  /** The first rate below the peak, and the last before a new rise. Each is −1 if there is none. */
  drop: number;
  rise: number;
  /** Where the first descent ends. */
  bottom: number;
  floor: number;
  /** Guesses that most schedules share. */
  learningRate: number[];
  minRate: number[];
  factor: number[];
  steps: number[];
  warmup: Guesses;
}

export function outlineOf({ rows, hyper }: Observed): Outline {
  const all = rows.map(([rate]) => rate);
  const peak = all.findIndex((rate, t) => !(all[t + 1] > rate));
  const rates = all.slice(peak);
  const drop = rates.findIndex((rate) => rate < rates[0]);
  const floor = rates.reduce((least, rate) => Math.min(least, rate));
  // A flat stretch before the bottom is float32 failing to show a cosine's first steps.
  const rise = rates.findIndex((rate, t) => rates[t + 1] > rate);
  const bottom = rise >= 0 ? rise : rates.indexOf(floor);
  return {
    ...{ hyper, all, peak, rates, drop, rise, bottom, floor },
    learningRate: tidy(rates[0]),
    minRate: [0, ...tidy(floor)],
    factor: tidy(rates[drop] / rates[0]),
    steps: [bottom, bottom + 1, bottom + peak, rates.length],
    warmup: peak > 0 ? { warmupSteps: [peak] } : {},
  };
}

/** Guesses for a schedule that falls, of which there are none if the observed one does not. */
export function ifItFalls(guess: (outline: Outline) => Guesses | Guesses[] | false): (observed: Observed) => Guesses[] {
  return (observed) => {
    const outline = outlineOf(observed);
    return outline.drop < 0 || outline.bottom < 2 ? [] : [guess(outline) || []].flat();
  };
}
