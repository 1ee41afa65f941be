import type { Precision, Subject } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { createRandom } from "../../math/random.js";
import { freshVector, type Vector } from "../../math/vector.js";
import { type Setting, settingOf } from "../../problems/parts/setting.js";
import { isRandom } from "../../problems/parts/sum.js";
import { isRagged, nudgedSettings } from "../../subjects/precision.js";
import { runPaths } from "./paths.js";

const STEPS = 4;
const DIMENSION = 24;
/** A float32 with this many bits or fewer may be a fraction that was written out, such as 3/8. */
const WRITTEN_BITS = 16;

/** The iterates of a short run, in which the k-th answer is `answerAt(k)`. There are none if the code throws. */
function iterates(subject: Subject, setting: Setting, answerAt: (k: number) => Vector): Vector[] {
  // Random choices multiply the runs, so code that makes them is watched for one step alone.
  const question = { ...setting.question, steps: setting.parts.some(isRandom) ? 1 : STEPS };
  const { uniform } = createRandom(1);
  let answers = 0;
  const script = { answer: () => answerAt(answers++), value: () => 1 + uniform(), random: uniform, optimum: () => 0 };
  const records = tryRunning(() => runPaths(subject, { ...setting, question }, script)[0].runs[0]) ?? [];
  return records.map(({ x }) => x as Vector);
}

function nudgedIterates(subject: Subject, setting: Setting, nudge: number): Vector[] {
  const { uniform } = createRandom(2);
  const { horizon, terms, ...constants } = setting.known;
  const raised = Object.entries(constants).map(([key, value]) => [key, value * (1.1 + nudge)]);
  const known = { ...setting.known, ...Object.fromEntries(raised) };
  const hyper = { ...setting.hyper, ...nudgedSettings(setting.hyper, nudge) };
  const answerAt = (): Vector => freshVector(DIMENSION).map(() => (uniform() - 0.5) * (1 + nudge));
  return iterates(subject, { ...setting, known, hyper }, answerAt);
}

/** Whether an iterate weighs its newest answer by a rounded float32. No nudge moves a weight such as 1/(t + 2). */
function hasRoundedWeight(subject: Subject, setting: Setting): boolean {
  const unitVector = (k: number): Vector => freshVector(DIMENSION).fill(1, k, k + 1);
  return iterates(subject, setting, unitVector).some((x) => {
    const weight = Math.abs(x.findLast(Boolean) ?? 1);
    const digits = weight * 2 ** (WRITTEN_BITS - Math.ceil(Math.log2(weight)));
    return Math.fround(weight) === weight && Number.isFinite(weight) && !Number.isInteger(digits);
  });
}

const detected = new WeakMap<Subject, Map<string, Precision>>();

/** The declared precision, or else float32 if the code rounds anything to that, even out of sight. */
export function precisionOn(subject: Subject, setting: Setting): Precision {
  if (subject.precision) return subject.precision;
  const byQuestion = detected.get(subject) ?? new Map<string, Precision>();
  detected.set(subject, byQuestion);
  const key = JSON.stringify([setting.question.class, setting.question.hyper]);
  if (!byQuestion.has(key)) {
    // The same setting serves every run, so that the order of the runs cannot change a verdict.
    const usual = tryRunning(() => settingOf({ ...setting.question, steps: STEPS, positions: {} })) ?? setting;
    const isSingle = isRagged((nudge) => nudgedIterates(subject, usual, nudge)) || hasRoundedWeight(subject, usual);
    byQuestion.set(key, isSingle ? "float32" : "float64");
  }
  return byQuestion.get(key) as Precision;
}
