import { better } from "../../math/evolution.js";
import type { Program } from "../../math/program.js";
import type { Setting } from "../../problems/parts/setting.js";
import { FALLBACKS, SOLVER_TOLERANCE } from "../bounds.js";
import { type Solution, solve } from "../solver/solve.js";
import { upperBy } from "./case.js";
import { type Framing, formulateSum, SIZE } from "./formulate.js";
import type { SumModel } from "./model.js";
import type { Reached, Score } from "./search.js";

/** The limits on size that are tried. Each is tried only if the worst case pressed against the one before. */
const SIZES = [2 ** 14, 2 ** 22, 2 ** 34];
/** A proof that needs the limit is stated for one this many times higher, at a cost that is inside `CLOSED`. */
const WIDENING = 64;
/** The worst case presses against the limit if raising it by `WIDENING` adds more than this share to the bound. */
const PRESSING = 4e-7;

export interface Proof extends Framing {
  upper: number;
  multipliers: Record<string, number>;
  /** The bound would grow with the limit on size, so it is no bound on the worst case itself. */
  isPressing: boolean;
}

/** The lowest bound that verifies, without the limit on size if it can do without. */
function bestProof(program: Program, { duals }: Solution, framing: Framing): Proof | undefined {
  const { size, offset } = framing;
  const inequalities = program.inequalities.map((each) => (each.name === SIZE ? { ...each, limit: [WIDENING] } : each));
  const widened: Program = Object.assign(Object.create(program), { inequalities });
  for (const dual of duals.slice(0, FALLBACKS)) {
    const { [SIZE]: pressure, ...others } = dual.multipliers();
    const free = upperBy(program, others, offset);
    if (typeof free === "number") return { ...framing, upper: free, multipliers: others, isPressing: false };
    // The limit's weights are powers of two, so the same sum is a proof under a wider limit, with a higher bound.
    const upper = upperBy(widened, { ...others, [SIZE]: pressure }, offset);
    if (typeof upper === "string") continue;
    const isPressing = WIDENING * pressure > PRESSING * dual.bound;
    return {
      ...framing,
      upper,
      multipliers: { ...others, [SIZE]: WIDENING * pressure },
      size: WIDENING * size,
      isPressing,
    };
  }
  return undefined;
}

function hasContinuousAnswer({ terms }: Setting, { oracle, term }: SumModel["calls"][number]): boolean {
  return oracle === "start" || oracle === "resolvent" || (oracle === "image" && !terms[term].class.multivalued);
}

export interface Bounds {
  proof?: Proof;
  reached: Reached;
}

/**
 * Solves the model's program, and runs the code on the problems that its solutions describe. `simple` is the worst run
 * so far. There are no bounds if the program cannot be formed.
 */
export function boundsByProgram(
  setting: Setting,
  model: SumModel,
  score: Score,
  simple: Reached,
  paired?: true,
): Bounds | undefined {
  let [reached, offset] = [simple, 0];
  let best: Proof | undefined;
  const isContinuous = model.calls.every((call) => hasContinuousAnswer(setting, call));
  for (let i = 0; i < SIZES.length; i++) {
    const framing = { size: SIZES[i], offset, paired };
    const formulation = formulateSum(setting, model, framing);
    if (!formulation) return undefined;
    const attained = Math.max(0, reached.value + offset);
    const solution = solve(formulation.program, { tolerance: SOLVER_TOLERANCE, attained, isContinuous });
    const proof = bestProof(formulation.program, solution, framing);
    for (const solved of solution.primals.slice(0, FALLBACKS)) {
      if (proof && reached.value >= proof.upper - 10 * SOLVER_TOLERANCE * (proof.upper + offset)) break;
      reached = better(reached, score(formulation.witness(solved())));
    }
    if (proof && (!best || best.isPressing)) best = proof;
    if (proof && !proof.isPressing && proof.upper + offset > 0 && solution.primals.length > 0)
      return { proof, reached };
    // A worst case of zero or less leaves the solver no positive objective to close in on.
    const isPositive = reached.value > 1e-9 * setting.unit || (proof !== undefined && solution.primals.length > 0);
    if (offset === 0 && !isPositive) {
      // The same size is tried again, with an offset that makes the objective positive.
      offset = 1 - Math.min(0, Number.isFinite(reached.value) ? 2 * reached.value : 0);
      best = undefined;
      i--;
    }
  }
  return { proof: best, reached };
}
