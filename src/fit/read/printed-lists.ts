import { MIN_POINTS } from "../steps.js";
import { type List, recordLists, wholeText } from "./json.js";
import { parseNumber } from "./numbers.js";
import type { Sheet } from "./sheet.js";

/** Lists of numbers as Python prints them, each named by the words before it. A lone line needs no brackets. */
function printedLists(text: string): List[] {
  const bare = text.replace(/(np\.\w+|tensor|array)\(|(grad_fn|dtype|device)=[^,)]+|\)/gi, "");
  const pieces =
    bare.trim().includes("\n") || bare.includes("[")
      ? bare.split(/\[([^[\]]*)(?:\]|$)/)
      : bare.split(/(?<![\w.])([-\d].*)/);
  return pieces.flatMap((piece, i): List[] => {
    const cells = i % 2 ? (piece.match(/[^\s,]+/g) ?? []) : [];
    if (cells.length < MIN_POINTS || cells.slice(0, -1).some((cell) => parseNumber(cell) === undefined)) return [];
    const name = /\p{L}[\p{L}\d_/ ]*(?=[^\p{L}\d]*$)/u.exec(pieces[i - 1].slice(-100))?.[0].trim();
    return [[[name ?? "column 1"], cells]];
  });
}

/** Whether a text's decimals are all in long lists, but for too few to fit. Lists that share a name are rows. */
export function holdsLists(head: string): boolean {
  const lists = printedLists(head);
  if (lists.length === 0 || new Set(lists.map(([path]) => path[0])).size < lists.length) return false;
  const decimals = (text: string): number => text.match(/\d\.\d/g)?.length ?? 0;
  const listed = decimals(lists.map(([, list]) => list).join());
  return listed > 0 && decimals(head) - listed < MIN_POINTS;
}

export async function readLists(pieces: AsyncIterable<string>, sheet: Sheet): Promise<void> {
  recordLists(printedLists(await wholeText(pieces, sheet.file)), sheet);
}
