import type { Finding } from "../../contract/finding.js";
import { parseEquations } from "../../equations/parse.js";
import { groupBy } from "../../math/group-by.js";
import { InputError } from "../../math/input-error.js";
import { type Block, columns, heading, text } from "../document.js";
import { equationsTex } from "../tex/equations.js";
import { listOf } from "../wording.js";

const NOTATION =
  "The lines run in order on each tensor x, with gradient g, at step t = 1, 2, … State starts at 0. η is the learning " +
  "rate, β the momentum and λ the weight decay. Products are entry by entry, and × is the matrix product.";

function displaysOf(lines: readonly string[]): Block[] {
  try {
    const formulas = equationsTex(parseEquations(lines.join("\n")));
    return formulas.map((tex, k) => ({ kind: "formula", tex, text: lines[k], isLine: true }));
  } catch (error) {
    if (error instanceof InputError) return [text(lines.join("; "), "code")];
    throw error;
  }
}

/** The equations that the subjects are given by, or are compared with. Subjects with the same ones share them. */
export function equationSections(findings: readonly Finding[]): Block[] {
  const stated = findings.flatMap(({ subject, equations }) => (equations ? { subject, ...equations } : []));
  const entries = groupBy(stated, ({ lines }) => lines.join()).map((same): Block[] => {
    const names = listOf(same.map(({ of }) => of));
    const followers = same.filter(({ subject, of }) => subject !== of).map(({ subject }) => subject);
    const note = followers.length > 0 ? [text(`The reference for ${listOf(followers)}.`, "note")] : [];
    return [heading(2, names), ...displaysOf(same[0].lines), ...note];
  });
  return entries.length > 0 ? [text(NOTATION), ...columns(entries)] : [];
}
