import type { Subject } from "../../contract/subject.js";
import { better } from "../../math/evolution.js";
import type { Program } from "../../math/program.js";
import { createRandom, deriveSeed } from "../../math/random.js";
import type { Instance } from "../../problems/parts/instance.js";
import type { SumQuestion } from "../../problems/parts/question.js";
import { type Setting, settingOf } from "../../problems/parts/setting.js";
import type { Analysis } from "../analyze.js";
import { CLOSED, FALLBACKS, SOLVER_TOLERANCE } from "../bounds.js";
import { type Solution, solve } from "../solver/solve.js";
import { type SumCase, upperBy } from "./case.js";
import { canPair, type Framing, formulateSum, SIZE } from "./formulate.js";
import { type SumModel, toleranceOf } from "./model.js";
import { modelOf } from "./probe.js";
import { hardest, measureAtEnd, type Reached, type Score, searchSum } from "./search.js";

export interface SumAnalysis {
  /** `upper-bound`: the inequalities allow more than the class has, and no run came as high as they allow. */
  status: Analysis["status"] | "upper-bound";
  upper: number;
  lower: number;
  witness: Instance;
  reason?: string;
  proved?: SumCase;
}

/** The limits on size that are tried. Each is tried only if the worst case pressed against the one before. */
const SIZES = [2 ** 14, 2 ** 22, 2 ** 34];
/** A proof that needs the limit is stated for one this many times higher, at a cost that is inside `CLOSED`. */
const WIDENING = 64;
/** The worst case presses against the limit if raising it by `WIDENING` adds more than this share to the bound. */
const PRESSING = 4e-7;

interface Proof extends Framing {
  upper: number;
  multipliers: Record<string, number>;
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

interface Bounds {
  proof?: Proof;
  reached: Reached;
}

function byProgram(
  setting: Setting,
  model: SumModel,
  score: Score,
  simple: Reached,
  paired?: true,
): Bounds | undefined {
  let [reached, offset] = [simple, 0];
  let best: Proof | undefined;
  for (let i = 0; i < SIZES.length; i++) {
    const framing = { size: SIZES[i], offset, paired };
    const formulation = formulateSum(setting, model, framing);
    if (!formulation) return undefined;
    const attained = Math.max(0, reached.value + offset);
    const solution = solve(formulation.program, { tolerance: SOLVER_TOLERANCE, attained });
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
    if (offset === 0 && !isPositive)
      [offset, i, best] = [1 - Math.min(0, Number.isFinite(reached.value) ? 2 * reached.value : 0), i - 1, undefined];
  }
  return { proof: best, reached };
}

/** Within this many times `CLOSED` of the bound, what is left is the solver's rounding, which no random search makes up. */
const NEARLY_CLOSED = 200;
const SHORT_STEPS = 14;
const SEARCH_RUNS = { steps: 20_000, least: 300, most: 2400 };
/** A real problem answers `minimize` by iterating, which makes a run about this many times as slow. */
const MINIMIZE_COST = 20;

/** Whether the program allows only what some problem of the class does. */
function isExact({ terms, question }: Setting, { calls }: SumModel): boolean {
  return (
    !terms.some((term) => term.class.inexact) &&
    !calls.some(({ oracle, batch }) => oracle === "minimizeAlong" || oracle === "minimize" || batch) &&
    !question.given
  );
}

/** The worst case of the code. Unless `searches`, a bound that its own witness does not reach is left at that. */
export function analyzeSum(subject: Subject, question: SumQuestion, seed = 1, searches = true): SumAnalysis {
  const setting = settingOf(question);
  const model = modelOf(subject, setting);
  const score = measureAtEnd(subject, setting);
  const search = (from: Reached): Reached => {
    const paths =
      typeof model === "string" ? 1 : model.paths.length * 2 ** model.calls.filter(({ batch }) => batch).length;
    const minimizes = typeof model !== "string" && model.calls.some(({ weights }) => weights);
    const runs =
      Math.min(SEARCH_RUNS.most, Math.max(SEARCH_RUNS.least, SEARCH_RUNS.steps / question.steps)) /
      (minimizes ? MINIMIZE_COST : Math.sqrt(paths));
    return searches
      ? searchSum(setting, score, runs, createRandom(deriveSeed(seed, "search", question.steps)), [from])
      : from;
  };
  const without = (status: SumAnalysis["status"], { value, instance }: Reached, reason: string): SumAnalysis =>
    value === Number.POSITIVE_INFINITY
      ? {
          status: "unbounded",
          upper: value,
          lower: value,
          witness: instance,
          reason: "ends on a point at which the measure is infinite or not a number",
        }
      : { status, upper: Number.POSITIVE_INFINITY, lower: value, witness: instance, reason };

  // A long program is solved much sooner if its value is one that a run has already reached.
  const isLong = typeof model !== "string" && model.paths.length === 1 && question.steps > SHORT_STEPS;
  const simple = isLong ? hardest(setting, score, 6, 25) : hardest(setting, score, 2, 0);
  if (typeof model === "string" || simple.value === Number.POSITIVE_INFINITY)
    return without("lower-bound", search(simple), String(model));
  const slackOf = ({ upper, offset }: Proof): number => (CLOSED + 10 * toleranceOf(model)) * (upper + offset);
  const isClosed = ({ proof, reached }: Bounds): boolean =>
    proof !== undefined && reached.value >= proof.upper - slackOf(proof);
  const solveAndSearch = (from: Reached, paired?: true): Bounds | undefined => {
    const bounds = byProgram(setting, model, score, from, paired);
    const isWorthSearch =
      bounds?.proof &&
      !bounds.proof.isPressing &&
      bounds.reached.value < bounds.proof.upper - NEARLY_CLOSED * slackOf(bounds.proof);
    return isWorthSearch ? { ...bounds, reached: search(bounds.reached) } : bounds;
  };
  const highest = (bounds?: Bounds): number =>
    bounds?.proof && !bounds.proof.isPressing ? bounds.proof.upper : Number.POSITIVE_INFINITY;
  let solved = canPair(setting, model) ? solveAndSearch(simple, true) : undefined;
  if (!solved || !isClosed(solved) || solved.proof?.isPressing) {
    const whole = solveAndSearch(solved?.reached ?? simple);
    // A paired proof has no limit on size, so it is kept unless the whole program does better.
    const isLower = !solved?.proof || highest(whole) < highest(solved) * (1 - CLOSED) || solved.proof.isPressing;
    solved = whole && (isLower ? whole : { ...solved, reached: whole.reached });
  }
  if (!solved) return without("unbounded", search(simple), "is measured at a point that may lie outside a set");
  const { proof } = solved;
  if (!proof || proof.isPressing) {
    const grows = proof && solved.reached.value > 100 * Math.max(1, setting.unit, simple.value);
    if (grows)
      return without(
        "unbounded",
        solved.reached,
        "does worse without limit as what the start leaves free grows, such as x* or the parts' answers there",
      );
    return without("open", search(solved.reached), "has fixed steps, but the solver found no proof that verifies");
  }
  const { isPressing: _, ...proved } = proof;
  const [{ upper }, { reached }] = [proof, solved];
  if (reached.value > upper + slackOf(proof))
    return without("lower-bound", reached, "leaves its coefficients on the problem that is worst for them");
  const gap = isExact(setting, model) ? "open" : "upper-bound";
  const witness = reached.instance;
  return {
    status: isClosed(solved) ? "exact" : gap,
    upper,
    lower: Math.min(reached.value, upper),
    witness,
    proved: { ...proved, question, model, witness },
  };
}
