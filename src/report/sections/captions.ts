import type { Finding, FittedRate } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import type { Figure } from "../document.js";
import { isTrap } from "../misprints.js";
import { digitsFor, typesetNumber, typesetText } from "../notation.js";

/** A curve that ends within 5% of its bound lies on the bound's band. */
const TOUCHING = 0.95;

function endsOnBound({ series }: Plot): boolean {
  const [measured, bound] = ["measured", "bound"].map((wanted) => series.find(({ role }) => role === wanted));
  if (!measured || !bound) return false;
  return (measured.y.at(-1) ?? 0) >= TOUCHING * bound.y[bound.x.indexOf(measured.x.at(-1) ?? 0)];
}

function rateCaption(subject: string, { kind, estimate, interval }: FittedRate): string {
  const value = typesetNumber(estimate, kind === "factor" ? digitsFor(estimate, interval, 4, true) : 4);
  return {
    exponent: `The worst error of ${subject} settles on a line whose slope, ${value}, is its rate.`,
    factor: `The error of ${subject} settles on a line, as it is multiplied by about ${value} at each step.`,
    "kappa-exponent": `The steps that ${subject} needs grow as κ to the power ${value}.`,
    order: `The error of ${subject} falls ever faster, as it does in convergence of order ${value}.`,
  }[kind];
}

/** A run this close to the proved bound attains it. */
const ATTAINED = 0.999;

function worstCaseCaption(subject: string, { series }: Plot): string {
  const [proved, reached] = ["worst-case", "measured"].map((wanted) => series.find(({ role }) => role === wanted));
  if (!proved) return `Nothing is proved, so the worst case of ${subject} may lie above the errors that were reached.`;
  if (!reached) return `The worst case of ${subject} lies on or under the proved bound.`;
  const isAttained = (steps: number, i: number): boolean =>
    reached.y[reached.x.indexOf(steps)] >= ATTAINED * proved.y[i];
  return proved.x.length === reached.x.length && proved.x.every(isAttained)
    ? `Each run reaches the proved bound, so the points are the exact worst case of ${subject}.`
    : `The worst case of ${subject} lies between the errors that were reached and the proved bound.`;
}

export function isSchedulePlot({ y }: Plot): boolean {
  return y.label === "learning rate";
}

/** The course of a schedule in words, such as "rises, and then falls". */
function courseOf(rates: readonly number[]): string {
  const moves = rates.slice(1).flatMap((rate, t) => (rate > rates[t] ? "rises" : rate < rates[t] ? "falls" : []));
  const turns = moves.filter((move, i) => move !== moves[i - 1]);
  if (turns.length > 2) return "falls and rises in cycles";
  const stays = new Set(rates.slice(-Math.max(2, rates.length / 3))).size === 1 ? ["stays level"] : [];
  return [...turns, ...stays].join(", and then ").replace(/, and then (?=.*, and then)/, ", then ") || "stays level";
}

/** One sentence on what to see in a plot. It follows from the plot's series and from the verdict, for any check. */
function captionOf(finding: Finding, plot: Plot): string {
  const { subject, verdict, claim, rate, change, check } = finding;
  const has = (role: string): boolean => plot.series.some((series) => series.role === role);
  const isRefuted = isTrap(finding) ? verdict === "holds" : verdict === "refuted";
  const isUndecided = verdict === "inconclusive";
  const claimed = isTrap(finding) ? "misprinted" : "claimed";
  if (plot.y.label.includes("V_t"))
    return "Each curve follows the weight of one term of the potential from step to step.";
  if (change) return `The distance between the curves is how far ${subject} has moved from its baseline.`;
  if (check === "worst-case") return worstCaseCaption(subject, plot);
  if (isSchedulePlot(plot)) {
    return has("reference")
      ? `The learning rate of ${subject} parts from that of the reference.`
      : `At one of the settings tried, the rate of ${subject} ${courseOf(plot.series[0]?.y ?? [])}.`;
  }
  if (rate || has("fit") || /rate$/.test(check) || (isTrap(finding) && !has("bound"))) {
    if (isRefuted) return `The error of ${subject} does not fall at the ${claimed} rate.`;
    if (isUndecided) return `These runs cannot tell whether ${subject} has the ${claimed} rate.`;
    if (rate) return rateCaption(subject, rate);
  } else if (has("bound") && !claim?.lowerBound) {
    const where = has("points") ? " at the step that is circled" : "";
    if (isRefuted) return `On this problem, the error of ${subject} is above the ${claimed} bound${where}.`;
    if (isUndecided) return `These runs cannot tell whether the error of ${subject} stays under the ${claimed} bound.`;
    return `The worst error of ${subject} ${endsOnBound(plot) ? "meets the bound, and does not cross it" : "stays under the bound"}.`;
  }
  return `${typesetText(plot.title)}.`;
}

/** On a linear axis, a bound that falls by more than this factor lies flat on the floor. */
const WIDEST_LINEAR_RANGE = 1e4;

/** A check chooses a linear axis when an error reaches 0, and such points are better left out than the rest hidden. */
function legible(plot: Plot): Plot {
  const bound = plot.series.find(({ role }) => role === "bound")?.y ?? [];
  const isSteep = bound.every((value) => value > 0) && bound[0] > WIDEST_LINEAR_RANGE * bound[bound.length - 1];
  return isSteep ? { ...plot, y: { ...plot.y, scale: "log" } } : plot;
}

/** A figure for each of a finding's plots. */
export function figuresFor(finding: Finding, name: string): Figure[] {
  return (finding.plots ?? []).map((plot) => ({
    kind: "figure",
    name,
    caption: plot.caption ?? captionOf(finding, plot),
    plots: [legible(plot)],
  }));
}
