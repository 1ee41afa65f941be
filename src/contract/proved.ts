import * as z from "zod";
import { formatNumber } from "../math/format.js";

/** What a finding's proofs cover. */
export interface Proved {
  /** The bound is proved at every step up to this one. */
  steps: number | "all";
  /** The condition numbers at which the bound is proved. The list is empty on a class that has none. */
  kappa: number[];
  /**
   * The horizons that have a proof. Only code that reads the horizon has this list, since it is a different method at
   * each horizon.
   */
  horizons?: number[];
}

export const provedSchema: z.ZodType<Proved> = z.object({
  steps: z.union([z.number(), z.literal("all")]),
  kappa: z.array(z.number()),
  horizons: z.array(z.number()).optional(),
});

/** Lists rising numbers with their first unbroken run as a range, as in "1–20, 32, 64". */
function describeRuns(numbers: readonly number[]): string {
  const unbroken = numbers.findLastIndex((number, i) => number === numbers[0] + i);
  return [
    ...(unbroken > 0 ? [`${numbers[0]}–${numbers[unbroken]}`] : numbers.slice(0, 1)),
    ...numbers.slice(unbroken + 1),
  ].join(", ");
}

/** Words what the proofs cover, as in "for every step up to 256, at κ = 2, 10, 100". */
export function describeProved({ steps, kappa, horizons }: Proved): string {
  const reach = steps === "all" ? "for every step" : `for every step up to ${steps}`;
  const conditions = kappa.length > 0 ? `, at κ = ${kappa.map((value) => formatNumber(value)).join(", ")}` : "";
  return `${horizons ? `for the horizons T = ${describeRuns(horizons)}` : reach}${conditions}`;
}
