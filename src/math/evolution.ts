import type { Random } from "./random.js";

interface Scored {
  value: number;
}

/** Changes some of a list's numbers at random, each in proportion to the size of the list. */
export type Variation = (numbers: number[]) => number[];

/** Gives the candidate of higher value, or the first if they tie. */
export function better<T extends Scored>(a: T, b: T): T {
  return b.value > a.value ? b : a;
}

function variation(step: number, random: Random): Variation {
  const share = random.uniform() < 0.5 ? 1 : 0.25;
  return (row) => {
    const size = Math.hypot(...row) / Math.sqrt(row.length);
    const stretch = Math.exp(random.uniform() < share ? step * random.normal() : 0);
    return row.map((entry) => stretch * entry + (random.uniform() < share ? step * size * random.normal() : 0));
  };
}

type Neighbour<T> = (candidate: T, vary: Variation) => T;

/** A (1+1) evolution strategy, whose step grows on success and shrinks on failure. */
function climb<T extends Scored>(from: T, neighbour: Neighbour<T>, runs: number, random: Random): T {
  let best = from;
  for (let run = 0, step = 0.2; run < runs && Number.isFinite(best.value); run++) {
    const found = neighbour(best, variation(step, random));
    step = found.value > best.value ? Math.min(1, step * 1.5) : step < 1e-4 ? 0.3 : step * 0.93;
    best = better(best, found);
  }
  return best;
}

const SURVIVORS = [8, 4, 2, 1];

/** Raises the value of the best candidates in `runs` tries, and drops half of them after each quarter of those. */
export function evolve<T extends Scored>(candidates: T[], neighbour: Neighbour<T>, runs: number, random: Random): T {
  let field = candidates;
  for (const survivors of SURVIVORS) {
    field = field.toSorted((a, b) => b.value - a.value || 0).slice(0, survivors);
    field = field.map((start) => climb(start, neighbour, runs / SURVIVORS.length / survivors, random));
  }
  return field[0];
}
