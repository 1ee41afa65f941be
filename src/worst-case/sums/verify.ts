import type { Outcome } from "../../contract/finding.js";
import { isHalf, type Subject } from "../../contract/subject.js";
import { formatNumber } from "../../math/format.js";
import { comparesRuns } from "../../problems/parts/notation.js";
import { isConvex } from "../../problems/parts/part-class.js";
import { type Setting, settingOf } from "../../problems/parts/setting.js";
import { describeCodeTest, describeVerified } from "../explain.js";
import { TOO_COARSE } from "../identify.js";
import { type SumCase, upperBy } from "./case.js";
import { caveatsOf, describeSumSettings, describeSumUpper } from "./explain.js";
import { formulateSum } from "./formulate.js";
import { isSameModel, MAX_ANSWERS, MAX_CHAIN_ANSWERS, type SumModel } from "./model.js";
import { modelOf } from "./probe.js";
import { measureAtEnd } from "./search.js";

export function flawInModel({ terms, question }: Setting, { calls, paths, precision }: SumModel): string | undefined {
  if (isHalf(precision)) return `its code ${TOO_COARSE}`;
  const isAllowed = ({ oracle, term, at, block, weights = [] }: SumModel["calls"][number]): boolean => {
    if (oracle === "start") return term === 0;
    if (at.length === 0 || !terms[term] || (block !== undefined && !(block < terms[term].constants.blocks)))
      return false;
    if (oracle !== "minimize") {
      return terms[term].class.oracles.includes(oracle) && (oracle !== "minimizeAlong" || terms.length === 1);
    }
    const used = terms.filter((_, i) => weights[i] > 0);
    return weights.length === terms.length + 1 && used.length > 0 && used.every((each) => isConvex(each.class));
  };
  if (!calls.every(isAllowed)) return "it calls an oracle that its class lacks";
  if (Math.abs(paths.reduce((sum, { probability }) => sum + probability, 0) - 1) > 1e-9)
    return "its paths' probabilities do not add up to 1";
  const count = comparesRuns(question) ? 2 : 1;
  const isWhole = paths.every(
    ({ runs }) => runs.length === count && runs.every(({ length }) => length === question.steps + 1),
  );
  return isWhole ? undefined : "it needs one iterate for each step of each run";
}

function flawInProof(setting: Setting, proved: SumCase): string | undefined {
  if (proved.model.calls.length > MAX_ANSWERS) return `it has more than ${MAX_ANSWERS} answers`;
  const formulation = formulateSum(setting, proved.model, proved);
  if (!formulation) return "it measures a point that may lie outside a set";
  const upper = upperBy(formulation.program, proved.multipliers, proved.offset);
  return typeof upper === "string"
    ? upper
    : upper <= proved.upper
      ? undefined
      : `it proves only ${formatNumber(upper, 12)}`;
}

export function flawInCode(subject: Subject, setting: Setting, { model }: { model: SumModel }): string | undefined {
  const found = modelOf(subject, setting, MAX_CHAIN_ANSWERS);
  if (typeof found === "string") return `${subject.name} ${found}`;
  return isSameModel(model, found) ? undefined : `${subject.name} has other coefficients`;
}

/** Verifies worst cases on sums, without the solver. Given a subject, also that they are about that code. */
export function verifySums(name: string, cases: readonly SumCase[], subject?: Subject): Outcome {
  const last = cases[cases.length - 1];
  const statement = describeSumUpper(last);
  for (const proved of cases) {
    const setting = settingOf(proved.question);
    const flaw =
      flawInModel(setting, proved.model) ??
      flawInProof(setting, proved) ??
      (subject && flawInCode(subject, setting, proved));
    if (flaw)
      return {
        verdict: "refuted",
        statement,
        details: [`The certificate does not prove ${describeSumUpper(proved)}: ${flaw}.`],
      };
  }
  const settings = describeSumSettings(last.question);
  const reached = subject && last.witness && measureAtEnd(subject, settingOf(last.question))(last.witness).value;
  const details = [
    describeVerified(cases),
    ...(settings ? [`Settings: ${settings}.`] : []),
    describeCodeTest(name, subject),
    ...(Number.isFinite(reached) ? [`On the witness it reaches ${formatNumber(reached as number, 10)}.`] : []),
    ...caveatsOf(cases),
  ];
  return { verdict: "certified", statement, details };
}
