import * as z from "zod";
import { statedClaimSchema } from "../../../contract/claim-schema.js";
import type { Subject } from "../../../contract/subject.js";
import { tryRunning } from "../../../execute/blame.js";
import { parseFormula } from "../../../math/formula.js";
import type { Setting } from "../../../problems/parts/setting.js";
import { stepsOf } from "../../../problems/parts/steps.js";
import { chainSchema } from "../../long/proof.js";
import { CERTIFIED_SLACK } from "../../long/verify.js";
import { type Chain, findChain } from "../../potential/chain.js";
import { verifyChain } from "../../potential/verify.js";
import { Unprovable } from "../../unprovable.js";
import { formulasOn } from "../formulate.js";
import { isSameModel, MAX_CHAIN_ANSWERS, type SumModel, sumModelSchema } from "../model.js";
import { modelOf } from "../probe.js";
import { linksOfStages } from "./links.js";
import { claimedCheckpointsOf, type Place, settingOfChain, shortened } from "./place.js";
import { rescaledPlaces } from "./rescaling.js";
import { type Stages, stagesOf } from "./stages.js";

/** A proof of a claim's bound at every step of a run on a sum of parts, at one setting. */
export interface SumChain extends Place {
  /** The code's coefficients, for one step more. */
  model: SumModel;
  memory: number;
  potentials: Chain;
  /** The coefficients of the first steps at each of `rescaledPlaces`, where the code has any. */
  rescaled?: SumModel[];
}

export const MAX_CHAIN_STEPS = 1024;

export const sumChainSchema = z.object({
  claim: statedClaimSchema.refine(({ bound }) => bound !== undefined, "it has no bound"),
  positions: z.record(z.string(), z.number().min(0).max(1)),
  steps: z.int().min(1).max(MAX_CHAIN_STEPS),
  model: sumModelSchema,
  memory: z.int().min(1).max(2),
  potentials: chainSchema,
  rescaled: z.array(sumModelSchema).optional(),
}) as z.ZodType<SumChain>;

/** The base-2 logarithm of the bound at each stage, or infinity where the claim asks nothing. */
function logBoundsOf(place: Place, setting: Setting, model: SumModel, { stages, lag }: Stages): number[] {
  const { claim, steps } = place;
  if ([claim.bound, claim.start, claim.measure].some((text) => /(?:\b|_)T\b(?!\s*\()/.test(text ?? ""))) {
    throw new Unprovable("the claim depends on the horizon");
  }
  const [, formulas] = formulasOn(setting, model);
  // A geometric bound can be too small for a double, and only a formula in the constants alone has a logarithm of its own.
  const isPlain =
    !/[[_]/.test(claim.bound) &&
    [...parseFormula(claim.bound).symbols].every((symbol) => symbol === "t" || symbol in setting.scope);
  const plain = isPlain ? parseFormula(claim.bound).compileLog2(setting.scope, ["t"]) : undefined;
  const logBounds = stages.map(() => Number.POSITIVE_INFINITY);
  for (const t of stepsOf(claim, steps))
    logBounds[t + lag] = plain ? plain([t]) : Math.log2(formulas.bound(claim.bound, t));
  if (!logBounds.every((logBound) => logBound > Number.NEGATIVE_INFINITY))
    throw new Unprovable("the bound is not positive");
  if (!logBounds.some(Number.isFinite)) throw new Unprovable("the bound speaks only of later steps");
  return logBounds;
}

export interface VerifiedChain {
  chain: SumChain;
  stages: Stages;
  /** At each step from 0, the proved bound as a share of the claimed one. It is 0 where nothing is claimed. */
  ratios: number[];
}

/** Verifies a chain without the solver. Throws `Unprovable` unless it proves the claim at each of its steps. */
export function verifySumChain(chain: SumChain, known?: Stages): VerifiedChain {
  const setting = settingOfChain(chain);
  const stages = known ?? stagesOf(setting, chain.model, chain.memory);
  const logBounds = logBoundsOf(chain, setting, chain.model, stages);
  const proved = verifyChain(linksOfStages(setting, stages), chain.potentials, logBounds.length - 1);
  const ratios = logBounds
    .map((logBound, s) => (Number.isFinite(logBound) ? 2 ** (proved[s] - logBound) : 0))
    .slice(stages.lag);
  if (!ratios.every((ratio) => ratio <= 1 + CERTIFIED_SLACK))
    throw new Unprovable("no potential with a short memory proves every step");
  return { chain, stages, ratios };
}

function chainOf(place: Place, model: SumModel, memory: number, share?: number): VerifiedChain {
  const setting = settingOfChain(place);
  const stages = stagesOf(setting, model, memory);
  const logBounds = logBoundsOf(place, setting, model, stages);
  const asked = share === undefined ? [] : claimedCheckpointsOf(place).map((t) => t + stages.lag);
  const checkpoints = asked.every((s, i) => Number.isFinite(logBounds[s]) && s !== asked[i - 1]) ? asked : [];
  const potentials = findChain(linksOfStages(setting, stages), { logBounds, checkpoints, share });
  if (!potentials) throw new Unprovable("no potential with a short memory was found");
  return verifySumChain({ ...place, model, memory, potentials }, stages);
}

function modelAt(subject: Subject, place: Place): SumModel {
  const model = modelOf(subject, settingOfChain(place), MAX_CHAIN_ANSWERS);
  if (typeof model === "string") throw new Unprovable(`the code ${model}`);
  return model;
}

/** Throws unless the code's runs to some shorter horizons are the first steps of the chain's. */
export function requireAnyHorizon(subject: Subject, { model, ...place }: Place & { model: SumModel }): void {
  for (const steps of [0, 1, 2, 4, 8, 19, 63].filter((each) => each < place.steps)) {
    const short = modelAt(subject, { ...place, steps });
    if (!isSameModel(short, shortened(model, short)))
      throw new Unprovable("the code reads the horizon, so each horizon needs a proof of its own");
  }
}

/** A chain of this many steps shows cheaply whether a memory has any hope, and how loose the bound is. */
const PILOT_STEPS = 8;

/** Finds and verifies a chain of potentials for the code. Throws `Unprovable` if there is none. */
export function proveByChain(subject: Subject, place: Place): VerifiedChain {
  const claimed = stepsOf(place.claim, place.steps);
  const [first] = claimed;
  if (first === undefined) throw new Unprovable("the bound speaks only of later steps");
  const pilot = { ...place, steps: claimed.find((t) => t >= first + PILOT_STEPS) ?? place.steps };
  const short = modelAt(subject, pilot);
  let model: SumModel | undefined;
  let failure: unknown;
  for (const memory of [1, 2]) {
    try {
      const share = Math.min(1, Math.max(...chainOf(pilot, short, memory).ratios));
      model ??= modelAt(subject, place);
      requireAnyHorizon(subject, { ...place, model });
      const verified = chainOf(place, model, memory, share);
      const found = rescaledPlaces(place).map((each) => tryRunning(() => modelOf(subject, settingOfChain(each))));
      const rescaled = found.every((each) => typeof each === "object") ? found : undefined;
      return { ...verified, chain: { ...verified.chain, rescaled } };
    } catch (error) {
      if (!(error instanceof Unprovable)) throw error;
      failure = error;
    }
  }
  throw failure;
}
