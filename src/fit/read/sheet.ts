import { formatCount } from "../../math/format.js";
import { InputError } from "../../math/input-error.js";
import { type Meaning, meaningOf, words } from "./names.js";
import { type Notation, parseNumber } from "./numbers.js";

export interface ReadOptions {
  /** The loss column: its name, or its position from 1. */
  column?: string;
  /** The step column: its name, its position from 1, or "none" to count rows. */
  stepColumn?: string;
  /** Keeps only the rows with these values, such as `{ run: "baseline" }`. */
  where?: Record<string, string>;
}

/** One slot of one kind of line: a table's column, a JSON key, a TensorBoard tag, or a number among printed words. */
export interface Series extends Meaning {
  name: string;
  kind: string;
  position: number;
  count: number;
  lines: Uint32Array;
  /** A label's values are indices into its `texts`. Any other series keeps there its first cell that is no number. */
  values: Float64Array;
  texts: Map<string, number>;
  /** Some of the lines as they were written, by their numbers. */
  samples: Map<number, unknown>;
  /** The series can no longer be chosen, so its values are not kept. */
  idle?: boolean;
  notation?: Notation;
  /** Why the series' numbers cannot be trusted. */
  doubt?: string;
  unreadable: number;
  /** The name without the words that came from elsewhere on its line. */
  alias?: string;
  /** The total beside a count, such as the 600 of "100/600". */
  total?: number;
  /** The count of the progress bar on which the series is printed. */
  bar?: Series;
}

const MAX_VALUES = 50_000_000;
const MAX_COLUMNS = 10_000;
/** With this many values, a series has shown whether it is a rival to the loss. */
const LONG = 2000;
/** This many of a series' first lines are kept to show. Few of a bar's frames are steps, so it needs more. */
const [FIRST_LINES, FIRST_FRAMES] = [128, 10_000];
/** How people and programs write "nothing here". */
const MISSING = /^(|n\/?a|null|none|nil|missing|[-–—?.]+|#[\w/!?]+|<na>)$/i;

export const isNamed = (series: Series, wanted: string): boolean =>
  [series.name, series.alias ?? series.name, `${series.position}`].some((name) => words(name) === words(wanted));

/** Every series of a log. A reader calls `next` for each line, and then `add` for each of its slots. */
export class Sheet {
  readonly series = new Map<string, Series>();
  readonly leftOut: Record<string, number> = {};
  lines = 0;
  layout: "table" | "records" | "printed" | "events" = "records";
  private source: unknown;

  readonly file: string;
  readonly options: ReadOptions;

  constructor(file: string, options: ReadOptions) {
    [this.file, this.options] = [file, options];
  }

  skip(reason: string, rows = 1): void {
    if (rows > 0) this.leftOut[reason] = (this.leftOut[reason] ?? 0) + rows;
  }

  next(source: unknown): void {
    this.lines++;
    this.source = source;
  }

  find(name: string, position: number, kind = "", details?: Partial<Series>): Series {
    const known = this.series.get(`${kind}\n${name}`);
    if (known) return known;
    if (position > MAX_COLUMNS || this.series.size > 10 * MAX_COLUMNS) throw this.tooMany(MAX_COLUMNS, "column");
    const empty = { count: 0, unreadable: 0, lines: new Uint32Array(2), values: new Float64Array(2), texts: new Map() };
    const series: Series = { ...meaningOf(name), name, kind, position, ...empty, samples: new Map(), ...details };
    if (Object.keys(this.options.where ?? {}).some((wanted) => isNamed(series, wanted))) series.role = "label";
    this.series.set(`${kind}\n${name}`, series);
    return series;
  }

  add(series: Series, cell: unknown): void {
    let value = series.idle || series.role === "label" ? undefined : parseNumber(cell, series.notation);
    if (value === undefined) {
      const text = series.idle || typeof cell === "object" ? "" : String(cell ?? "").trim();
      if (text === "") return;
      if (series.role !== "label") {
        if (!MISSING.test(text) && series.unreadable++ === 0) series.texts.set(text, 0);
        return;
      }
      value = series.texts.get(text) ?? series.texts.size;
      series.texts.set(text, value);
    }
    const { count } = series;
    if (count === series.values.length) this.grow(series);
    // Samples thin out geometrically, so that any sizeable part of the log has one.
    if (count < (series.bar ? FIRST_FRAMES : FIRST_LINES) || count % (1 << (28 - Math.clz32(count))) === 0)
      series.samples.set(this.lines, this.source);
    series.lines[count] = this.lines;
    series.values[series.count++] = value;
  }

  /** Makes room, or in a long log stops keeping a measure that can no longer be chosen. Whole numbers may be steps. */
  private grow(series: Series): void {
    const { count, lines, values, role, order } = series;
    if (count >= MAX_VALUES) throw this.tooMany(MAX_VALUES, "value");
    const { column, stepColumn } = this.options;
    if (count > LONG && (role === "measure" || role === "bookkeeping") && !Number.isInteger(values[count - 1])) {
      const asked = [column, stepColumn].some(
        (name) => name && (isNamed(series, name) || name.startsWith(series.name)),
      );
      const beats = (other: Series): boolean =>
        other.role === "measure" && other.order < order && other.count > count / 4;
      series.idle = !asked && (column !== undefined || role !== "measure" || [...this.series.values()].some(beats));
    }
    const size = series.idle ? count + 1 : Math.min(MAX_VALUES, 4 * count);
    [series.lines, series.values] = [new Uint32Array(size), new Float64Array(size)];
    series.lines.set(lines);
    series.values.set(values);
  }

  private tooMany(limit: number, noun: string): InputError {
    return new InputError(`${this.file} has more than the limit of ${formatCount(limit, noun)}.`);
  }
}

/** The first of a series' lines that was kept as it was written, fit to show. */
export function sampleOf({ lines, samples }: Series): { line: string; index: number } {
  const index = Math.max(
    0,
    lines.findIndex((line) => samples.has(line)),
  );
  const source = samples.get(lines[index]) ?? "";
  const text = typeof source === "string" ? source : Array.isArray(source) ? source.join(", ") : JSON.stringify(source);
  const line = text.replace(/[\s\p{Cc}]+/gu, " ").trim();
  return { line: line.length > 240 ? `${line.slice(0, 240)}…` : line, index };
}
