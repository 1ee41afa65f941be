import type { DecayFit, FitOptions } from "./decay-fit.js";
import { fitLogged } from "./fit-decay.js";
import type { LogSource } from "./read/read-log.js";
import type { ReadOptions } from "./read/sheet.js";
import type { Sample } from "./read/take-log.js";

export type LogOptions = FitOptions & ReadOptions;

export interface LogFit extends DecayFit {
  column: string;
  /** The column of steps. There is none where the rows were numbered from 1. */
  stepColumn?: string;
  /** The log's other losses. */
  otherColumns: string[];
  sample: Sample;
}

/** Which law a training log follows. The source is a path or a stream, in any layout that `ratecheck fit` reads. */
export async function fitLog(source: LogSource, options: LogOptions = {}): Promise<LogFit> {
  const { nameOf, readLog } = await import("./read/read-log.js");
  const { columns, leftOut, sample, ...logged } = await readLog(source, options);
  const fit = fitLogged(logged, options, `${nameOf(source)}, in the column "${columns.loss}",`);
  const named = { column: columns.loss, stepColumn: columns.step, otherColumns: columns.others, sample };
  return { ...fit, ...named, leftOut: { ...leftOut, ...fit.leftOut } };
}
