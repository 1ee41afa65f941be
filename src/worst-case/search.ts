import { better, evolve, type Variation } from "../math/evolution.js";
import { refinePeak } from "../math/golden-section.js";
import { createRandom, deriveSeed, logUniform, normalVector, type Random, unitVector } from "../math/random.js";
import { drawLevels } from "../problems/parts/members/random.js";
import { isLipschitz, isSplit, type Question } from "./question.js";
import { attain, type Code } from "./run.js";
import type { Witness } from "./witness.js";

/** A witness, and what the real code reaches on it. */
export interface Attained {
  value: number;
  witness: Witness;
}

export function attempt(code: Code, question: Question, witness: Witness): Attained {
  return { value: attain(code, question, witness), witness };
}

/**
 * A distance from the minimiser that no allowed start exceeds, so that shrinking a witness finds a start on the
 * boundary.
 */
export function reachOf({ start, mu }: Question): number {
  return start.distance > 0 ? 1 / Math.sqrt(start.distance) : Math.sqrt(2 / (start.gap * (mu || 1e-10)));
}

/**
 * Huber's function: curvature 1 until the slope above μx reaches `slope`, and μ from there on. Where the class has
 * kinks, the slope stops at one instead.
 */
export function ramp(question: Question, slope: number): Witness {
  const x0 = reachOf(question);
  if (isLipschitz(question)) return { x0: [x0], pieces: { slopes: [[slope], [-1]], drops: [0, 0] } };
  if (question.class === "quadratic") return { x0: [x0], curvatures: [question.mu + (1 - question.mu) * slope] };
  const far = 4 * x0;
  const height = isSplit(question) ? 0 : slope * x0 * far;
  const envelope = { points: [[far], [-far]], heights: [height, height] };
  return isSplit(question)
    ? { x0: [x0], envelope, pieces: { slopes: [[slope * x0]], drops: [0] } }
    : { x0: [x0], envelope };
}

/** Nemirovski's max(0, x₁, …, x_d), on which a subgradient shows one coordinate at a time. */
function nemirovski(question: Question, dimension: number): Witness {
  const x0 = new Array<number>(dimension).fill(reachOf(question) / Math.sqrt(dimension));
  return { x0, pieces: { slopes: x0.map((_, i) => x0.map((_, k) => Number(i === k))), drops: x0.map(() => 0) } };
}

/** The worst of the textbook hard functions, which for many methods is the worst of all. Ties go to the simpler. */
export function searchTextbook(code: Code, question: Question): Attained {
  const at = (exponent: number): Attained => attempt(code, question, ramp(question, Math.exp(exponent)));
  const grid = Array.from({ length: 10 }, (_, k) => at(-2 * k));
  const start = grid.reduce(better);
  const best = refinePeak(at, start, -2 * grid.indexOf(start), 2, 25);
  const simpler = isLipschitz(question)
    ? [nemirovski(question, question.steps), nemirovski(question, question.steps + 1)]
    : [{ x0: [reachOf(question)] }, ramp(question, 0)];
  const simplest = simpler.map((witness) => attempt(code, question, witness)).reduce(better);
  return best.value > simplest.value * (1 + 1e-12) ? best : simplest;
}

function randomWitness(question: Question, random: Random): Witness {
  const dimension = random.integer(1, Math.min(question.steps + 1, 4));
  const size = reachOf(question) * (random.uniform() < 0.7 ? 1 : logUniform(random, 1e-3, 1));
  const rows = (length: number): number[][] => {
    const axis = [...unitVector(random, dimension)].map((entry) => entry * length);
    const opposite = axis.map((entry) => -entry);
    const others = Array.from({ length: random.integer(0, 2 * dimension - 2) }, () =>
      [...normalVector(random, dimension)].map((entry) => entry * length),
    );
    return [axis, opposite, ...others];
  };
  const witness: Witness = { x0: [...unitVector(random, dimension)].map((entry) => entry * size) };
  if (question.class === "quadratic") witness.curvatures = witness.x0.map(() => logUniform(random, question.mu, 1));
  else if (!isLipschitz(question)) {
    const points = rows(size * logUniform(random, 0.3, 4));
    witness.envelope = { points, heights: drawLevels(random, points.length, size * size) };
  }
  if (isLipschitz(question) || isSplit(question)) {
    const slopes = rows(isLipschitz(question) ? 1 : size * logUniform(random, 1e-3, 1));
    witness.pieces = { slopes, drops: drawLevels(random, slopes.length, size / 10) };
  }
  return witness;
}

function mutated({ x0, envelope, curvatures, pieces }: Witness, vary: Variation): Witness {
  return {
    x0: vary(x0),
    envelope: envelope && { points: envelope.points.map(vary), heights: vary(envelope.heights) },
    curvatures: curvatures?.map((curvature) => vary([curvature])[0]),
    pieces: pieces && { slopes: pieces.slopes.map(vary), drops: vary(pieces.drops) },
  };
}

/** One search may take this many steps of the code in all, split into a number of runs within these limits. */
const SEARCH_STEPS = 40_000;
const SEARCH_RUNS = [600, 4000];

/**
 * Searches the family of witnesses for the worst. It draws many at random, and then mutates the best, halving their
 * number each round.
 */
export function search(code: Code, question: Question): Attained {
  const random = createRandom(deriveSeed(code.seed, "search", question.steps));
  const runs = Math.min(SEARCH_RUNS[1], Math.max(SEARCH_RUNS[0], SEARCH_STEPS / question.steps));
  const textbook = searchTextbook(code, question);
  const field = [textbook];
  while (field.length < runs / 5) field.push(attempt(code, question, randomWitness(question, random)));
  const neighbour = ({ witness }: Attained, vary: Variation): Attained =>
    attempt(code, question, mutated(witness, vary));
  return better(textbook, evolve(field, neighbour, (4 * runs) / 5, random));
}
