import { lines, type Row, type RowSink } from "./table.js";

const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[-+]?(?:nan|inf)\b`;
const NAME = String.raw`(?<![\w/])((?:(?:train|training|val|valid|validation|test|eval|avg|average) )?[a-z_][\w/]{0,60})`;
/** "loss: 0.5", "loss=tensor(0.5)", "'loss': 0.5", "loss 0.5" and "Epoch [3/10]". */
const LABELLED = new RegExp(
  String.raw`${NAME}(?:['"]?\s{0,3}[:=]\s{0,12}|\s{1,12})(?:tensor\(|[['])?(${NUMBER})`,
  "gi",
);

/** The epoch and the batch with no names: "[1, 2000]", "[1/5][50/1583]" and "Epoch: [1][50/5005]". */
const COUNTERS = /^\s*(?:epoch:? ?)?\[ *(\d+)(?:,|(?:\/\d+)?\] ?\[) *(\d+)(?:\/ *\d+)?\]/i;
const LOSS = /loss|cost|obj|err/i;
const EPOCH = /^epoch$/i;

function labelledNumbers(line: string): Record<string, string> | undefined {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: colours are written with the escape character
  let text = line.includes("\u001b") ? line.replace(/\u001b\[[\d;]*m/g, "") : line;
  if (text.includes("[")) text = text.replace(COUNTERS, "epoch $1 batch $2 ");
  let row: Record<string, string> | undefined;
  for (let match = LABELLED.exec(text); match; match = LABELLED.exec(text)) {
    row ??= {};
    row[match[1]] = match[2];
  }
  return row;
}

/** Whether a program printed this, naming the loss on each line instead of in a header. */
export function isPrinted(head: string): boolean {
  const named = head
    .split("\n", 1000)
    .filter((line) => LOSS.test(line) && LOSS.test(Object.keys(labelledNumbers(line) ?? {}).join()));
  const tabular = head.split("\n", 1000).filter((line) => /^[\s"]*[-+]?\d[^a-df-z]*$/i.test(line));
  return named.length >= 3 && named.length > tabular.length;
}

/** An epoch on a line of its own heads the rows below it, unless losses came before the first such line. */
export async function* printedLines(pieces: AsyncIterable<string>, sink: RowSink, file: string): AsyncGenerator<Row[]> {
  let heading: [name: string, epoch: string] | undefined;
  let headless = false;
  for await (const batch of lines(pieces, file)) {
    const rows: Row[] = [];
    for (const line of batch) {
      const row = labelledNumbers(line);
      if (!row) continue;
      if (!headless && !LOSS.test(line)) heading = Object.entries(row).find(([name]) => EPOCH.test(name)) ?? heading;
      else if (heading) {
        if (!/epoch/i.test(line)) row[heading[0]] = heading[1];
      } else headless = true;
      rows.push(row);
    }
    sink.skip("no value", batch.length - rows.length);
    yield rows;
  }
}
