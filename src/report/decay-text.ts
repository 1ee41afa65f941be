import type { DecayFit, FittedLaw, LogFit, Stretch } from "../fit/index.js";
import { formatCount, formatNumber } from "../math/format.js";
import { digitsFor } from "./notation.js";

const LAWS: Record<DecayFit["law"], string> = {
  power: "power law, floor + c·t^exponent",
  linear: "linear convergence, floor + c·factor^t",
  faster: "faster than linear",
  stalled: "stalled",
  diverging: "diverging",
  undecided: "undecided",
};

const row = (label: string, text: string): string => `  ${label.padEnd(10)}${text}`;
const step = (value: number): string => value.toLocaleString("en-US", { maximumFractionDigits: 4 });

function estimate(label: string, value: number | undefined, interval?: [number, number]): string[] {
  if (value === undefined) return [];
  if (!interval || interval[0] === interval[1]) return [row(label, formatNumber(value, 6))];
  const [shown, low, high] = [value, ...interval].map((each) =>
    formatNumber(each, digitsFor(value, interval, 6, label === "factor")),
  );
  return [row(label, `${shown.padEnd(12)} 95% interval ${low} to ${high}`)];
}

function estimates(fit: DecayFit | Stretch | FittedLaw, reached: boolean): string[] {
  const { intervals, target, origin = 0 } = fit;
  const lines = (["exponent", "factor", "floor"] as const).flatMap((name) =>
    estimate(name, fit[name], intervals[name]),
  );
  if (origin !== 0) lines.push(row("t", `step ${origin < 0 ? "+" : "-"} ${formatNumber(Math.abs(origin))}`));
  if (!target || reached) return lines;
  const far = (value: number): string =>
    value < 1e12 ? step(value) : value < Infinity ? formatNumber(value, 2) : "never";
  const [soonest, latest] = target.interval.map(far);
  const answer =
    target.step < Infinity ? `at step ${far(target.step)}` : "is never reached, as it is not above the floor";
  const range = soonest === latest ? "" : `, 95% interval ${soonest} to ${latest}`;
  return [
    ...lines,
    row("target", `${target.value} ${answer}${range}${target.extrapolated ? " (an extrapolation)" : ""}`),
  ];
}

const indent = (line: string): string => `  ${line}`;

function candidates(fit: DecayFit | Stretch, reached: boolean): string[] {
  return (fit.candidates ?? []).flatMap((each) =>
    [`If it is a ${each.law} law:`, ...estimates(each, reached)].map(indent),
  );
}

function stretch(fit: Stretch, reached: boolean): string[] {
  const [from, to] = fit.ends.map((level) => formatNumber(level));
  const title = `Steps ${fit.steps.map(step).join(" to ")}, loss ${from} to ${to}: ${LAWS[fit.law]}`;
  const notes = fit.cause ? [`It starts where ${fit.cause}.`, ...fit.notes] : fit.notes;
  return [title, ...estimates(fit, reached), ...notes.map(indent), ...candidates(fit, reached)].map(indent);
}

/** A fit for a person to read. */
export function describeDecay(fit: DecayFit & Partial<LogFit>, target?: number): string {
  const reached = fit.reachedAt !== undefined;
  const { stretches = [] } = fit;
  const last = stretches.at(-1);
  const law = last
    ? `${stretches.length} stretches, of which the last is ${fit.law === "power" ? "a power law" : LAWS[fit.law].split(",")[0]}`
    : LAWS[fit.law];
  const lines = [`${fit.column ?? "loss"}: ${law}`, ...(last ? [] : estimates(fit, reached))];
  if (fit.reachedAt !== undefined)
    lines.push(row("target", `${target} was first logged at step ${step(fit.reachedAt)}`));
  else if (target !== undefined && !fit.target && !fit.candidates?.length) {
    lines.push(row("target", `${target} was not reached, and this law gives no forecast`));
  }
  if (fit.progress) lines.push(indent(fit.progress));
  lines.push(...fit.notes.filter((note) => !last?.notes.includes(note)).map(indent));
  lines.push(...(last ? stretches.flatMap((each) => stretch(each, reached)) : candidates(fit, reached)));
  const numbering = fit.stepColumn ? ` (from "${fit.stepColumn}")` : fit.column ? " (counted by row)" : "";
  lines.push(`  Read ${formatCount(fit.points, "value")} at steps ${fit.steps.map(step).join(" to ")}${numbering}.`);
  if (fit.sample) {
    const { value, step: at, line } = fit.sample;
    lines.push(`  Took ${formatNumber(value, 9)}${at === undefined ? "" : ` at step ${step(at)}`} from: ${line}`);
  }
  const reasons = Object.entries(fit.leftOut);
  if (reasons.length > 0) {
    const total = reasons.reduce((sum, [, rows]) => sum + rows, 0);
    lines.push(
      `  Left out ${formatCount(total, "row")} (${reasons.map(([why, rows]) => `${why}: ${step(rows)}`).join(", ")}).`,
    );
  }
  if (fit.otherColumns?.length) lines.push(`  Other losses, for --column: ${fit.otherColumns.join(", ")}.`);
  // A column's name must not be able to drive the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, " ")).join("\n");
}
