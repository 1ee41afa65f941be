import { createHash } from "node:crypto";
import { isAtLastIterate } from "../../contract/claim.js";
import {
  type BoundedClaim,
  DOES_NOT_RESCALE,
  firstProvedStep,
  isOneStep,
  type NormalClaim,
  normalizeClaim,
  type ProvableClaim,
  questionOfClaim,
  readsStep,
} from "../claim.js";
import type { Coverage } from "../identify.js";
import { MAX_POLYNOMIAL_STEPS } from "../polynomial/bounds.js";
import { type Chain, type ChainGoal, findChain } from "../potential/chain.js";
import { findContractions } from "../potential/contraction.js";
import { linksOf } from "../potential/links.js";
import { findStationary } from "../potential/stationary.js";
import { verifyChain } from "../potential/verify.js";
import { type Layout, type Scheme, takesGradientAtIterate } from "../potential/window.js";
import { NotFixedStep } from "../probe.js";
import { faultOf, isLipschitz, isSplit, type Question } from "../question.js";
import type { Code } from "../run.js";
import { ignoresHorizon, readSystem } from "../system/read.js";
import type { Realization, StateName } from "../system/realize.js";
import { repeated, settled } from "../system/settle.js";
import type { System } from "../system/system.js";
import { Unprovable } from "../unprovable.js";
import { type Argument, CERTIFIED_STEPS, type LongProof } from "./proof.js";
import { allowsAnyHorizon, firstStepOf, horizonsUpTo } from "./range.js";
import { checkpointsOf, firstFailure } from "./standing.js";
import {
  allowedFactor,
  CERTIFIED_SLACK,
  compareRate,
  rateQuestionOf,
  requireSoundSystem,
  type Verified,
  verifyProof,
} from "./verify.js";

/** A verified proof, with the names of its system's state at each step. */
export interface Found extends Verified {
  names: StateName[][];
}

/** The kinds of potential that are tried, from the cheapest to the strongest. */
const SCHEMES: readonly Scheme[] = [
  { memory: 1, lead: 0 },
  { memory: 1, lead: 1 },
  { memory: 2, lead: 0 },
];

/** A chain of this many steps shows cheaply whether a scheme has any hope, and how loose the bound is. */
const PILOT_STEPS = 8;

/** A run of this length shows the step that a method repeats. That it keeps to it is then tested on longer runs. */
const STEPS_TO_SETTLE = 24;

/** Chains are cached up to this many steps in all, which take some tens of megabytes. */
const MOST_REMEMBERED_STEPS = 50_000;
const remembered = { chains: new Map<string, Chain | undefined>(), steps: 0 };

/** Subjects that are one method under several names, as a library's often are, share each search for a chain. */
function rememberedChain(layout: Layout, goal: ChainGoal): Chain | undefined {
  const { chains } = remembered;
  const key = createHash("sha256")
    .update(JSON.stringify([layout, goal]))
    .digest("base64");
  if (chains.has(key)) return chains.get(key);
  if (remembered.steps > MOST_REMEMBERED_STEPS) {
    chains.clear();
    remembered.steps = 0;
  }
  remembered.steps += layout.system.length;
  return chains.set(key, findChain(linksOf(layout), goal)).get(key);
}

function isByPolynomial(claim: BoundedClaim): boolean {
  return claim.class === "quadratic" && isAtLastIterate(claim) && !isOneStep(claim);
}

/** How many of the steps that are asked for a proof of this claim can cover. */
export function longestProof(claim: BoundedClaim, asked: number): number {
  return isByPolynomial(claim) ? Math.min(asked, MAX_POLYNOMIAL_STEPS) : asked;
}

/** Looks for proofs of one claim, for one code at one κ and setting. The code has yet to be confirmed to follow them. */
export class Prover {
  private readonly code: Code;
  private readonly mu: number;
  private readonly coverage: Coverage;
  private successful?: Scheme;
  /** The proofs of the one bound that this prover is used for. */
  private readonly known = new Map<string, Found>();

  constructor(code: Code, mu: number, coverage: Coverage) {
    this.code = code;
    this.mu = mu;
    this.coverage = coverage;
  }

  private proofOf(question: Question, system: System, anyHorizon: boolean, argument: Argument): LongProof {
    const { hyper, position, positions } = this.code;
    return {
      hyper,
      position,
      ...(positions && { positions }),
      question,
      system,
      anyHorizon,
      coverage: this.coverage,
      argument,
    };
  }

  private read(question: Question): Realization {
    const fault = faultOf(question);
    if (fault) throw new Unprovable(fault);
    return readSystem(this.code, question, this.coverage.precision);
  }

  private ignoresHorizon(claim: ProvableClaim, question: Question, system: System): boolean {
    const { code, coverage } = this;
    const shorter = horizonsUpTo(question.steps).slice(0, -1);
    return allowsAnyHorizon(claim, code.hyper) && ignoresHorizon(code, question, system, coverage.precision, shorter);
  }

  /** One potential for every step, with the claim's factor if it has one, and otherwise with the lowest that is found. */
  rate(claim: ProvableClaim): Found | undefined {
    const question = rateQuestionOf(claim, CERTIFIED_STEPS, this.mu);
    const { system: run, names } = this.read({ ...question, steps: STEPS_TO_SETTLE });
    const system = settled(run, this.coverage.precision);
    const { code, coverage } = this;
    // The system was read at one horizon and is tested here at another. `confirmProofs` tests all the shorter ones.
    if (
      !system ||
      !allowsAnyHorizon(claim, code.hyper) ||
      !ignoresHorizon(code, question, repeated(system, question.steps), coverage.precision, [question.steps])
    ) {
      throw new NotFixedStep("varies with the step or reads the horizon, so no one potential covers every step");
    }
    const claimed = claim.factor === undefined ? 1 : allowedFactor(claim, { ...this.code, question }, 0.5);
    const memory = 2;
    const found = findStationary({ question, system, memory, lead: 0 }, claimed < 1 ? claimed : undefined);
    if (!found) return undefined;
    const { constant, ...stationary } = found;
    const proof = this.proofOf(question, system, true, { kind: "stationary", memory, ...stationary });
    requireSoundSystem(proof);
    return { ...compareRate(claim, proof, found.factor, constant), names };
  }

  /**
   * Proofs that together cover every step up to `steps`. Where none is found, they end with the last that was. One chain
   * trades its checkpoints against each other, so with `apart` each has a chain of its own, which shows the trend better.
   */
  bound(claim: BoundedClaim, steps: number, apart = false): Found[] {
    const question = questionOfClaim(claim, steps, this.mu);
    const longest = this.read(question);
    const anyHorizon = this.ignoresHorizon(claim, question, longest.system);
    const first = firstProvedStep(claim);
    // On a Lipschitz class the potential rises by a constant at each step, so a chain proves the lowest bound only at
    // its last step.
    const isJoint = anyHorizon && !((apart || isLipschitz(claim)) && !isByPolynomial(claim));
    const shared = isJoint ? [steps] : [...new Set(checkpointsOf(steps))].reverse();
    const found: Found[] = [];
    for (const horizon of (anyHorizon ? shared : horizonsUpTo(steps)).filter((horizon) => horizon >= first)) {
      const key = `${horizon} ${anyHorizon} ${isJoint}`;
      const earlier = this.known.get(key);
      if (earlier) {
        found.push(earlier);
        continue;
      }
      const normal = normalizeClaim(claim, this.code, horizon, this.mu, firstStepOf(claim, horizon, anyHorizon));
      if (!normal) throw new Unprovable(DOES_NOT_RESCALE);
      const { system, names } = horizon === steps ? longest : this.read(normal.question);
      const verify = (argument: Argument, rules = system): Verified =>
        verifyProof(claim, this.proofOf(normal.question, rules, anyHorizon, argument));
      let verified: Verified | undefined;
      if (isByPolynomial(claim)) verified = verify({ kind: "polynomial" });
      else if (!isOneStep(claim))
        verified = this.chain(normal, system, isJoint ? checkpointsOf(horizon) : [horizon], verify);
      else {
        const repeating = anyHorizon && !readsStep(claim.bound) ? settled(system, this.coverage.precision) : undefined;
        const factors = findContractions({
          question: normal.question,
          system: repeating ?? system,
          memory: 1,
          lead: 0,
        });
        verified = factors && verify({ kind: "contraction", steps: factors, repeats: Boolean(repeating) }, repeating);
      }
      if (!verified || firstFailure(verified) >= 0) break;
      found.push({ ...verified, names });
      this.known.set(key, found[found.length - 1]);
    }
    return found;
  }

  /** The largest ratio that a scheme proves over the first steps of a run, or none if they are not asked about. */
  private pilot({ question, logBounds }: NormalClaim, system: System, scheme: Scheme): number | undefined {
    const early = logBounds.slice(0, PILOT_STEPS + 1);
    if (!Number.isFinite(early[PILOT_STEPS])) return undefined;
    const layout = { question, system: system.slice(0, PILOT_STEPS), ...scheme };
    const chain = findChain(linksOf(layout), { logBounds: early, checkpoints: [] });
    if (!chain) return Number.POSITIVE_INFINITY;
    const proved = verifyChain(linksOf(layout), chain, layout.system.length);
    return 2 ** Math.max(...early.flatMap((logBound, t) => (Number.isFinite(logBound) ? proved[t] - logBound : [])));
  }

  private chain(
    normal: NormalClaim,
    system: System,
    checkpoints: number[],
    verify: (argument: Argument) => Verified,
  ): Verified | undefined {
    const { question, logBounds } = normal;
    const { steps } = question;
    if (!Number.isFinite(logBounds[steps])) throw new Unprovable(`the bound is infinite at step ${steps}`);
    let obstacle: Unprovable | undefined;
    // If the method takes its gradients away from its iterates, a scheme with a lead needs one sample fewer in each
    // link. It is tried first only with strong convexity, because otherwise textbooks print the potential in f(x_t).
    const sparesSample = question.mu > 0 && !isSplit(question) && !takesGradientAtIterate(system, steps - 1);
    const first = this.successful ?? SCHEMES[Number(sparesSample)];
    for (const scheme of new Set([first, ...SCHEMES])) {
      if (scheme.lead > 0 && !isAtLastIterate(question)) continue;
      try {
        const share = this.pilot(normal, system, scheme) ?? 1;
        if (!(share <= 1 + CERTIFIED_SLACK)) continue;
        const potentials = rememberedChain({ question, system, ...scheme }, { logBounds, checkpoints, share });
        const verified = potentials && verify({ kind: "chain", ...scheme, potentials });
        if (!verified || firstFailure(verified) >= 0) continue;
        // What works at one horizon is the likeliest to work at the next.
        this.successful = scheme;
        return verified;
      } catch (error) {
        if (!(error instanceof Unprovable)) throw error;
        obstacle ??= error;
      }
    }
    if (obstacle) throw obstacle;
    return undefined;
  }
}
