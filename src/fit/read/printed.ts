import { lines, type Row, type RowSink } from "./table.js";

const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[-+]?(?:nan|inf)\b`;
const NAME = String.raw`(?<![\w/])((?:(?:train|training|val|valid|validation|test|eval) )?[a-z_][\w/]{0,60})`;
/** "loss: 0.5", "loss=tensor(0.5)", "'loss': 0.5", "loss 0.5" and "Epoch [3/10]". */
const LABELLED = new RegExp(
  String.raw`${NAME}(?:['"]?\s{0,3}[:=]\s{0,12}|\s{1,12})(?:tensor\(|[['])?(${NUMBER})`,
  "gi",
);

function labelledNumbers(line: string): [string, string][] {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: colours are written with the escape character
  return [...line.replace(/\u001b\[[\d;]*m/g, "").matchAll(LABELLED)].map(([, name, number]) => [name, number]);
}

/** Whether a program printed this, naming the loss on each line instead of in a header. */
export function isPrinted(head: string): boolean {
  const loss = /loss|cost|obj|err/i;
  const named = head.split("\n", 1000).filter((line) => loss.test(line) && loss.test(labelledNumbers(line).join()));
  const tabular = head.split("\n", 1000).filter((line) => /^[\s"]*[-+]?\d[^a-df-z]*$/i.test(line));
  return named.length >= 3 && named.length > tabular.length;
}

export async function* printedLines(pieces: AsyncIterable<string>, sink: RowSink, file: string): AsyncGenerator<Row[]> {
  for await (const batch of lines(pieces, file)) {
    const rows = batch.map(labelledNumbers).filter((pairs) => pairs.length > 0);
    sink.skip("no value", batch.length - rows.length);
    yield rows.map((pairs) => Object.fromEntries(pairs));
  }
}
