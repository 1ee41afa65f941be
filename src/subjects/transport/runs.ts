// The `run` call, which repeats another on recorded inputs: see docs/protocol.md.
import type { Steps } from "../../execute/batched.js";
import type { Vector } from "../../math/vector.js";
import { Rows } from "./frames.js";
import { lendOracle } from "./oracle.js";
import type { Answerer } from "./program.js";
import type { Caller } from "./remote.js";
import { Breach, decodeVector, encodeNumber, excerpt } from "./wire.js";

/** A program starts no repeat after this long, so that one which hangs is found as soon as ever. */
const SECONDS = 0.2;
/** The most numbers in one answer, unless one row has more. This bounds what is sent again after an early answer. */
const MOST_VALUES = 2 ** 19;

interface Repeats {
  of: "step" | "apply" | "rate";
  total: number;
  /** The length of a row. */
  width: number;
  /** What goes with the repeats from `from` up to `to`. */
  inputs(from: number, to: number): { fields: object; answer?: Answerer };
}

function* repeat(call: Caller["call"], { of, total, width, inputs }: Repeats): Generator<Vector> {
  for (let done = 0; done < total; ) {
    const count = Math.min(total - done, Math.ceil(MOST_VALUES / width));
    const { fields, answer } = inputs(done, done + count);
    const { rows, failure } = call({
      request: { call: "run", of, count, seconds: SECONDS, ...fields },
      repeats: { call: of, seconds: SECONDS },
      answer,
      read(result) {
        const rows = decodeVector(result.rows, "rows");
        const made = rows.length / width;
        if (!Number.isInteger(made) || made > count || (made === 0 && result.failure === undefined)) {
          throw new Breach(`answered "run" with ${rows.length} numbers, and not 1 to ${count} rows of ${width}`);
        }
        return { rows, failure: result.failure };
      },
    });
    for (let at = 0; at < rows.length; at += width, done++) yield rows.subarray(at, at + width);
    if (failure !== undefined) throw new Error(String(failure));
  }
}

export function* runSteps(call: Caller["call"], steps: Steps, output: boolean): Generator<Vector> {
  const { x, gradients, rates, tensors, oracleAt } = steps;
  const inputs: Repeats["inputs"] = (from, to) => {
    let lent = { step: 0, ...lendOracle(oracleAt(from, x), x.length) };
    const options = tensors.slice(from, to);
    const fields = {
      x,
      g: new Rows(gradients.slice(from, to)),
      learningRate: Float64Array.from(rates.slice(from, to)),
      f: lent.f,
      tensors: options.some(Boolean) ? options : undefined,
      output,
    };
    const answer: Answerer = (question) => {
      const step = question.repeat as number;
      if (step !== lent.step) {
        const start = decodeVector(question.start, "start");
        if (!Number.isInteger(step) || step < lent.step || step >= to - from || start.length !== x.length) {
          throw new Breach(`asked during "run" about repeat ${excerpt(step)}, with ${excerpt(start)} as its start`);
        }
        lent = { step, ...lendOracle(oracleAt(from + step, start), x.length) };
      }
      return lent.answer(question);
    };
    return { fields, answer };
  };
  const width = output ? 2 * x.length : x.length;
  for (const row of repeat(call, { of: "step", total: gradients.length, width, inputs })) {
    x.set(output ? row.subarray(0, x.length) : row);
    yield row;
  }
}

export function runTransform(call: Caller["call"], gradients: readonly Vector[]): Iterable<Vector> {
  const inputs: Repeats["inputs"] = (from, to) => ({ fields: { g: new Rows(gradients.slice(from, to)) } });
  return repeat(call, { of: "apply", total: gradients.length, width: gradients[0]?.length, inputs });
}

export function runSchedule(
  call: Caller["call"],
  steps: readonly number[],
  losses: readonly number[],
): Iterable<Vector> {
  const inputs: Repeats["inputs"] = (from, to) => {
    const t = steps.slice(from, to);
    return { fields: { t, metric: t.map((step) => (losses[step] === undefined ? null : encodeNumber(losses[step]))) } };
  };
  return repeat(call, { of: "rate", total: steps.length, width: 1, inputs });
}
