import type { Finding } from "../../contract/finding.js";
import { InputError } from "../../math/input-error.js";
import { isFailure } from "../../run/conclude.js";
import { type Block, type Text, text } from "../document.js";
import { typesetText } from "../notation.js";
import { claimTex } from "../tex/claim.js";
import { potentialTex } from "../tex/potential.js";
import { verdictOf } from "../wording.js";
import { statementOf } from "./entries.js";

/** A claim as a displayed formula, if it has one. */
export function inequality(finding: Finding): Block[] {
  try {
    const lines = finding.claim ? claimTex(finding.claim) : [];
    return lines.map((tex, i) => ({ kind: "formula", tex, text: i === 0 ? statementOf(finding) : "" }));
  } catch (error) {
    // The claim's own finding says why its formula cannot be read.
    if (error instanceof InputError) return [];
    throw error;
  }
}

export function sourceOf(source: string | undefined): string {
  return source ? ` Source: ${source.replace(/\.$/, "").replace(/ (?=\d)/g, "\u00a0")}.` : "";
}

/** A line that lists the first coordinates of a long vector. Only a failure needs so much of its problem. */
export const listsCoordinates = (line: string): boolean => line.includes(", …)");

/** These lines quote equations that are to be compared letter by letter. */
const QUOTED_CODE = /^(The reference|This code):/;

/** A finding's details as paragraphs, with its potential and any quoted equations displayed between them. */
function tell(finding: Finding, details: readonly string[]): Block[] {
  const opening: Text = { ...text(""), lead: `${finding.check}: ${verdictOf(finding)}.`, alarm: isFailure(finding) };
  const blocks: Block[] = [opening];
  const say = (sentence: string): void => {
    const last = blocks[blocks.length - 1];
    if (last.kind === "text" && !last.style) last.text = `${last.text} ${typesetText(sentence)}`.trim();
    else blocks.push(text(typesetText(sentence)));
  };
  for (const line of details) {
    const potential = potentialTex(line);
    if (potential) {
      blocks.push({ kind: "formula", tex: potential.tex, text: potential.text, isLine: true });
      if (potential.legend) say(potential.legend);
    } else if (QUOTED_CODE.test(line)) {
      const aligned = line.replace(/ {2,}/, (gap) => "\u00a0".repeat(gap.length));
      blocks.push(text(aligned, "code"));
    } else if (line.startsWith(" ")) blocks.push(text(typesetText(line), "note"));
    else {
      // The further lines of a detail are a program's own output, such as a traceback.
      const [sentence, ...output] = line.split("\n");
      say(sentence);
      if (output.length > 0) blocks.push(text(output.join("\n"), "code"));
    }
  }
  return blocks;
}

/** Tells each finding of one claim, without the sentences that an earlier one has said, such as the settings. */
export function account(findings: readonly Finding[], isWanted: (line: string) => boolean = () => true): Block[] {
  const said = new Set<string>();
  const isNew = (line: string): boolean => said.size < said.add(line).size;
  return findings.flatMap((finding) =>
    tell(
      finding,
      finding.details.filter((line, i) => (isNew(line) && isWanted(line)) || i === 0),
    ),
  );
}
