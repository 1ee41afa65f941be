import { isStronglyConvex } from "../../contract/classes.js";
import { tryRunning } from "../../execute/blame.js";
import { untimed } from "../../execute/heartbeat.js";
import { analyzeIfFixed } from "../../worst-case/analyze.js";
import { searchWalls } from "../../worst-case/attack/walls.js";
import { type ProvableClaim, questionOfClaim } from "../../worst-case/claim.js";
import { faultOf, isWorstCaseClass, type Question } from "../../worst-case/question.js";
import type { Code } from "../../worst-case/run.js";
import type { Attained } from "../../worst-case/search.js";
import { describeWitness } from "../../worst-case/witness.js";
import type { RateInput } from "../sampling/rate-check.js";
import { followedBuiltIn, realCode } from "../sampling/surrogate.js";

/** What the code itself reaches on a function from the search for a worst case. */
export interface Witnessed {
  value: number;
  problem: string;
}

/** The worst cases of a claim's measure at L = G = R = 1, for the envelope to which a rate is fitted. */
export class Witnesses {
  private readonly code: Code;
  private readonly claim: ProvableClaim;

  private constructor(code: Code, claim: ProvableClaim) {
    this.code = code;
    this.claim = claim;
  }

  /** A solver has no witnesses, since its steps are not its iterates. Nor has a rate that depends on κ. */
  static of({ subject, claim, positions }: RateInput): Witnesses | undefined {
    if (subject.solve || !isWorstCaseClass(claim.class) || isStronglyConvex(claim.class)) return undefined;
    const code = {
      subject: followedBuiltIn(subject, claim) ?? realCode(subject),
      hyper: claim.hyper,
      position: 0.5,
      positions,
      seed: 1,
    };
    return new Witnesses(code, claim as ProvableClaim);
  }

  private search(steps: number, find: (question: Question) => Attained | undefined): Witnessed | undefined {
    const question = questionOfClaim(this.claim, steps, 0);
    if (question.class === "smooth") question.start = { distance: 0, gap: 1 };
    // These searches also give the code gradients that belong to no function, which it may refuse.
    const found = faultOf(question) ? undefined : untimed(() => tryRunning(() => find(question)));
    if (!found || !Number.isFinite(found.value)) return undefined;
    return { value: found.value, problem: describeWitness(question, found.witness) };
  }

  /** The exact worst case, if the code has fixed steps. It costs the cube of the horizon. */
  exact(steps: number): Witnessed | undefined {
    return this.search(steps, (question) => {
      const analysis = analyzeIfFixed(this.code, question);
      return analysis && { value: analysis.lower, witness: analysis.witness };
    });
  }

  /** The shape that many exact worst cases have, built for any horizon. */
  wall(steps: number): Witnessed | undefined {
    return this.search(steps, (question) => searchWalls(this.code, question));
  }
}
