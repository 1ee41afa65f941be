import { maximize } from "../banded/maximize.js";
import { BandedProgram, CONSTANT, type Constraint } from "../banded/program.js";
import { addTerms, constrain, type RoundedLink, rounded } from "./constrain.js";
import type { Link, Links } from "./links.js";

/** The potential V_t, and the multipliers that tie it to the one before and to the measure. */
export interface Potential {
  /** V_t is 2^exponent times the sum of its terms with these weights. The power keeps geometric rates in range. */
  weights: number[];
  exponent: number;
  /** These multipliers show that V_t ≤ V_{t−1} or, at the start, that V_0 is bounded. */
  multipliers: number[];
  /** These multipliers show that the measure times `weight` is at most the sum of the terms. */
  measure?: { weight: number; multipliers: number[] };
}

/** A potential for each t from 0 to the last step (Taylor and Bach 2019). */
export type Chain = Potential[];

export interface ChainGoal {
  /** The base-2 logarithm of the bound at each step from 0, or infinity where nothing is asked. */
  logBounds: readonly number[];
  /**
   * The steps at which the lowest bound that can be proved is wanted, while all steps keep to their bounds. With none,
   * the chain comes as near to the bounds as it can, whether or not it meets them.
   */
  checkpoints: readonly number[];
  /** About what share of the bound the method needs at its first steps. It sets the scale of the weights. */
  share?: number;
}

/** The ratio to the bound that the solver keeps to at every step. It leaves half of what a certificate allows. */
const AIM = 1.0005;
/**
 * The solver stops lowering the proved bound at a checkpoint once it is this many times further under the claimed bound
 * than at the first steps.
 */
const MOST_SLACK = 100;
/**
 * The trend between the last two checkpoints is clear once the solver's gap is below this share of their difference.
 */
const PLAIN_TREND = 0.1;
/** The solver stops at this relative gap, so that ratios at checkpoints are good to about this. */
export const CHAIN_ACCURACY = 2e-4;

/** The exponent of each potential: that of 1/bound, so that the weights stay near 1 however fast the bound falls. */
function exponentsFor({ accumulates, isGeometric }: Links, logBounds: readonly number[]): number[] {
  if (accumulates) return logBounds.map(() => 0);
  const asked = [...logBounds.keys()].filter((t) => Number.isFinite(logBounds[t]));
  let next = 0;
  return logBounds.map((logBound, t) => {
    while (asked[next] < t) next++;
    if (Number.isFinite(logBound)) return -Math.round(logBound);
    // Before the first step that is asked about, a strongly convex run falls geometrically, and another as a power of t.
    const share = isGeometric ? t / asked[next] : Math.log1p(t) / Math.log1p(asked[next]);
    return -Math.round(share * logBounds[asked[next]]);
  });
}

/** The variables of a chain in the shape of the chain itself, and the program that ties them. */
function formulateChain(links: Links, goal: ChainGoal): { banded: BandedProgram; variables: Chain; units: number[] } {
  const { share = 1 } = goal;
  const logBounds = goal.logBounds.slice(links.lead).map((logBound) => logBound + Math.log2(share));
  const checkpoints = goal.checkpoints.map((t) => t - links.lead);
  const units: number[] = [];
  const banded = new BandedProgram();
  const exponents = exponentsFor(links, logBounds);
  // Where each step raises the potential by a constant, `budget` is the variable that adds those up.
  const { accumulates } = links;
  let budget = CONSTANT;
  const variables: Chain = [];
  const measures: { constraint: Constraint; cell: number }[] = [];
  const open = (link: Link, t: number): [RoundedLink, Constraint, number[]] => {
    const terms = rounded(link);
    const { constraint, multipliers } = constrain(
      banded,
      terms,
      links.sizes(t, exponents[t], logBounds[Math.max(1, t)]),
    );
    return [terms, constraint, multipliers];
  };
  const spend = (
    constraint: Constraint,
    cell: number,
    terms: RoundedLink,
    multipliers: number[],
    factor: number,
  ): void => {
    for (const [k, limit] of terms.limits.entries()) constraint.add(multipliers[k], cell, -factor * limit);
  };

  for (const [t, exponent] of exponents.entries()) {
    const [terms, constraint, multipliers] = open(t === 0 ? links.start() : links.step(t - 1), Math.max(0, t - 1));
    const weights = terms.after.map(() => banded.newVariable());
    addTerms(constraint, terms.before, variables[t - 1]?.weights ?? [], 1);
    addTerms(constraint, terms.after, weights, t === 0 ? -1 : -(2 ** (exponent - exponents[t - 1])));
    if (t === 0 || accumulates) {
      const cell = constraint.newCell();
      spend(constraint, cell, terms, multipliers, t === 0 ? 2 ** exponent : 1);
      if (t > 0) constraint.add(budget, cell, -1);
      budget = accumulates ? banded.newVariable() : CONSTANT;
      constraint.add(budget, cell, 1);
    }
    banded.require(constraint);
    variables.push({ weights, exponent, multipliers });
    if (!Number.isFinite(logBounds[t])) continue;

    const [measured, measure, measureMultipliers] = open(links.measure(t), t);
    // The variable `weight` is `share` times the claimed bound over the proved one, when the budget is 1.
    units[t] = 2 ** (exponent + logBounds[t]) * links.measureFactor(t);
    const weight = banded.newVariable(Number(checkpoints.includes(t)));
    addTerms(measure, measured.before, weights, 1);
    addTerms(measure, measured.after, [weight], -1 / units[t]);
    const cell = measure.newCell();
    measure.add(weight, cell, 1);
    measure.add(budget, cell, -share / AIM);
    spend(measure, cell, measured, measureMultipliers, share / AIM);
    if (accumulates && t === exponents.length - 1) {
      const left = measure.newCell();
      measure.add(CONSTANT, left, 1);
      measure.add(budget, left, -1);
      spend(measure, left, measured, measureMultipliers, 1);
    }
    if (checkpoints.includes(t)) {
      const room = measure.newCell(1 / MOST_SLACK);
      measure.add(CONSTANT, room, MOST_SLACK);
      measure.add(weight, room, -1);
    }
    if (checkpoints.length > 0) banded.require(measure);
    else measures.push({ constraint: measure, cell });
    variables[t].measure = { weight, multipliers: measureMultipliers };
  }

  if (checkpoints.length === 0) {
    // The surplus that all steps share is made last, so that it costs the solver one long row.
    const surplus = banded.newVariable(1);
    for (const { constraint, cell } of measures) {
      constraint.add(surplus, cell, -1);
      banded.require(constraint);
    }
  }
  return { banded, variables, units };
}

/** The best chain that the solver finds, not yet verified, or none if it reaches no feasible point. */
export function findChain(links: Links, goal: ChainGoal): Chain | undefined {
  const { banded, variables, units } = formulateChain(links, goal);
  const [before, last] = goal.checkpoints.slice(-2).map((t) => variables[t - links.lead]?.measure?.weight ?? -1);
  const y = maximize(banded, {
    // Once the last checkpoint is plainly further under its bound than the one before, more digits change nothing.
    sufficientGap: (y) => PLAIN_TREND * (y[last] - y[before]) || 0,
    accuracy: CHAIN_ACCURACY,
    ...(goal.checkpoints.length > 0 ? { floor: 0 } : { leastSize: 1 }),
  });
  if (!y) return undefined;
  const valuesOf = (indices: number[]): number[] => indices.map((index) => y[index]);
  return variables.map(({ weights, exponent, multipliers, measure }, t) => ({
    weights: valuesOf(weights),
    exponent,
    multipliers: valuesOf(multipliers),
    ...(measure && {
      measure: {
        weight: y[measure.weight] / units[t],
        multipliers: valuesOf(measure.multipliers),
      },
    }),
  }));
}
