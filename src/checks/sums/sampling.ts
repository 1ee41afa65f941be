import type { Crash } from "../../execute/blame.js";
import { better } from "../../math/evolution.js";
import { createRandom, type Random } from "../../math/random.js";
import { drawInstance, type Instance } from "../../problems/parts/instance.js";
import { landmarksOf, type Positions, stepsOf } from "../../problems/parts/steps.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Effort } from "../check.js";
import type { Step } from "../sampling/claims.js";
import { cyclingInstance } from "./cycles.js";
import { judge, type Reading, type SumBoundClaim } from "./judge.js";
import { searchWithSurrogate } from "./surrogate.js";
import { drawPositions, longestHorizon, type SumTrial, settingAt } from "./trial.js";

const DEFAULT_RUNS = 100;
const LONGEST = 1024;
/** A doubt is followed up to this step, which settles it. */
export const FARTHEST_RUN = 20_000;
/** The horizons of the adversarial searches, each with its number of runs. */
export const SEARCHES = { short: [3, 160], medium: [24, 120], long: [256, 24] } as const;

/** All that the runs of one claim have shown. */
export class Sampling {
  tried = 0;
  /** How many of those tried were runs of the code's coefficients. */
  modelled = 0;
  ratio = 0;
  longest = 0;
  broken?: SumTrial;
  /** The first trial on which the code threw. The search goes on, so that a crash hides no breach. */
  crashed?: { trial: SumTrial; crash: Crash };
  /** The worst found at each step, at the middle settings. */
  readonly envelope = new Map<number, Step>();
  /** What the problems in the plane reached in the medium search at the middle settings. */
  readonly inPlane: (SumTrial & { value: number })[] = [];
  readonly random: Random;
  readonly subject: ResolvedSubject;
  readonly claim: SumBoundClaim;

  constructor(subject: ResolvedSubject, claim: SumBoundClaim, seed: number) {
    this.subject = subject;
    this.claim = claim;
    this.random = createRandom(seed);
  }

  /** The last step of which the bound speaks, up to `most` and as far as the paths can be enumerated. */
  horizon(most: number, positions: Positions): number {
    const { subject, claim } = this;
    const listed = Array.isArray(claim.at) ? claim.at : [];
    const [first = most] = stepsOf(claim, Math.max(LONGEST, most, 2 * (claim.from ?? 0), ...listed));
    const longest = longestHorizon(subject, claim, most + first - 1, positions);
    return stepsOf(claim, longest).at(-1) ?? longest;
  }

  scorer(steps: number, positions: Positions, isPlotted = false): (instance: Instance) => Reading {
    const setting = settingAt(this.claim, steps, positions);
    return (instance) => {
      if (this.broken) return { value: Number.POSITIVE_INFINITY, instance, evidence: [] };
      const reading = judge(this.subject, this.claim, setting, instance);
      const trial = { steps, positions, instance };
      if (reading.breach) this.broken = trial;
      if (reading.crash) this.crashed ??= { trial, crash: reading.crash };
      this.keep(reading, steps, positions, isPlotted);
      return reading;
    };
  }

  search(steps: number, positions: Positions, isPlotted: boolean, runs: number, refines = false): void {
    const { subject, claim, random } = this;
    const setting = settingAt(claim, steps, positions);
    searchWithSurrogate(subject, {
      setting,
      runs,
      random,
      refines,
      score: this.scorer(steps, positions, isPlotted),
      scoreOf: (code) => (instance) => judge(code, claim, setting, instance),
      keep: (reading) => {
        this.modelled++;
        this.keep(reading, steps, positions, isPlotted);
      },
    });
  }

  /** Makes a long run on any problem that seems to trap the code in a cycle. */
  tryCycles(): void {
    for (const positions of landmarksOf(this.claim).slice(0, 2)) {
      const cycle = cyclingInstance(this.subject, this.claim, positions);
      if (cycle) this.scorer(this.horizon(FARTHEST_RUN, positions), positions)(cycle);
    }
  }

  private keep({ evidence, instance, value }: Reading, steps: number, positions: Positions, isPlotted: boolean): void {
    this.tried++;
    for (const step of evidence) {
      this.longest = Math.max(this.longest, step.t);
      if (step.bound > 0) this.ratio = Math.max(this.ratio, step.value / step.bound);
      if (isPlotted) this.envelope.set(step.t, better(this.envelope.get(step.t) ?? step, step));
    }
    const isMedium = steps > 2 * SEARCHES.short[0] && steps < 2 * SEARCHES.medium[0];
    if (isPlotted && isMedium && instance.solution.length === 2 && evidence.length > 0)
      this.inPlane.push({ steps, positions, instance, value });
  }
}

/** Random problems at random settings, and then adversarial searches at the settings that matter most. */
export function sample(subject: ResolvedSubject, claim: SumBoundClaim, effort: Effort): Sampling {
  const sampling = new Sampling(subject, claim, effort.seed);
  const { random } = sampling;
  const most = effort.steps ?? LONGEST;
  let closest = { value: Number.NEGATIVE_INFINITY, positions: {} };
  for (let run = 0; run < (effort.runs ?? DEFAULT_RUNS) && !sampling.broken; run++) {
    const positions = drawPositions(claim, random);
    const steps = sampling.horizon(effort.steps ?? Math.ceil(most ** (random.uniform() ** 2)), positions);
    const instance = drawInstance(settingAt(claim, steps, positions), random, effort.dimension);
    closest = better(closest, { value: sampling.scorer(steps, positions)(instance).value, positions });
  }
  if (effort.furtherBatch) return sampling;
  const [middle, ...ends] = landmarksOf(claim);
  const [reach, fewest] = SEARCHES.long;
  const listed = Array.isArray(claim.at) ? Math.max(...claim.at) : 0;
  const usual = [...Object.values(SEARCHES), ...(listed > reach ? [[listed, fewest]] : [])];
  for (const [length, runs] of effort.steps ? [[effort.steps, fewest]] : usual) {
    for (const positions of [middle, ...(length > 100 ? [] : [closest.positions]), ...ends.slice(0, 1)]) {
      if (sampling.broken) break;
      sampling.search(sampling.horizon(length, positions), positions, positions === middle, runs);
    }
  }
  return sampling;
}
