import { isNearRow, type Row } from "../../../math/rows.js";
import { scalesOf } from "../../../problems/parts/question.js";
import { keysOf, stepsOf } from "../../../problems/parts/steps.js";
import { formulasOn } from "../formulate.js";
import type { SumModel } from "../model.js";
import type { Quadratic } from "../quadratic.js";
import { type Place, settingOfChain, shortened } from "./place.js";

// A chain is found with L and R at 1. It covers their other sizes only if those ask the same question in other units.

/** A step or a bound that does not rescale shows it at once, since the sizes compared are a factor of 10,000 apart. */
const COMPARED_STEPS = 12;
/** Two questions are the same if their numbers agree to this, which is far above the rounding of a change of units. */
const SAME_QUESTION = 1e-7;

export function openScalesOf({ claim }: Place): string[] {
  return keysOf(claim).filter((key) => scalesOf(claim.class).includes(key));
}

/** The first steps of a place near each end of its scales. No two scales move alike, so that a ratio of them shows. */
export function rescaledPlaces(place: Place): Place[] {
  const { claim } = place;
  const steps = Math.min(place.steps, stepsOf(claim, place.steps)[0] + COMPARED_STEPS);
  const { scope, unit, terms } = settingOfChain(place);
  const hasOpenMu = keysOf(claim).includes("mu") && terms.some(({ constants }) => constants.mu);
  return [(i: number) => 1 - 0.11 * i, (i: number) => 0.07 * i].map((positionOf) => {
    const scales = openScalesOf(place).map((key, i) => [key, positionOf(i)]);
    const moved = { claim, steps, positions: { ...place.positions, ...Object.fromEntries(scales) } };
    if (!hasOpenMu) return moved;
    // A proof is at one condition number, whether or not the range of mu is written in L.
    const mu = ((scope.mu as number) * settingOfChain(moved).unit) / unit;
    return { ...moved, claim: { ...claim, hyper: { ...claim.hyper, mu } } };
  });
}

/** A quadratic at fixed, unrelated values of its unknowns. */
function generic({ products, values }: Quadratic): number {
  const unknown = (k: number): number => 2 + Math.sin(k);
  const inner = (u: Row, v: Row): number => u.reduce((sum, entry, k) => sum + entry * (v[k] ?? 0) * unknown(k), 0);
  const terms = [...products.map(([w, u, v]) => w * inner(u, v)), ...values.map(([w, i, j]) => w * unknown(j + i / 7))];
  return terms.reduce((sum, term) => sum + term, 0);
}

/** All that a proof depends on, with the units taken out: the constants, the samples and the logarithm of each bound. */
function inOwnUnits(place: Place, model: SumModel): Row[] {
  const setting = settingOfChain(place);
  const { start = "0", measure } = setting.question;
  const [samples, formulas] = formulasOn(setting, model);
  const allowed = setting.scope.R ** 2 / generic(formulas.of(start, 0));
  const bounds = stepsOf(place.claim, place.steps).map((t) => {
    const share = (allowed * generic(formulas.of(measure, t))) / formulas.bound(place.claim.bound, t);
    return share === 0 ? [] : [Math.log(Math.abs(share))];
  });
  const constants = samples.constants.flatMap((own) => Object.values(own).map((value) => [Math.log(value || 1)]));
  return [...constants, ...samples.ofTerms.flat().flatMap(({ x, g = [] }) => [x, g]), ...bounds];
}

/** Whether the models at `rescaledPlaces` ask the question that the chain's own model does. */
export function rescales(chain: Place & { model: SumModel; rescaled?: SumModel[] }): boolean {
  return rescaledPlaces(chain).every((place, i) => {
    const model = chain.rescaled?.[i];
    if (!model || model.calls.length > chain.model.calls.length) return false;
    const own = inOwnUnits({ ...chain, steps: place.steps }, shortened(chain.model, model));
    const other = inOwnUnits(place, model);
    return own.length === other.length && own.every((row, k) => isNearRow(other[k], row, SAME_QUESTION));
  });
}
