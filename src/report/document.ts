import type { Plot } from "../contract/plot.js";

/** What a report says, in reading order. The PDF and the HTML page are two settings of the same blocks. */
export type Block = Heading | Text | Formula | Table | Figure | Columns | Contents;

/** Blocks that quote the numbers of sections, and so are made once those numbers are given. */
export type Deferred = () => Block[];

export interface Heading {
  kind: "heading";
  level: 1 | 2;
  text: string;
  /** The section's number, such as "3.12", to which rows of tables link. */
  number: string;
}

export interface Text {
  kind: "text";
  style?: "title" | "answer" | "note" | "code";
  /** The lead is set in bold before the text. */
  lead?: string;
  alarm?: boolean;
  text: string;
}

export interface Formula {
  kind: "formula";
  tex: string;
  /** The formula in plain text. */
  text: string;
  /** The formula is one line of a listing, and so is set at the left and close to the next. */
  isLine?: boolean;
}

export interface Table {
  kind: "table";
  caption: string;
  /** Widths are shares of the page's. A column is widened if a word would not fit in it. */
  columns: { title: string; width: number; right?: true }[];
  rows: { cells: string[]; alarm?: boolean; link?: Heading }[];
}

export interface Figure {
  kind: "figure";
  /** The name of the figure's PNG file. */
  name: string;
  /** The lead is set in bold before the caption. */
  lead?: string;
  caption: string;
  plots: Plot[];
}

/** Entries that are set in two columns. Each figure among them has one plot. */
export interface Columns {
  kind: "columns";
  entries: Block[][];
}

export interface Contents {
  kind: "contents";
  headings: Heading[];
}

export function heading(level: Heading["level"], text: string): Heading {
  return { kind: "heading", level, text, number: "" };
}

export function text(content: string, style?: Text["style"]): Text {
  return { kind: "text", text: content, style };
}

/** Whether a cell is set in the colour of alarm: in a row that failed, the verdict and each cross are. */
export function isAlarming({ columns }: Table, { cells, alarm }: Table["rows"][number], column: number): boolean {
  return alarm === true && (columns[column].title === "Verdict" || cells[column].startsWith("✗"));
}

export const section = (title: string, blocks: Block[]): Block[] =>
  blocks.length > 0 ? [heading(1, title), ...blocks] : [];

export function columns(entries: Block[][]): Columns[] {
  return entries.length > 0 ? [{ kind: "columns", entries }] : [];
}

/** The blocks in reading order, with those that are inside columns. */
export function flatten(blocks: readonly Block[]): Block[] {
  return blocks.flatMap((block) => (block.kind === "columns" ? block.entries.flat() : block));
}

export function figuresOf(blocks: readonly Block[]): Figure[] {
  return flatten(blocks).filter((block) => block.kind === "figure");
}

export function numberHeadings(blocks: readonly Block[]): void {
  let [section, subsection] = [0, 0];
  for (const block of flatten(blocks)) {
    if (block.kind !== "heading") continue;
    [section, subsection] = block.level === 1 ? [section + 1, 0] : [section, subsection + 1];
    block.number = block.level === 1 ? `${section}` : `${section}.${subsection}`;
  }
}

/** Numbers the tables and figures, and gives each figure a name of its own that is safe in any folder. */
export function numberFloats(blocks: readonly Block[]): void {
  for (const [i, table] of blocks.filter((block) => block.kind === "table").entries()) {
    table.caption = `Table ${i + 1}. ${table.caption}`;
  }
  const taken = new Set<string>();
  for (const [i, figure] of figuresOf(blocks).entries()) {
    figure.lead = `Figure ${i + 1}. ${figure.lead ?? ""}`.trim();
    // Every name has two words, so none is one that Windows reserves, such as "con".
    const words = figure.name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
    const stem = (words.length < 2 ? ["figure", ...words] : words).join("-").slice(0, 80);
    figure.name = stem;
    for (let copy = 2; taken.has(figure.name); copy++) figure.name = `${stem}-${copy}`;
    taken.add(figure.name);
  }
}
