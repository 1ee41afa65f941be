import { MissingOracle, OPTIONAL_ORACLES } from "../../contract/missing-oracle.js";
import type { Line, Oracle } from "../../contract/subject.js";
import type { Vector } from "../../math/vector.js";
import { asVector, Rows } from "./frames.js";
import type { Answerer } from "./program.js";
import { Breach, decodeNumber, decodeVector, encodeNumber, excerpt } from "./wire.js";

/** A program may ask for as many random numbers as the largest tensor of a network holds. */
const MAX_RANDOM_COUNT = 1e7;

/** An oracle as the program knows it. */
interface Handle {
  oracle: number;
  has: string[];
}

/** The fields of one question, each read as what it must be. */
class Fields {
  readonly given: Record<string, unknown>;
  private readonly length: number;

  constructor(given: Record<string, unknown>, length: number) {
    this.given = given;
    this.length = length;
  }

  number(key: string): number {
    return decodeNumber(this.given[key], key);
  }

  optional(key: string): number | undefined {
    return this.given[key] === undefined ? undefined : this.number(key);
  }

  point(value = this.given.x): Vector {
    const { ask } = this.given;
    const x = decodeVector(value, `the x of "${ask}"`);
    if (x.length === this.length) return x;
    throw new Error(`It asked for f.${ask} at a vector of length ${x.length}, not ${this.length}.`);
  }

  /** A matrix is an array of its rows, or one vector in which they follow one another. */
  rows(key: string): Vector[] {
    const { length, given } = this;
    if (Array.isArray(given[key])) return given[key].map((row) => this.point(row));
    const all = decodeVector(given[key], key);
    return Array.from({ length: Math.ceil(all.length / length) }, (_, k) =>
      this.point(all.subarray(k * length, (k + 1) * length)),
    );
  }
}

type Answers<Name extends keyof Oracle, Answer> = Record<Name, (f: Required<Oracle>, asked: Fields) => Answer>;

/** The questions whose answer is another oracle. */
const DRAWS: Answers<"sample" | "term" | "part", Oracle> = {
  sample: (f, asked) => f.sample(asked.optional("batchSize")),
  term: (f, asked) => f.term(asked.number("index")),
  part: (f, { given }) => f.part(given.name as string | number),
};

/** The other questions. A new oracle needs a line here, in OPTIONAL_ORACLES and in python/ratecheck/oracle.py. */
const QUESTIONS: Answers<Exclude<keyof Oracle, keyof typeof DRAWS>, unknown> = {
  value: (f, asked) => encodeNumber(f.value(asked.point())),
  gradient: (f, asked) => asVector(f.gradient(asked.point())),
  random(f, asked) {
    const length = asked.optional("count");
    if (length === undefined) return f.random();
    if (!(length <= MAX_RANDOM_COUNT)) throw new Breach(`asked for ${length} random numbers`);
    return Float64Array.from({ length }, () => f.random());
  },
  hessian: (f, asked) => new Rows(f.hessian(asked.point()).map(asVector)),
  project: (f, asked) => asVector(f.project(asked.point())),
  prox: (f, asked) => asVector(f.prox(asked.point(), asked.number("step"))),
  operator: (f, asked) => asVector(f.operator(asked.point())),
  resolvent: (f, asked) => asVector(f.resolvent(asked.point(), asked.number("step"))),
  linearMinimizer: (f, asked) => asVector(f.linearMinimizer(asked.point())),
  minimizeAlong: (f, asked) => asVector(f.minimizeAlong(asked.point(), asked.rows("directions"))),
  minimize: (f, asked) =>
    asVector(f.minimize(asked.given.weights as Record<string, number>, asked.point(), asked.optional("curvature"))),
  partialGradient: (f, asked) => asVector(f.partialGradient(asked.point(), asked.number("block"))),
  start: (f, { given }) => asVector(f.start(given.name as string)),
};

/** A trainer may have no oracle to give. */
function extrasOf(oracle: Oracle | undefined): string[] {
  return OPTIONAL_ORACLES.filter((name) => oracle?.[name]);
}

function isIn<Table extends object>(table: Table, name: unknown): name is keyof Table {
  return typeof name === "string" && Object.hasOwn(table, name);
}

function isDraw(question: unknown): question is Record<string, unknown> {
  const { ask, draws } = Object(question);
  return isIn(DRAWS, ask) && draws === undefined;
}

/** Lends `f`, and the batches, terms and parts that are drawn from it, to the program. */
export function lendOracle(f: Oracle, length: number): { f: Handle; answer: Answerer } {
  const oracles: Oracle[] = [];
  const handleOf = (oracle: Oracle): Handle => ({ oracle: oracles.push(oracle) - 1, has: extrasOf(oracle) });
  const answer: Answerer = (message) => {
    const { ask, oracle: number = 0, draws = [] } = message;
    if (!Array.isArray(draws) || !draws.every(isDraw)) {
      const wanted = 'a list of "sample", "term" and "part" questions';
      throw new Breach(`sent ${excerpt(draws)} for "draws", where ${wanted} belongs`);
    }
    for (const draw of draws) answer(draw);
    const oracle = oracles[number as number] as Required<Oracle>;
    if (!oracle) throw new Breach(`asked oracle ${excerpt(number)}, which it was never given`);
    if (ask === "has") return extrasOf(oracle);
    if (!(isIn(QUESTIONS, ask) || isIn(DRAWS, ask)))
      throw new Breach(`asked for "${excerpt(ask)}", which no oracle has`);
    if (!oracle[ask]) throw new MissingOracle(ask);
    const asked = new Fields(message, length);
    return isIn(DRAWS, ask) ? handleOf(DRAWS[ask](oracle, asked)) : QUESTIONS[ask](oracle, asked);
  };
  return { f: handleOf(f), answer };
}

export function lendLine(phi: Line): Answerer {
  return ({ ask, a }) => {
    if (ask !== "value" && ask !== "slope") throw new Breach(`asked for "${excerpt(ask)}", which no line has`);
    return encodeNumber(phi[ask](decodeNumber(a, "a")));
  };
}
