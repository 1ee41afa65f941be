import { PROTOCOLS } from "../../cifar/protocol.js";
import type { CifarResults } from "../../cifar/results.js";
import type { Epoch, RunResult } from "../../cifar/run.js";
import { describeData, describeDevice } from "../../cifar/table.js";
import type { Finding } from "../../contract/finding.js";
import type { Plot } from "../../contract/plot.js";
import { groupBy } from "../../math/group-by.js";
import { type Block, type Figure, heading, type Table, text } from "../document.js";
import { typesetText } from "../notation.js";
import { statementOf } from "./entries.js";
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
  const caption = `${modelName(runs[0])}: the range of test accuracy and of training time, beside those of Liapis 2024.`;
  return {
    kind: "table",
    caption,
    columns: titles.map((title, j) => ({ title, width: widths[j], ...(j > 1 && { right: true }) })),
    rows,
  };
}

function describeLength(runs: RunResult[]): string {
  const [epochs, images] = [runs.map(({ epochs }) => epochs), runs.map(({ counts }) => counts.train)];
  return (
    `${modelName(runs[0])} had at most ${span(epochs, whole)} epochs of ${span(images, whole)} images here, and at ` +
    `most ${PROTOCOLS[runs[0].model].epochs} epochs of the original images in the published runs.`
  );
}

function describeBest(runs: RunResult[]): string {
  const epochs = runs.flatMap(({ history, learningRate }) =>
    history.map(({ validationAccuracy }, i) => ({ accuracy: validationAccuracy || 0, learningRate, epoch: i + 1 })),
  );
  const { learningRate, epoch } = epochs.reduce((best, each) => (each.accuracy > best.accuracy ? each : best));
  const [run] = runs;
  return `${run.optimizer} reaches its best validation accuracy on ${modelName(run)} in epoch ${epoch}, at the rate ${learningRate}.`;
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
    caption: describeBest(runs),
    plots: [plot("cross-entropy loss", "loss", "validationLoss"), plot("accuracy", "accuracy", "validationAccuracy")],
  };
}

/** A published conclusion that the runs do not bear out is a result of the experiment, and no fault of any code. */
export function isConclusion({ check, id }: Finding): boolean {
  return check === "cifar" && !id.startsWith("learns-");
}

export function cifarSections({ data, note, runs, findings }: CifarResults): Block[] {
  const devices = [...new Set(runs.map(({ device }) => describeDevice(device)))].join("; ");
  const models = groupBy(runs, ({ model }) => model);
  const trained = runs.filter(({ history }) => history.length > 0);
  const conclusions = findings.filter((finding) => isConclusion(finding) && finding.verdict !== "skipped");
  return [
    heading(1, ["CIFAR-10", ...models.map(([run]) => modelName(run))].join(", ") + variant(runs)),
    text(`Data: ${describeData(data)}. Back end: ${devices}. ${note ?? ""}`),
    text(
      `${models.map(describeLength).join(" ")} The source does not name its hardware. ` +
        "In the figures, a training curve is the mean over each epoch's batches.",
    ),
    ...models.map(comparison),
    ...conclusions.map((finding) => ({
      ...text(finding.details.map(typesetText).join(" ")),
      lead: `${statementOf(finding)}: ${finding.verdict}.`,
    })),
    ...groupBy(trained, ({ model, optimizer }) => model + optimizer).map(curves),
  ];
}
