import { describeMeasure } from "../contract/claim.js";
import type { Finding } from "../contract/finding.js";
import type { Plot, Series } from "../contract/plot.js";
import { outcomeOf } from "./explain.js";
import { WORST_CASE_CHECK } from "./join-curves.js";
import { describeQuestion } from "./question.js";
import { describeSum, describeSumMeasure, outcomeOfSum } from "./sums/explain.js";
import type { SumWorstCase } from "./sums/worst-case.js";
import type { WorstCase } from "./worst-case.js";

export type AnyWorstCase = WorstCase | SumWorstCase;

function isOfSum(worst: AnyWorstCase): worst is SumWorstCase {
  return "measure" in worst.question;
}

/** One horizon as a finding, whose plot holds its one point of the curve. */
export function findingOf(worst: AnyWorstCase): Finding {
  const { subject, question, upper, lower } = worst;
  const point = (label: string, role: Series["role"], value: number): Series =>
    Number.isFinite(value) && value > 0
      ? { label, role, x: [question.steps], y: [value] }
      : { label, role, x: [], y: [] };
  const [title, label, isGeometric, outcome] = isOfSum(worst)
    ? [
        describeSum(worst.question, undefined, "N"),
        describeSumMeasure(worst.question, "N"),
        "mu" in worst.question.hyper,
        outcomeOfSum(worst),
      ]
    : [
        describeQuestion(worst.question, undefined, "N"),
        describeMeasure(worst.question, "N"),
        worst.question.mu > 0,
        outcomeOf(worst),
      ];
  const plot: Plot = {
    title: `Worst ${title}`,
    x: { label: "steps N", scale: isGeometric ? "linear" : "log" },
    y: { label, scale: "log" },
    series: [point("proved upper bound", "worst-case", upper), point("reached by the code", "measured", lower)],
  };
  return { subject, check: WORST_CASE_CHECK, id: `${question.steps}-steps`, ...outcome, plots: [plot] };
}
