import { formatCount } from "../../math/format.js";
import { InputError, suggest } from "../../math/input-error.js";
import { carryOver } from "../restarts.js";
import type { Logged } from "../steps.js";
import { type Choice, chooseColumns, findColumn, type ReadOptions } from "./columns.js";
import { type Notation, parseNumber, provenNotation } from "./numbers.js";
import { HEAD_ROWS, type Row, type RowSink } from "./table.js";

const MAX_POINTS = 50_000_000;
const MAX_COLUMNS = 10_000;
/** How people and programs write "nothing here". */
const MISSING = /^(|n\/?a|null|none|nil|missing|[-–—?.]+|#[\w/!?]+|<na>)$/i;

export interface Log extends Logged {
  columns: Choice;
  leftOut: Record<string, number>;
}

type Key = string | number;
const cellAt = (row: Row, key: Key): unknown => (row as Record<Key, unknown>)[key];
const textOf = (cell: unknown): string => (typeof cell === "object" ? "" : String(cell ?? "").trim());

/** Chooses the columns from the first rows, and then keeps two numbers from each row. */
export function createCollector(options: ReadOptions, file: string): RowSink & { finish(): Log } {
  const leftOut: Record<string, number> = {};
  let [steps, values] = [new Float64Array(1024), new Float64Array(1024)];
  let count = 0;
  let columns: Choice;
  let names: string[];
  let keyOf: (name: string) => Key;
  let filters: [Key, string][];
  let loss: Field;
  let step: Field | undefined;
  let epoch: Field | undefined;
  let previous: Row | undefined;
  let [rowNumber, carried] = [0, 0];
  let fromZero = false;
  let unreadable: string | undefined;

  type Field = (row: Row) => number | undefined;
  const skip = (reason: string, rows = 1): void => {
    if (rows > 0) leftOut[reason] = (leftOut[reason] ?? 0) + rows;
  };

  /** A step that does not advance is a resumed run, unless a new epoch or another run's name explains it. */
  const stepBack = (row: Row, last: Row): void => {
    const label = columns.labels.find((name) => textOf(cellAt(row, keyOf(name))) !== textOf(cellAt(last, keyOf(name))));
    if (label !== undefined) {
      const [first, second] = [last, row].map((each) => `${label}=${textOf(cellAt(each, keyOf(label)))}`);
      throw new InputError(
        `${file} mixes several series, such as ${first} and ${second}. Pick one with --where "${first}".`,
      );
    }
    if (epoch && (epoch(row) ?? 0) > (epoch(last) ?? 0)) carried = carryOver(steps, count, step?.(row) ?? 1);
  };

  return {
    skip,
    begin(rows, layout) {
      const sample = rows.slice(0, 10 * HEAD_ROWS);
      const unnamed = !layout.names && Array.isArray(sample[0]);
      const width = unnamed ? sample.reduce((most, row) => Math.max(most, Number(row.length) || 0), 0) : 0;
      if (width > MAX_COLUMNS) throw tooWide(file);
      const positions = Array.from({ length: width }, (_, i) => `column ${i + 1}`);
      names = layout.names ?? (unnamed ? positions : [...new Set(sample.flatMap((row) => Object.keys(row)))]);
      if (names.length > MAX_COLUMNS) throw tooWide(file);
      const byPosition = unnamed || layout.names !== undefined;
      keyOf = (name) => (byPosition ? names.indexOf(name) : name);
      const open = !byPosition && (layout.more || rows.length > sample.length);
      filters = Object.entries(options.where ?? {}).map(([name, value]) => [
        keyOf(findColumn(name, { names, numbers: [], open }, file)),
        value,
      ]);
      const wanted = sample.filter((row) => filters.every(([key, value]) => textOf(cellAt(row, key)) === value));
      const cells = names.map(keyOf).map((key) => (wanted.length > 0 ? wanted : sample).map((row) => cellAt(row, key)));
      const proven = cells.map(provenNotation);
      const usual = proven.find(Boolean) ?? layout.notation;
      const notationOf = (name: string): Notation | undefined => proven[names.indexOf(name)] ?? usual;
      const numbers = cells.map((column, j) => column.map((cell) => parseNumber(cell, proven[j] ?? usual)));
      columns = chooseColumns({ names, numbers, unnamed, open }, options, file);
      const doubtful = cells[names.indexOf(columns.loss)]?.find((cell) => /^-?\d+[.,]\d{3}$/.test(textOf(cell)));
      if (doubtful && !proven.some(Boolean) && textOf(doubtful).includes(usual === "comma" ? "." : ",")) {
        throw ambiguous(textOf(doubtful), file);
      }
      const field = (name: string): Field => {
        const [key, notation] = [keyOf(name), notationOf(name)];
        return (row) => parseNumber(cellAt(row, key), notation);
      };
      fromZero = numbers[names.indexOf(columns.step ?? "")]?.includes(0) ?? false;
      loss = field(columns.loss);
      [step, epoch] = [columns.step, columns.epoch].map((name) => (name === undefined ? undefined : field(name)));
    },
    add(row) {
      for (const [key, wanted] of filters) if (textOf(cellAt(row, key)) !== wanted) return skip("another series");
      const value = loss(row);
      if (value === undefined) {
        const text = textOf(cellAt(row, keyOf(columns.loss)));
        if (MISSING.test(text)) {
          // In a table, an empty cell still stands for a step.
          if (Array.isArray(row) && count > 0) rowNumber++;
          return skip("no value");
        }
        unreadable ??= text.slice(0, 40);
        return skip("not a number");
      }
      const logged = step ? step(row) : ++rowNumber;
      if (logged === undefined || !Number.isFinite(logged)) return skip("no step");
      if (previous && (step ? logged + carried <= steps[count - 1] : columns.labels.length > 0))
        stepBack(row, previous);
      if (count === steps.length) {
        if (count >= MAX_POINTS)
          throw new InputError(`${file} has more than the limit of ${formatCount(MAX_POINTS, "value")}.`);
        [steps, values] = [steps, values].map((old) => {
          const grown = new Float64Array(Math.min(MAX_POINTS, 4 * count));
          grown.set(old);
          return grown;
        });
      }
      steps[count] = logged + carried;
      values[count++] = value;
      previous = row;
    },
    finish() {
      if (count === 0 && !names.includes(columns.loss)) {
        throw new InputError(`${file} has no column "${columns.loss}". ${suggest(columns.loss, names)}`);
      }
      if (count === 0 && leftOut["another series"])
        throw new InputError(`No row of ${file} with a loss matches --where.`);
      // A few are footers and stray messages. Many mean that the column is written in a way that was misread.
      if ((leftOut["not a number"] ?? 0) > Math.max(count / 4, count > 0 ? 5 : 0)) {
        throw new InputError(
          `The column "${columns.loss}" of ${file} has many cells that are not numbers, such as "${unreadable}".`,
        );
      }
      for (const reason of ["no step", "too many cells"]) {
        if (leftOut[reason] > count) {
          const advice = reason === "no step" ? "Count its rows with --step-column none" : "Give each cell a heading";
          throw new InputError(`Most rows of ${file} have ${reason}. ${advice}.`);
        }
      }
      return { steps: steps.subarray(0, count), values: values.subarray(0, count), fromZero, columns, leftOut };
    },
  };
}

function tooWide(file: string): InputError {
  return new InputError(`${file} has more than the limit of ${formatCount(MAX_COLUMNS, "column")}.`);
}

function ambiguous(cell: string, file: string): InputError {
  const [whole, part] = cell.split(/[.,]/);
  return new InputError(
    `${file} has the loss "${cell}", which could be ${whole}${part} or ${whole}.${part}. Save it with more decimal places.`,
  );
}
