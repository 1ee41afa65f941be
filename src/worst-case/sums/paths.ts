import type { Subject } from "../../contract/subject.js";
import { missingOracleOf } from "../../execute/blame.js";
import { drive } from "../../execute/drive.js";
import { formatCount } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { copyOf, type Vector } from "../../math/vector.js";
import { comparesRuns } from "../../problems/parts/notation.js";
import { type Answers, type Call, describeOracles, oracleOfSum } from "../../problems/parts/oracles.js";
import { outcomesIn, type Setting } from "../../problems/parts/setting.js";

/** What answers the code: a real problem, or a script. */
export interface Script {
  /** Two calls have the same `key` only if they are the same call on paths that have not yet parted. */
  answer(call: Call, key: string): Vector;
  value(term: number, x: Vector): number;
  /** A random number that chooses no term. */
  random(): number;
  optimum(): number;
  /** Noise is a sign to be enumerated, and not a vector that stands for any noise at all. */
  drawsSigns?: true;
  /** Sees each yield, as soon as it is made. */
  observe?(named: Named<Vector>): void;
}

/** The points and numbers of one yield, or the starts. */
export type Named<Point> = Record<string, Point | number>;

/** One way for all the random choices to fall. */
export interface Path<Point> {
  probability: number;
  /** For each run, its starts and then its yields. Two runs make the same choices. */
  runs: Named<Point>[][];
}

export const MAX_PATHS = 4096;

export class TooManyPaths extends InputError {}

/** The random choices of one path, which grow as the code makes more of them. */
interface Choices {
  made: number[];
  /** Where in its n-th of [0, 1) a random number falls. */
  offset: number;
  readsRandom?: true;
}

function runOnce(subject: Subject, setting: Setting, script: Script, run: number, choices: Choices): Named<Vector>[] {
  const { steps, grants } = setting.question;
  const n = outcomesIn(setting);
  const records: Named<Vector>[] = [{}];
  let [chosen, calls] = [0, 0];
  let objection: unknown;
  const guarded = <T>(ask: () => T): T => {
    try {
      return ask();
    } catch (error) {
      objection ??= error;
      throw error;
    }
  };
  const choose = (count: number): number =>
    guarded(() => {
      if (count ** (chosen + 1) > MAX_PATHS) {
        throw new TooManyPaths(
          `${subject.name} has more than ${formatCount(MAX_PATHS, "path")}, which is the most that can be enumerated. ` +
            `With ${count} outcomes each, that allows ${formatCount(chosen, "random choice")}, and they ran out at step ${records.length}.`,
        );
      }
      choices.made[chosen] ??= 0;
      return choices.made[chosen++];
    });
  const drawn = (number: number): number => {
    if (!setting.parts.some(({ isNoisy }) => isNoisy)) return number;
    throw new InputError(
      `${subject.name} uses f.random(), whose outcomes cannot be enumerated on a stochastic class. Use a mean of terms.`,
    );
  };
  const answers: Answers = {
    answer(call) {
      const key = call.name ? `${run} ${call.name}` : `${run} ${chosen && choices.made.slice(0, chosen)} ${calls++}`;
      if (call.batch && script.drawsSigns) call.sign = 2 * choose(2) - 1;
      const vector = guarded(() => script.answer(call, key));
      if (call.name) records[0][call.name] = copyOf(vector);
      return vector;
    },
    value: (term, x) => guarded(() => script.value(term, x)),
    random() {
      if (!n) return guarded(() => drawn(script.random()));
      choices.readsRandom = true;
      return (choose(n) + choices.offset) / n;
    },
    choose,
  };
  const x0 = answers.answer({ oracle: "start", term: 0, at: [], name: "x" });
  const known = { ...setting.known, ...(grants?.includes("optimum") && { optimum: script.optimum() }) };
  const { hyper, learningRateAt } = setting;
  let others: Named<Vector> = {};
  const report = (named: Named<Vector>): void => {
    others = named;
  };
  const oracle = oracleOfSum(setting, answers);
  try {
    drive(subject, { hyper, learningRateAt, known, x0, oracle, steps, count: "iterations", report }, (x) => {
      const named = { ...others, x: copyOf(x) };
      others = {};
      records.push(named);
      guarded(() => script.observe?.(named));
      return undefined;
    });
  } catch (error) {
    if (objection) throw objection;
    const missing = missingOracleOf(error);
    if (!missing) throw error;
    throw new InputError(`${subject.name} asked for what its class lacks (f.${missing}). ${describeOracles(setting)}`);
  }
  if (objection) throw objection;
  // Code that has converged may end, and then stays where it is.
  while (records.length <= steps) records.push(records[records.length - 1]);
  return records;
}

/** Runs the code once for each way in which its choices of terms can fall, so that an expectation is an exact sum. */
export function runPaths(subject: Subject, setting: Setting, script: Script): Path<Vector>[] {
  if (subject.solve)
    throw new InputError(`${subject.name} shows no iterates, so it needs the method or create shape here.`);
  const runs = comparesRuns(setting.question) ? [0, 1] : [0];
  const isNoisy = setting.parts.some((part) => part.isNoisy);
  if (isNoisy && runs.length > 1)
    throw new InputError("Two runs cannot be compared on a stochastic class. Use a mean of terms.");
  const n = isNoisy ? 2 : (outcomesIn(setting) ?? 1);
  const paths: Path<Vector>[] = [];
  for (let made: number[] = []; ; ) {
    const choices: Choices = { made, offset: 1e-9 };
    const path = runs.map((run) => runOnce(subject, setting, script, run, choices));
    if (choices.readsRandom) {
      const again = runOnce(subject, setting, script, 0, { made, offset: 1 - 1e-9 });
      if (again.some(({ x }, t) => String(x) !== String(path[0][t].x))) {
        throw new InputError(
          `${subject.name} uses f.random() for more than choosing a term or a block as Math.floor(n * f.random()), so its paths cannot be enumerated.`,
        );
      }
    }
    paths.push({ probability: n ** -made.length, runs: path });
    made = made.slice(0, made.findLastIndex((choice) => choice < n - 1) + 1);
    if (made.length === 0) return paths;
    made[made.length - 1]++;
  }
}
