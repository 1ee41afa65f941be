// What the generated pages have in common.

import { readFileSync } from "node:fs";

export function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

const MARKED = /(?<=<!-- From here on, made by `npm run generate`\. -->\n)[\s\S]*/;

/** A page's path, and its text with the generated part made afresh. */
export function pageWith(name: string, text: string): [URL, string] {
  const page = new URL(`../docs/${name}`, import.meta.url);
  return [page, readFileSync(page, "utf8").replace(MARKED, () => `\n${text}\n`)];
}
