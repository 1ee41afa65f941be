import type { Subject } from "../../contract/subject.js";
import { createRandom, deriveSeed } from "../../math/random.js";
import type { Instance } from "../../problems/parts/instance.js";
import type { SumQuestion } from "../../problems/parts/question.js";
import { type Setting, settingOf } from "../../problems/parts/setting.js";
import type { Analysis } from "../analyze.js";
import { ENDS_AT_INFINITY, NO_PROOF } from "../analyze.js";
import { CLOSED } from "../bounds.js";
import { type Bounds, boundsByProgram, type Proof } from "./bounds.js";
import type { SumCase } from "./case.js";
import { canPair } from "./formulate.js";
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

/** Within this many times `CLOSED` of the bound, what is left is the solver's rounding, which no random search makes up. */
const NEARLY_CLOSED = 200;
/** Past this horizon the hard instances are tuned first, since a long program is solved much sooner if a run has reached its value. */
const SHORT_STEPS = 14;
/** A worst case that presses against every limit on size is unbounded if a run does this many times worse than the hard instances. */
const RUNAWAY = 100;
/** One search may take this many steps of the code in all, split into a number of runs within these limits. */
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

/** The number of runs that a search may take, which is lower where each run costs more. */
function searchRuns({ steps }: SumQuestion, model: SumModel | string): number {
  const runs = Math.min(SEARCH_RUNS.most, Math.max(SEARCH_RUNS.least, SEARCH_RUNS.steps / steps));
  if (typeof model === "string") return runs;
  if (model.calls.some(({ weights }) => weights)) return runs / MINIMIZE_COST;
  return runs / Math.sqrt(model.paths.length * 2 ** model.calls.filter(({ batch }) => batch).length);
}

function withoutBound(status: SumAnalysis["status"], { value, instance }: Reached, reason: string): SumAnalysis {
  const runs = { upper: Number.POSITIVE_INFINITY, lower: value, witness: instance };
  return value === Number.POSITIVE_INFINITY
    ? { status: "unbounded", ...runs, reason: ENDS_AT_INFINITY }
    : { status, ...runs, reason };
}

/** How far from a proved bound a run may be, on either side, through the rounding of the solver and of the code. */
function slackOf(model: SumModel, { upper, offset }: Proof): number {
  return (CLOSED + 10 * toleranceOf(model)) * (upper + offset);
}

/** Whether there is a proof that does not press against its limit on size. */
function isProved(bounds: Bounds | undefined): bounds is Required<Bounds> {
  return bounds?.proof !== undefined && !bounds.proof.isPressing;
}

/** Whether a run comes within so many slacks of the proved bound. */
function isReached(model: SumModel, { proof, reached }: Required<Bounds>, slacks = 1): boolean {
  return reached.value >= proof.upper - slacks * slackOf(model, proof);
}

/** Looks for a worse run than the one that it is given. */
type Search = (from: Reached) => Reached;

/** The closest bounds from the paired program, where there is one, and from the whole program if those do not meet. */
function closestBounds(
  setting: Setting,
  model: SumModel,
  score: Score,
  simple: Reached,
  search: Search,
): Bounds | undefined {
  const solveAndSearch = (from: Reached, paired?: true): Bounds | undefined => {
    const bounds = boundsByProgram(setting, model, score, from, paired);
    return isProved(bounds) && !isReached(model, bounds, NEARLY_CLOSED)
      ? { ...bounds, reached: search(bounds.reached) }
      : bounds;
  };
  const paired = canPair(setting, model) ? solveAndSearch(simple, true) : undefined;
  const from = paired?.reached ?? simple;
  if (!isProved(paired)) return solveAndSearch(from);
  if (isReached(model, paired)) return paired;
  const whole = solveAndSearch(from);
  if (!whole) return undefined;
  // A paired proof has no limit on size, so it is kept unless the whole program does better.
  const isLower = whole.proof && !whole.proof.isPressing && whole.proof.upper < paired.proof.upper * (1 - CLOSED);
  return isLower ? whole : { proof: paired.proof, reached: whole.reached };
}

/** The worst case of the code. Unless `searches`, a bound that its own witness does not reach is left at that. */
export function analyzeSum(subject: Subject, question: SumQuestion, seed = 1, searches = true): SumAnalysis {
  const setting = settingOf(question);
  const model = modelOf(subject, setting);
  const score = measureAtEnd(subject, setting);
  const search: Search = (from) => {
    if (!searches) return from;
    const random = createRandom(deriveSeed(seed, "search", question.steps));
    return searchSum(setting, score, searchRuns(question, model), random, [from]);
  };
  const isLong = typeof model !== "string" && model.paths.length === 1 && question.steps > SHORT_STEPS;
  const simple = isLong ? hardest(setting, score, 6, 25) : hardest(setting, score, 2, 0);
  if (typeof model === "string") return withoutBound("lower-bound", search(simple), model);
  if (simple.value === Number.POSITIVE_INFINITY) return withoutBound("unbounded", simple, ENDS_AT_INFINITY);

  const bounds = closestBounds(setting, model, score, simple, search);
  if (!bounds) return withoutBound("unbounded", search(simple), "is measured at a point that may lie outside a set");
  const { proof, reached } = bounds;
  if (proof?.isPressing && reached.value > RUNAWAY * Math.max(1, setting.unit, simple.value)) {
    const reason =
      "does worse without limit as what the start leaves free grows, such as x* or the parts' answers there";
    return withoutBound("unbounded", reached, reason);
  }
  if (!proof || proof.isPressing) return withoutBound("open", search(reached), NO_PROOF);
  const { isPressing: _, ...proved } = proof;
  if (reached.value > proof.upper + slackOf(model, proof)) {
    return withoutBound("lower-bound", reached, "leaves its coefficients on the problem that is worst for them");
  }
  const unclosed = isExact(setting, model) ? "open" : "upper-bound";
  const witness = reached.instance;
  return {
    status: isReached(model, { proof, reached }) ? "exact" : unclosed,
    upper: proof.upper,
    lower: Math.min(reached.value, proof.upper),
    witness,
    proved: { ...proved, question, model, witness },
  };
}
