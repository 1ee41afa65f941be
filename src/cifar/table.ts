import { MARKS } from "../contract/finding.js";
import { formatCount } from "../math/format.js";
import type { Device } from "./backends/backend.js";
import type { DataLabel } from "./data/dataset.js";
import type { CifarResults } from "./results.js";
import type { RunResult } from "./run.js";

export function describeDevice({ backend, name, gpu }: Device): string {
  return `${backend} on ${name} (${gpu ? "GPU" : backend === "webgpu" ? "a software renderer, not a GPU" : "CPU"})`;
}

export function describeData({ kind, train, test, fingerprint }: DataLabel): string {
  return `${kind}, ${formatCount(train, "training image")} and ${formatCount(test, "test image")}, fingerprint ${fingerprint}`;
}

const COLUMNS: Record<string, (run: RunResult) => string | number> = {
  Model: ({ model }) => model.toUpperCase(),
  Optimizer: ({ optimizer }) => optimizer,
  Rate: ({ learningRate, plateau }) => `${learningRate}${plateau ? "" : " constant"}`,
  Seed: ({ seed }) => seed,
  Images: ({ counts }) => counts.train,
  Epochs: ({ history, epochs }) => `${history.length} of ${epochs}`,
  Best: ({ bestEpoch }) => bestEpoch ?? "",
  "Test loss": ({ testLoss }) => testLoss?.toFixed(3) ?? "",
  "Test accuracy": ({ testAccuracy }) => testAccuracy?.toFixed(4) ?? "diverged",
  Seconds: ({ seconds }) => Math.round(seconds),
};

/** The runs as a table, with what they were measured on, and then the findings. */
export function formatCifarResults({ data, note, runs, findings, shard }: CifarResults): string {
  const rows = [Object.keys(COLUMNS), ...runs.map((run) => Object.values(COLUMNS).map((cell) => String(cell(run))))];
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  const line = (row: string[]): string =>
    row.map((cell, column) => (column < 3 ? cell.padEnd(widths[column]) : cell.padStart(widths[column]))).join("  ");
  return [
    `Data: ${describeData(data)}`,
    ...new Set(runs.map(({ device }) => `Back end: ${describeDevice(device)}`)),
    ...(note ? [note] : []),
    "",
    ...rows.map(line),
    "",
    ...findings.map(({ subject, verdict, statement, details, error }) =>
      [error ? `! ${subject} ${statement}` : `${MARKS[verdict][0]} ${statement}: ${verdict}`, ...details].join("\n  "),
    ),
    ...(shard ? [`This is shard ${shard.index}/${shard.count}. Verdicts come from ratecheck merge.`] : []),
  ].join("\n");
}
