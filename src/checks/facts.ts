import * as z from "zod";
import type { Plot } from "../contract/plot.js";
import { formatNumber } from "../math/format.js";
import type { Judgement, Property } from "./property.js";

/** A figure that was measured, and the range in which theory puts it. */
export interface Fact {
  what: string;
  measured: number;
  range: [number, number];
}

export const near = (what: string, measured: number, expected: number, tolerance: number): Fact => ({
  what,
  measured,
  range: [expected - tolerance, expected + tolerance],
});
export const atMost = (what: string, measured: number, high: number): Fact => ({
  what,
  measured,
  range: [-Infinity, high],
});
export const atLeast = (what: string, measured: number, low: number): Fact => ({
  what,
  measured,
  range: [low, Infinity],
});

const isMet = ({ measured, range: [low, high] }: Fact): boolean => low <= measured && measured <= high;

function describeFact(fact: Fact): string {
  const isRough = fact.range[1] - fact.range[0] > 1e-5 * Math.abs(fact.measured);
  const [measured, low, high, middle] = [fact.measured, ...fact.range, (fact.range[0] + fact.range[1]) / 2].map((v) =>
    formatNumber(v, isMet(fact) && isRough && !Number.isInteger(v) ? 4 : 7),
  );
  const wanted = low === "-Infinity" ? `${high} or less` : high === "Infinity" ? `${low} or more` : middle;
  return `${fact.what}: ${measured}${isMet(fact) ? "" : `, where it should be ${wanted}`}.`;
}

/** The rest of a property whose problem is fixed, so that it has no input to draw or store. */
export const ON_A_FIXED_PROBLEM: Pick<Property<undefined>, "unseeded" | "schema" | "inputs"> = {
  unseeded: true,
  schema: z.undefined().optional(),
  inputs: () => [undefined],
};

export function judgeFacts({ facts, ...report }: { facts: Fact[]; ratio?: number; plots?: Plot[] }): Judgement {
  const unmet = facts.filter((fact) => !isMet(fact));
  if (unmet.length > 0) return { fault: unmet.map(describeFact), report: { tried: undefined } };
  return { report: { details: facts.map(describeFact), tried: undefined, ...report } };
}
