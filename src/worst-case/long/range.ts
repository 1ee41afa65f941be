import { speaksOfHorizonOnly } from "../../contract/claim.js";
import { isStronglyConvex } from "../../contract/classes.js";
import { cornersOf, drawnKeys, formulasOf, type HyperSpec } from "../../contract/hyper.js";
import { formatNumber } from "../../math/format.js";
import { parseFormula } from "../../math/formula.js";
import { firstProvedStep, type ProvableClaim } from "../claim.js";
import { muAt, type Question } from "../question.js";
import { describeSettings, type Settings } from "../run.js";

/** The condition numbers that a certified claim is proved at. The first is the one that is plotted. */
const KAPPAS = [100, 2, 10, 1000, 10_000];

/** One condition number and one place in each hyperparameter's range. */
export interface Place extends Settings {
  kappa?: number;
  mu: number;
}

/** The middle of every range, the corners, and each entry of each list. */
function settingsAcross(hyper: HyperSpec): Settings[] {
  const middle = { hyper, position: 0.5 };
  return [middle, ...cornersOf(hyper, drawnKeys(hyper)).map((positions) => ({ ...middle, positions }))];
}

/** All the places at which a claim must be proved before it is certified. */
export function placesOf(claim: ProvableClaim, hyper: HyperSpec): Place[] {
  const settings = settingsAcross(hyper);
  if (!isStronglyConvex(claim.class)) return settings.map((setting) => ({ ...setting, mu: 0 }));
  return KAPPAS.flatMap((kappa) => settings.map((setting) => ({ ...setting, kappa, mu: muAt(claim.class, kappa) })));
}

/** A key that two proofs, or a proof and a place, share exactly when they are at the same κ and setting. */
export function placeKey(at: Place | (Settings & { question: Question })): string {
  return JSON.stringify(["mu" in at ? at.mu : at.question.mu, at.hyper, at.position, at.positions]);
}

/** Gives words such as " at κ = 100, learningRate = 0.5", or nothing where a claim has only one place. */
export function describePlace(place: Place, question: Question): string {
  const ranged = drawnKeys(place.hyper).length > 0;
  const parts = [place.kappa && `κ = ${formatNumber(place.kappa)}`, ranged && describeSettings(place, question)].filter(
    Boolean,
  );
  return parts.length > 0 ? ` at ${parts.join(", ")}` : "";
}

/** Code that reads the horizon is proved at each horizon up to this one. */
const EVERY_HORIZON = 20;

/** Each horizon up to 20, and then doublings that end on `steps`. */
export function horizonsUpTo(steps: number): number[] {
  const doublings: number[] = [];
  for (let horizon = steps; horizon > EVERY_HORIZON; horizon = Math.ceil(horizon / 2)) doublings.unshift(horizon);
  return [...Array.from({ length: Math.min(steps, EVERY_HORIZON) }, (_, i) => i + 1), ...doublings];
}

/** Whether one long run can stand for the shorter ones, as far as the claim's own formulas go. */
export function allowsAnyHorizon({ bound }: ProvableClaim, hyper: HyperSpec): boolean {
  const formulas = [
    ...Object.values(hyper).flatMap(formulasOf),
    ...(bound && !speaksOfHorizonOnly(bound) ? [bound] : []),
  ];
  return !formulas.some((formula) => parseFormula(formula).symbols.has("T"));
}

/** The first step of a run of this length that its proof must cover. */
export function firstStepOf(claim: ProvableClaim, steps: number, anyHorizon: boolean): number {
  const horizonOnly = !anyHorizon && claim.bound !== undefined && speaksOfHorizonOnly(claim.bound);
  return horizonOnly ? steps : firstProvedStep(claim);
}
