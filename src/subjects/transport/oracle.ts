import type { Line, Oracle } from "../../contract/subject.js";
import { asVector, Rows } from "./frames.js";
import type { Answerer } from "./program.js";
import { Breach, decodeNumber, decodeVector, encodeNumber, excerpt } from "./wire.js";

const EXTRAS = ["hessian", "project", "prox", "sample", "term"] as const;
/** A program may ask for as many random numbers as the largest tensor of a network holds. */
const MAX_RANDOM_COUNT = 1e7;

/** An oracle as the program knows it. */
interface Handle {
  oracle: number;
  has: string[];
}

/** A trainer may have no oracle to give. */
function extrasOf(oracle: Oracle | undefined): string[] {
  return EXTRAS.filter((name) => oracle?.[name]);
}

function isDraw(question: unknown): question is Record<string, unknown> {
  const { ask, draws } = Object(question);
  return (ask === "sample" || ask === "term") && draws === undefined;
}

/** Lends `f`, and the batches and terms that are drawn from it, to the program. */
export function lendOracle(f: Oracle, length: number): { f: Handle; answer: Answerer } {
  const oracles: Oracle[] = [];
  const handleOf = (oracle: Oracle): Handle => ({ oracle: oracles.push(oracle) - 1, has: extrasOf(oracle) });
  const answer: Answerer = (message) => {
    const { ask, oracle: number = 0, count, batchSize, draws = [] } = message;
    if (!Array.isArray(draws) || !draws.every(isDraw)) {
      throw new Breach(`sent ${excerpt(draws)} for "draws", where a list of "sample" and "term" questions belongs`);
    }
    for (const draw of draws) answer(draw);
    const oracle = oracles[number as number] as Required<Oracle>;
    if (!oracle) throw new Breach(`asked oracle ${excerpt(number)}, which it was never given`);
    if (EXTRAS.some((name) => name === ask && !oracle[name])) {
      throw new Error(`It asked for f.${ask}, which this class of problems does not have.`);
    }
    const point = (): Float64Array => {
      const x = decodeVector(message.x, `the x of "${ask}"`);
      if (x.length !== length)
        throw new Error(`It asked for f.${ask} at a vector of length ${x.length}, not ${length}.`);
      return x;
    };
    switch (ask) {
      case "value":
        return encodeNumber(oracle.value(point()));
      case "gradient":
        return asVector(oracle.gradient(point()));
      case "random":
        if (count === undefined) return oracle.random();
        if (!(decodeNumber(count, "count") <= MAX_RANDOM_COUNT)) throw new Breach(`asked for ${count} random numbers`);
        return Float64Array.from({ length: count as number }, () => oracle.random());
      case "has":
        return extrasOf(oracle);
      case "hessian":
        return new Rows(oracle.hessian(point()).map(asVector));
      case "project":
        return asVector(oracle.project(point()));
      case "prox":
        return asVector(oracle.prox(point(), decodeNumber(message.step, "step")));
      case "sample":
        return handleOf(oracle.sample(batchSize === undefined ? undefined : decodeNumber(batchSize, "batchSize")));
      case "term":
        return handleOf(oracle.term(decodeNumber(message.index, "index")));
      default:
        throw new Breach(`asked for "${excerpt(ask)}", which no oracle has`);
    }
  };
  return { f: handleOf(f), answer };
}

export function lendLine(phi: Line): Answerer {
  return ({ ask, a }) => {
    if (ask !== "value" && ask !== "slope") throw new Breach(`asked for "${excerpt(ask)}", which no line has`);
    return encodeNumber(phi[ask](decodeNumber(a, "a")));
  };
}
