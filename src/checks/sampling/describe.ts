import { optionsOff, SUPPORTS } from "../../algorithms/shared/options.js";
import { type Claim, describeMeasure } from "../../contract/claim.js";
import { isRandomClass } from "../../contract/classes.js";
import { describeHyper, type Hyper, type HyperSpec } from "../../contract/hyper.js";
import { formatNumber } from "../../math/format.js";

/** The settings that a reader needs: options that are off, and a batch of one, go without saying. */
function tellingSettings<Settings extends HyperSpec>(settings: Settings): Settings {
  const silent: HyperSpec = { ...optionsOff(SUPPORTS), batchSize: 1 };
  return Object.fromEntries(Object.entries(settings).filter(([key, value]) => silent[key] !== value)) as Settings;
}

export function describeSettings(settings: HyperSpec): string[] {
  const text = describeHyper(tellingSettings(settings));
  return text ? [`Settings: ${text}.`] : [];
}

export function describeValues(hyper: Hyper): string[] {
  const entries = Object.entries(hyper).map(([key, value]) => [
    key,
    typeof value === "number" ? Number(value.toPrecision(4)) : value,
  ]);
  return describeSettings(Object.fromEntries(entries));
}

/** Writes a ratio with as many digits as it takes to show that it is not 1. */
export function formatRatio(ratio: number): string {
  return formatNumber(ratio, Math.min(12, Math.max(3, Math.ceil(2 - Math.log10(Math.abs(ratio - 1) || 1)))));
}

/** Why a run's measure was not a finite number. */
export function describeRunaway({ infeasible }: { infeasible: boolean }): string {
  return infeasible ? "It leaves the feasible set" : "It is not finite";
}

/** A claim's left side, which is an expectation where gradients are random. */
export function describeError(claim: Claim, step = "t"): string {
  const measure = describeMeasure(claim, step);
  return isRandomClass(claim.class) ? `E[${measure}]` : measure;
}
