import { PROTOCOLS } from "../../cifar/protocol.js";
import type { CifarResults } from "../../cifar/results.js";
import type { Epoch, RunResult } from "../../cifar/run.js";
import { describeData, describeDevice } from "../../cifar/table.js";
import type { Plot } from "../../contract/plot.js";
import { groupBy } from "../../math/group-by.js";
import { type Block, type Figure, heading, type Table, text } from "../document.js";
import { detailsOf, statementOf } from "./entries.js";
import { PUBLISHED } from "./published.js";

const modelName = ({ model }: RunResult): string => `Model ${model.toUpperCase()}`;

const variant = (runs: RunResult[]): string => (runs.some(({ shortBatch }) => shortBatch) ? ", short batch kept" : "");

function span(values: readonly number[], show: (value: number) => string): string {
  return [...new Set([Math.min(...values), Math.max(...values)].map(show))].join(" to ");
}

const fourPlaces = (value: number): string => value.toFixed(4);
const whole = (value: number): string => Math.round(value).toLocaleString("en-US");

function comparison(runs: RunResult[]): Table {
  const rows = groupBy(runs, ({ optimizer, plateau }) => `${plateau} ${optimizer}`).map((own) => {
    const [{ optimizer, algorithm, model, plateau }] = own;
    const published = plateau ? PUBLISHED.get(algorithm ?? optimizer)?.[model] : undefined;
    const accuracies = own.flatMap(({ testAccuracy }) => testAccuracy ?? []);
    const diverged = own.length - accuracies.length;
    const cells = [
      plateau ? optimizer : `${optimizer}, constant rate`,
      [...new Set(own.map(({ learningRate }) => learningRate))].join(", "),
      span(
        own.map(({ history }) => history.length),
        whole,
      ),
      [accuracies.length > 0 && span(accuracies, fourPlaces), diverged > 0 && `${diverged} diverged`]
        .filter(Boolean)
        .join("; "),
      published ? span(published.accuracy, fourPlaces) : "",
      span(
        own.map(({ seconds }) => seconds),
        whole,
      ),
      published ? span(published.seconds, whole) : "",
    ];
    return { cells };
  });
  const titles = [
    "Optimizer",
    "Learning rates",
    "Epochs",
    "Test accuracy",
    "Published accuracy",
    "Seconds",
    "Published seconds",
  ];
  const widths = [0.17, 0.13, 0.1, 0.16, 0.16, 0.14, 0.14];
  const caption =
    `${modelName(runs[0])}: the least and greatest test accuracy and training time, beside those of Liapis 2024. ` +
    `These runs had at most ${span(
      runs.map(({ epochs }) => epochs),
      whole,
    )} epochs of ${span(
      runs.map(({ counts }) => counts.train),
      whole,
    )} images. ` +
    `The published ones had at most ${PROTOCOLS[runs[0].model].epochs} epochs of the original images, at two rates and on hardware that the source does not name.`;
  return {
    kind: "table",
    caption,
    columns: titles.map((title, j) => ({ title, width: widths[j], ...(j > 1 && { right: true }) })),
    rows,
  };
}

function curves(runs: RunResult[]): Figure {
  const [{ optimizer }] = runs;
  const seeds = new Set(runs.map(({ seed }) => seed)).size > 1;
  const label = ({ learningRate, plateau, seed }: RunResult): string =>
    `rate ${learningRate}${plateau ? "" : " (constant)"}${seeds ? `, seed ${seed}` : ""}`;
  const plot = (name: string, training: keyof Epoch, validation: keyof Epoch): Plot => ({
    title: `${modelName(runs[0])}, ${optimizer}: ${name}`,
    x: { label: "epoch", scale: "linear" },
    y: { label: name, scale: "linear" },
    series: runs.flatMap((run) => {
      const x = run.history.map((_, i) => i + 1);
      return [
        { label: `validation, ${label(run)}`, role: "measured", x, y: run.history.map((epoch) => epoch[validation]) },
        { label: `training, ${label(run)}`, role: "reference", x, y: run.history.map((epoch) => epoch[training]) },
      ];
    }),
  });
  return {
    kind: "figure",
    name: `cifar ${modelName(runs[0])} ${optimizer}${variant(runs)}`,
    caption: `${optimizer} on ${modelName(runs[0])}. Training figures are means over each epoch's batches.`,
    plots: [plot("cross-entropy loss", "loss", "validationLoss"), plot("accuracy", "accuracy", "validationAccuracy")],
  };
}

export function cifarSections({ data, note, runs, findings }: CifarResults): Block[] {
  const devices = [...new Set(runs.map(({ device }) => describeDevice(device)))].join("; ");
  const models = groupBy(runs, ({ model }) => model);
  const trained = runs.filter(({ history }) => history.length > 0);
  const conclusions = findings.filter(({ id, verdict }) => !id.startsWith("learns-") && verdict !== "skipped");
  return [
    heading(1, ["CIFAR-10", ...models.map(([run]) => modelName(run))].join(", ") + variant(runs)),
    text(`Data: ${describeData(data)}. Back end: ${devices}. ${note ?? ""}`),
    ...models.map(comparison),
    ...conclusions.map((finding) => detailsOf(finding, statementOf(finding))),
    ...groupBy(trained, ({ model, optimizer }) => model + optimizer).map(curves),
  ];
}
