import { formatCount } from "../../math/format.js";
import { createRandom, type Random } from "../../math/random.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Property } from "../property.js";

/** A property tested on drawn inputs, which come smallest first. */
export interface Sampled<Input> extends Omit<Property<Input>, "schema" | "inputs"> {
  runs: number;
  /** What `evidence` counts, and why there may be none. */
  unit: string;
  unseen: string;
  /** Draws an input, or gives nothing where this one does not suit the subject. */
  draw(subject: ResolvedSubject, random: Random, index: number): Input | undefined;
}

export function sampled<Input>(
  { runs, unit, unseen, draw, ...property }: Sampled<Input>,
  kind: Pick<Property<Input>, "schema" | "describe">,
): Property<Input> {
  return {
    ...property,
    ...kind,
    *inputs(subject, effort) {
      const random = createRandom(effort.seed);
      for (let index = 0; index < (effort.runs ?? runs); index++) {
        const input = draw(subject, random, index);
        if (input) yield input;
      }
    },
    summary: (evidence, tried) =>
      evidence === 0 ? unseen : `No fault in ${formatCount(evidence, unit)}, from ${formatCount(tried, "input")}.`,
  };
}
