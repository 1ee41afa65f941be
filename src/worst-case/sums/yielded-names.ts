import type { Subject } from "../../contract/subject.js";
import { tryRunning } from "../../execute/blame.js";
import { InputError } from "../../math/input-error.js";
import { fixedInstance } from "../../problems/parts/fixed-instance.js";
import { inCalls } from "../../problems/parts/notation.js";
import type { SumQuestion } from "../../problems/parts/question.js";
import { settingOf } from "../../problems/parts/setting.js";
import { isRandom, parseSum } from "../../problems/parts/sum.js";
import { RealRun } from "./real-run.js";

/** A yielded number that equals the constant of its name for this many steps is taken to be that constant. */
const COMPARED_STEPS = 4;

/** Refuses formulas that would read a name which the code yields, such as L, t or x_1, as something else. */
export function requireClearYields(subject: Subject, question: SumQuestion, bound = ""): void {
  const { start, measure, given = [], sequences = {} } = question;
  const steps = parseSum(question.class).some(isRandom) ? 1 : COMPARED_STEPS;
  const setting = settingOf({ ...question, steps });
  const yields = tryRunning(() => new RealRun(subject, setting, fixedInstance(setting, 0)).formulas().paths[0].yields);
  const text = [start, measure, bound, ...given].join(" ");
  const words = new Set([/[A-Za-z]\w*/g, /[A-Za-z][A-Za-z\d]*/g].flatMap((word) => text.match(word) ?? []));
  for (const name of yields?.names() ?? []) {
    const isOther = (t: number): boolean => yields?.read(name, t, false) !== (name === "t" ? t : setting.scope[name]);
    const isConstant = name !== "x" && (name === "t" || Object.hasOwn(setting.scope, name));
    const isTaken = isConstant
      ? Array.from({ length: steps }, (_, i) => i + 1).some(isOther)
      : /^(e|pi)$/.test(name) || Object.hasOwn(sequences, name) || inCalls(name) !== name;
    if (isTaken && words.has(name)) {
      throw new InputError(
        `${subject.name} yields ${name}, which already means something else in a formula. Yield it under another name.`,
      );
    }
  }
}
