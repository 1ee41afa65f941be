import * as z from "zod";
import { choice, parseInput } from "../../contract/claim-schema.js";
import type { Outcome } from "../../contract/finding.js";
import { type Hyper, type HyperSpec, resolveHyper } from "../../contract/hyper.js";
import { formatCount, formatNumber } from "../../math/format.js";
import type { Scope } from "../../math/formula.js";
import { createRandom, type Random } from "../../math/random.js";
import type { ResolvedSubject } from "../../subjects/resolved.js";
import type { Check } from "../check.js";

export interface Judgement {
  /** Sentences that say what is wrong. */
  fault?: string[];
  /** How many steps or results could be judged. */
  evidence: number;
}

/** A property tested on drawn inputs. Inputs are plain data, and come smallest first. */
export interface Property<Input> {
  id: string;
  applies(subject: ResolvedSubject): boolean;
  statement(subject: ResolvedSubject): string;
  runs: number;
  /** What `evidence` counts, and why there may be none. */
  unit: string;
  unseen: string;
  isHygiene?(subject: ResolvedSubject): boolean;
  /** Nothing, where this input does not suit the subject. */
  draw(subject: ResolvedSubject, random: Random, index: number): Input | undefined;
  judge(subject: ResolvedSubject, input: Input): Judgement;
}

export function sampledCheck<Input>(
  name: string,
  inputSchema: z.ZodType<Input>,
  describe: (input: Input) => string,
  properties: readonly Property<Input>[],
): Check {
  const test = (subject: ResolvedSubject, property: Property<Input>, inputs: Iterable<Input>): Outcome => {
    const statement = property.statement(subject);
    let [tried, evidence] = [0, 0];
    for (const input of inputs) {
      const judgement = property.judge(subject, input);
      tried++;
      evidence += judgement.evidence;
      if (!judgement.fault) continue;
      const details = [...judgement.fault, describe(input)];
      return { verdict: "refuted", statement, details, tried, counterexample: { property: property.id, input } };
    }
    if (evidence === 0) return { verdict: "skipped", statement, details: [property.unseen], tried };
    const details = [`No fault in ${formatCount(evidence, property.unit)}, from ${formatCount(tried, "input")}.`];
    return { verdict: "holds", statement, details, tried, ...(property.isHygiene?.(subject) && { hygiene: true }) };
  };
  function* draw(subject: ResolvedSubject, property: Property<Input>, random: Random, runs: number) {
    for (let index = 0; index < runs; index++) {
      const input = property.draw(subject, random, index);
      if (input) yield input;
    }
  }
  return {
    name,
    plan: (subject) =>
      properties
        .filter((property) => property.applies(subject))
        .map((property) => ({
          id: property.id,
          run: ({ seed, runs = property.runs }) =>
            test(subject, property, draw(subject, property, createRandom(seed), runs)),
        })),
    replay(subject, counterexample) {
      const schema = z.object({ property: choice(properties.map(({ id }) => id)), input: inputSchema });
      const { property: id, input } = parseInput("The counterexample", schema, counterexample);
      const property = properties.find((each) => each.id === id && each.applies(subject));
      if (property) return test(subject, property, [input as Input]);
      return { verdict: "skipped", statement: id, details: [`This check does not apply to ${subject.name}.`] };
    },
  };
}

export const drawnHyperSchema = z.record(
  z.string(),
  z.union([z.number(), z.boolean(), z.string()]),
) as unknown as z.ZodType<Hyper>;

/** Faults gather at the ends of a range, so each end takes this share of the draws. */
const END_SHARE = 1 / 6;

export function drawHyper(spec: HyperSpec, scope: Scope, random: Random): Hyper {
  return resolveHyper(spec, scope, (key) => {
    const u = random.uniform();
    const isRange = typeof spec[key] === "object" && "min" in spec[key];
    return isRange ? Math.min(1, Math.max(0, (u - END_SHARE) / (1 - 2 * END_SHARE))) : u;
  }).hyper;
}

/** Such as "; hyper has c1 = 0.3, c2 = 0.9". */
export function withHyper(hyper: Hyper): string {
  const settings = Object.entries(hyper).map(([key, v]) => `${key} = ${typeof v === "number" ? formatNumber(v) : v}`);
  return settings.length > 0 ? `; hyper has ${settings.join(", ")}` : "";
}

export function uniformIn(random: Random, min: number, max: number): number {
  return min + (max - min) * random.uniform();
}
