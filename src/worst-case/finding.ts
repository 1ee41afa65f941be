import { describeMeasure } from "../contract/claim.js";
import type { Finding } from "../contract/finding.js";
import type { Plot, Series } from "../contract/plot.js";
import { outcomeOf } from "./explain.js";
import { WORST_CASE_CHECK } from "./join-curves.js";
import { describeQuestion } from "./question.js";
import type { WorstCase } from "./worst-case.js";

/** One horizon as a finding, whose plot holds its one point of the curve. */
export function findingOf(worst: WorstCase): Finding {
  const { subject, question, upper, lower } = worst;
  const point = (label: string, role: Series["role"], value: number): Series =>
    Number.isFinite(value) && value > 0
      ? { label, role, x: [question.steps], y: [value] }
      : { label, role, x: [], y: [] };
  const plot: Plot = {
    title: `Worst ${describeQuestion(question, undefined, "N")}`,
    x: { label: "steps N", scale: question.mu > 0 ? "linear" : "log" },
    y: { label: describeMeasure(question, "N"), scale: "log" },
    series: [point("proved upper bound", "worst-case", upper), point("reached by the code", "measured", lower)],
  };
  return { subject, check: WORST_CASE_CHECK, id: `${question.steps}-steps`, ...outcomeOf(worst), plots: [plot] };
}
