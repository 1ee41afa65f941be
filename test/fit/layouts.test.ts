import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fitLog } from "../../src/fit/index.js";
import { readLog } from "../../src/fit/read/read-log.js";
import { inStepOrder } from "../../src/fit/steps.js";
import { InputError } from "../../src/math/input-error.js";

const sample = (name) => fileURLToPath(new URL(`../fixtures/loss-logs/${name}`, import.meta.url));
const stream = (text) => Readable.from([Buffer.from(text)]);

test.each([
  ["keras_csvlogger.csv", undefined, 300, -1, 0.3],
  ["keras_csvlogger.csv", "val_loss", 60, -1, 0.45],
  ["keras_csvlogger_appended.csv", undefined, 240, 0.98, 0.2],
  ["tensorboard_export.csv", undefined, 400, -0.5, 0.1],
  ["tensorboard_export.json", undefined, 300, 0.97, 0],
  ["lightning_metrics.csv", "train_loss_step", 300, -0.75, 0.25],
  ["lightning_metrics.csv", "val_loss", 30, -0.75, 0.4],
  ["wandb_export.csv", "nesterov - train/loss", 300, -2, 0.05],
  ["wandb_export.csv", "baseline - train/loss", 220, -1, 0.05],
  ["trainer_state.json", undefined, 300, -0.5, 1.2],
  ["trainer_state.json", "eval_loss", 29, -0.5, 1.35],
  ["train_log.jsonl", undefined, 300, 0.96, 0.5],
  ["bare_column.txt", undefined, 200, -1.5, 1],
  ["spreadsheet_semicolon.csv", undefined, 250, -0.6, 0.75],
])("%s %s", async (name, column, points, rate, floor) => {
  const fit = await fitLog(sample(name), { column });
  expect(fit).toMatchObject({ law: rate < 0 ? "power" : "linear", points });
  expect(Math.abs(rate < 0 ? fit.exponent - rate : Math.log(fit.factor) / Math.log(rate) - 1)).toBeLessThan(0.02);
  expect(Math.abs(fit.floor - floor)).toBeLessThan(0.01);
});

const STEPS = Array.from({ length: 40 }, (_, i) => i + 1);
const loss = (t) => Number((1000 + 2000 / t).toFixed(2));
const rows = (row, steps = STEPS) => `${steps.map((t) => row(t, loss(t))).join("\n")}\n`;
const csv = (t, y) => `${t},${y}`;
const comma = (y) => String(y).replace(".", ",");

describe("the same log, written another way", () => {
  test.each([
    ["tabs", `step\tloss\n${rows((t, y) => `${t}\t${y}`)}`],
    ["spaces under a comment", `# iter  cost\n${rows((t, y) => `  ${t}   ${y}`)}`, { left: 1 }],
    ["a Markdown table", `| step | loss |\n|---|---|\n${rows((t, y) => `| ${t} | ${y} |`)}`, { left: 1 }],
    ["no header", rows(csv)],
    ["old Mac line ends", `step,loss\n${rows(csv)}`.replaceAll("\n", "\r")],
    ["quoted decimal commas", `step,loss\n${rows((t, y) => `${t},"${comma(y)}"`)}`],
    ["one column of decimal commas", `Verlust\n${rows((_, y) => comma(y.toFixed(2)))}`, { left: 1 }],
    ["thousands", `Schritt;Wert\n${rows((t, y) => `${t};${y.toLocaleString("de-DE")}`)}`],
    ["tensors", `step,loss\n${rows((t, y) => `${t},"tensor(${y}, device='cuda:0')"`)}`],
    ["titles with numbers", `Run 7\nbatch size,64\n\nstep,loss\n${rows(csv)}`, { left: 3 }],
    ["a pandas index", `,loss,acc\n${rows((t, y) => `${t},${y},0.5`)}`],
    ["a footer", `step,loss\n${rows(csv)}\nmean,1213.9\n`, { left: 2 }],
    ["newest first", `step,loss\n${rows(csv, STEPS.toReversed())}`],
    ["steps sorted as text", `step,loss\n${rows(csv, STEPS.toSorted())}`],
    [
      "a resumed run with its columns swapped",
      `step,loss\n${rows((t, y) => `${t},${t > 20 ? 9999 : y}`, STEPS.slice(0, 25))}loss,step\n${rows((t, y) => `${y},${t}`, STEPS.slice(20))}`,
      { left: 6 },
    ],
    [
      "steps that restart in each epoch",
      `epoch,batch,loss\n${rows((t, y) => `${Math.ceil(t / 10)},${((t - 1) % 10) + 1},${y}`)}`,
    ],
    ["many rows to an epoch", `epoch,loss\n${rows((t, y) => `${Math.ceil(t / 10)},${y}`)}`],
    [
      "two splits",
      `step,split,loss\n${rows((t, y) => `${t},train,${y}\n${t},val,7`)}`,
      { left: 40, where: { split: "train" } },
    ],
    [
      "spaces around a column of words",
      `step method loss acc\n${rows((t, y) => `${t} adam ${y} 0.5\n${t} sgd 7 0.5`)}`,
      { left: 40, where: { method: "adam" } },
    ],
    ["a Keras history", JSON.stringify({ loss: STEPS.map(loss), accuracy: STEPS })],
    ["a clock and no step", `timestamp,loss\n${rows((t, y) => `${1.7e9 + 7 * t},${y}`)}`],
    ["an MLflow metric", rows((t, y) => `${t === 1 ? "NaN" : 1.7e12 + 913 * t} ${y} ${t}`)],
    ["a pandas frame", JSON.stringify({ step: { ...STEPS }, loss: { ...STEPS.map(loss) } })],
    ["one line", STEPS.map(loss).join(", ")],
    ["a JSON list of numbers", JSON.stringify(STEPS.map(loss))],
    [
      "nested JSON Lines, cut short",
      `${rows((t, y) => `{"_step":${t},"train":{"loss":${y}}}`)}{"_step":4`,
      { left: 1 },
    ],
    ["printed lines", `Starting\n${rows((t, y) => `[INFO] Epoch [${t}/40], Loss: ${y}, lr=1e-3`)}`, { left: 1 }],
    ["an unnamed epoch and batch", rows((t, y) => `[${Math.ceil(t / 10)}, ${((t - 1) % 10) + 1}] loss: ${y}`)],
    ["counters in brackets", rows((t, y) => `Epoch: [${Math.ceil(t / 10)}][ ${((t - 1) % 10) + 1}/10] Loss ${y}`)],
    [
      "epochs as headings",
      rows((t, y) => `${t % 10 === 1 ? `Epoch ${(t + 9) / 10}\n` : ""}batch ${((t - 1) % 10) + 1} loss: ${y}`),
      { left: 4 },
    ],
    [
      "a seed, headings and no batch",
      `seed 1\n${rows((t, y) => `${t % 10 === 1 ? `Epoch ${t}\n` : ""}loss: ${y}`)}`,
      { left: 5 },
    ],
    ["epochs as footers", rows((t, y) => `loss: ${y}\nEpoch ${t} done`), { left: 40 }],
    ["a stray step", `step,loss\n${rows((t, y) => `${t === 30 ? "1,7\n" : ""}${t},${y}`)}`, { left: 1 }],
    ["a row that came late", `step,loss\n${rows(csv, [...STEPS.filter((t) => t !== 5), 5])}`],
    ["Python dictionaries", rows((t, y) => `{'loss': ${y}, 'step': ${t}}`)],
  ])("%s", async (_, text, { left = 0, where = undefined } = {}) => {
    const log = await readLog(stream(text), { where });
    const { steps, values } = inStepOrder(log);
    expect([[...steps], [...values]]).toEqual([STEPS, STEPS.map(loss)]);
    expect(Object.values(log.leftOut).reduce((a, b) => a + b, log.steps.length - steps.length)).toBe(left);
  });
});

test.each([
  ["a batch from 0 and no epoch", (t, y) => `${(t - 1) % 10},${y}`, {}],
  ["a counter that starts again once", (t, y) => `${((t - 1) % 25) + 1},${y}`, {}],
  ["every row twice", (t, y) => `${t},${y}\n${t},${y}`, {}],
  ["rows counted on request", (_, y) => `7,${y}`, { stepColumn: "none" }],
])("%s gives the whole log's law", async (_, row, options) => {
  const fit = await fitLog(stream(`batch,loss\n${rows(row)}`), options);
  expect(fit).toMatchObject({ law: "power", points: 40, exponent: expect.closeTo(-1, 2) });
});

test("pieces may end anywhere", async () => {
  const steps = Array.from({ length: 12_000 }, (_, i) => i + 1);
  const entries = steps.map((step) => ({ note: 'é"],', step, loss: loss(step) }));
  for (const text of [
    `step,note,loss\n${rows((t, y) => `${t},"a\nb",${y}`, steps)}`.replaceAll("\n", "\r\n"),
    JSON.stringify(entries),
  ]) {
    const bytes = Buffer.from(text);
    const pieces = Array.from({ length: Math.ceil(bytes.length / 997) }, (_, i) =>
      bytes.subarray(997 * i, 997 * (i + 1)),
    );
    const log = await readLog(Readable.from(pieces), {});
    expect([[...log.values], log.leftOut]).toEqual([steps.map(loss), {}]);
  }
});

test.each([
  ["", /is empty/],
  ["step,loss\n", /no rows/],
  ["step,loss\n1,0.5\n2,0.4\n", /Too few points/],
  ["name,colour\na,red\nb,blue\n", /no rows with a numeric value/],
  ["\x89PNG\r\n\x1a\n\0\0\0\r", /binary/],
  [`step,box_loss,cls_loss\n${rows((t, y) => `${t},${y},${y}`)}`, /--column.*"box_loss".*"cls_loss"/s],
  [`run,step,loss\n${rows((t, y) => `a,${t},${y}`)}${rows((t, y) => `b,${t},${y}`)}`, /--where "run=a"/],
  [`step,loss\n${rows((t, y) => `${t},${comma(y.toFixed(2))}`)}`, /2 names.*3 cells.*decimal mark/],
  [`step;loss\n${rows((t) => `${t};1.${999 - t}`)}`, /could be 1998 or 1.998/],
  [`step,loss\n${rows(csv)}41,"0.5\n${rows(csv)}`, /quote that is never closed/],
  [`step,accuracy\n${rows((t) => `${t},${1 - 1 / t}`)}`, /"accuracy".*is a score/],
  [`step,loss\n${rows(csv)}${rows(csv, STEPS.slice(0, 12))}`, /holds 2 runs/],
  [`step,loss\n${rows(csv).repeat(3)}`, /holds 3 runs/],
  [`step,loss\n${rows((t, y) => `${t},${y}\n${t},7`)}`, /only 40 rows of 80/],
  ['[{"step": 1, "loss": 2}, {"step": 2, "lo', /ends in the middle/],
  ["1".repeat(5 * 2 ** 20), /longer than the limit/],
])("refusal %#", async (text, message) => {
  await expect(fitLog(stream(text))).rejects.toThrow(message);
});

test("a misspelt column or file is named", async () => {
  await expect(fitLog(sample("keras_csvlogger.csv"), { column: "val_los" })).rejects.toThrow(
    'Did you mean "val_loss"?',
  );
  await expect(fitLog(sample("absent.csv"))).rejects.toThrow("there is no such file");
});

test("a damaged log gives a fit or an InputError", async () => {
  const few = STEPS.slice(0, 12);
  const logs = [
    `step;loss\n${rows((t, y) => `${t};${comma(y)}`, few)}`,
    `epoch,step,run,loss\n${rows((t, y) => `0,${t},a,${y}`, few)}`,
    rows((t, y) => `{"step":${t},"loss":${y}}`, few),
    JSON.stringify({ log_history: few.map((step) => ({ step, loss: loss(step) })) }),
    JSON.stringify({ loss: few.map(loss) }),
    JSON.stringify(few.map((t) => [0.5, t, loss(t)])),
  ];
  const junk = fc.constantFrom(...'",;\n[]{}:-0 ', "", "NaN", "e308", "e-320", "null", "__proto__");
  const edits = fc.array(fc.tuple(fc.nat(400), fc.nat(12), junk), { maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...logs), edits, async (log, changes) => {
    const text = changes.reduce((now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut), log);
    await fitLog(stream(text), { target: 1001 }).catch((error) => expect(error).toBeInstanceOf(InputError));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
