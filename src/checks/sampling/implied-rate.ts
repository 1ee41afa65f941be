import { describeMeasure } from "../../contract/claim.js";
import { grantedConstants } from "../../contract/classes.js";
import { excuseOf } from "../../subjects/excuses.js";
import type { ResolvedClaim, ResolvedSubject } from "../../subjects/resolved.js";
import type { BoundClaim } from "./claims.js";
import { boundAtHorizon } from "./trend.js";

/** This horizon is far enough for any offset to be lost, and near enough for a logarithm to add 0.02 to the slope. */
const FAR = 1e20;
const SLOPE_TOLERANCE = 1e-3;
const CONSTANTS = { L: 1, mu: 0.01, lipschitz: 1, radius: 1, noise: 1, terms: 16, horizon: 1 };

function fallsAtRate(bounded: BoundClaim, { rate, factor }: ResolvedClaim): boolean {
  const constants = Object.fromEntries(grantedConstants(bounded.class).map((key) => [key, CONSTANTS[key]]));
  const boundAt = boundAtHorizon(bounded, constants, 1, {});
  const [near, far] = [boundAt(FAR), boundAt(2 * FAR)];
  if (typeof rate === "number") return far === 0 || Math.log2(far / near) <= rate + SLOPE_TOLERANCE;
  return factor === undefined && far === 0;
}

/** A bound of the subject's, on the same measure, class and settings as a claim, that falls at that claim's rate. */
export function boundImplying(subject: ResolvedSubject, claim: ResolvedClaim): BoundClaim | undefined {
  const keyOf = (each: ResolvedClaim): string =>
    JSON.stringify([each.class, describeMeasure(each), each.count, each.hyper]);
  return [claim, ...subject.claims].find(
    (each): each is BoundClaim =>
      each.bound !== undefined &&
      keyOf(each) === keyOf(claim) &&
      !excuseOf(subject, each) &&
      fallsAtRate(each as BoundClaim, claim),
  );
}
