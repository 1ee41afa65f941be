import type { Outcome } from "../../contract/finding.js";
import { stamp } from "../../contract/stored.js";
import { untimed } from "../../execute/heartbeat.js";
import { InputError } from "../../math/input-error.js";
import { certifiedSettingsOf, stepsOf } from "../../problems/parts/steps.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import { CERTIFICATE_FORMAT } from "../../worst-case/certificate.js";
import { CERTIFIED_STEPS } from "../../worst-case/long/proof.js";
import { MAX_CHAIN_STEPS, proveByChain, type SumChain } from "../../worst-case/sums/long/chain.js";
import { standingOfChains } from "../../worst-case/sums/long/standing.js";
import { Unprovable } from "../../worst-case/unprovable.js";

type Chained = Pick<Outcome, "verdict" | "details" | "proved" | "certificate"> | string;

/** What chains of potentials prove at each of the claim's settings, or else why there are none. */
function chained(subject: ResolvedSubject, claim: SumChain["claim"], steps: number): Chained {
  try {
    const all = certifiedSettingsOf(claim).map((positions) => proveByChain(subject, { claim, positions, steps }));
    const sumChains = all.map(({ chain }) => chain);
    return {
      ...standingOfChains(all),
      certificate: stamp(CERTIFICATE_FORMAT, { subject: subject.name, cases: [], proofs: [], sumChains }),
    };
  } catch (error) {
    // Code that was made for short runs may throw on a long one, or need more answers than a chain can have.
    if (error instanceof Unprovable || error instanceof InputError) return error.message.replace(/\.$/, "");
    throw error;
  }
}

/** No seed changes them, so a campaign of many seeds works each out once. */
const known = new WeakMap<ResolvedSubject, Map<string, Chained>>();

/** A proof of the bound at every step of a long run, or else why a chain of potentials gives none. */
export function proveEveryStep(subject: ResolvedSubject, claim: SumChain["claim"], asked = CERTIFIED_STEPS): Chained {
  // A chain must end on a step of which the bound speaks.
  const least = Math.min(MAX_CHAIN_STEPS, asked);
  const steps = stepsOf(claim, Math.min(MAX_CHAIN_STEPS, 2 * least)).find((t) => t >= least);
  if (steps === undefined)
    return `the bound speaks of no step from ${least} to ${Math.min(MAX_CHAIN_STEPS, 2 * least)}`;
  const [own, key] = [known.get(subject) ?? new Map<string, Chained>(), JSON.stringify([claim, steps])];
  if (!own.has(key))
    known.set(
      subject,
      own.set(
        key,
        untimed(() => chained(subject, claim, steps)),
      ),
    );
  return own.get(key) as Chained;
}
