import type { Finding } from "../contract/finding.js";
import type { Results } from "../contract/results.js";
import { isFailure } from "../run/conclude.js";
import { formatFinding, plainText } from "./terminal.js";
import { withoutMarkup } from "./wording.js";

/** XML has no way to write a lone surrogate, U+FFFE or U+FFFF. */
const xml = (text: string): string => withoutMarkup(plainText(text).replace(/[\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD"));

/** A fault that an audit's baseline knows of neither passes nor fails. */
function isSkipped({ verdict, known }: Finding): boolean {
  return verdict === "skipped" || (known === true && verdict !== "holds");
}

function testCase(finding: Finding, target?: string): string {
  const { subject, check, id, verdict, details, error } = finding;
  const open = `    <testcase classname="${xml(subject)}" name="${xml(check === id ? check : `${check}: ${id}`)}"`;
  const tag = error ? "error" : isFailure(finding) ? "failure" : isSkipped(finding) ? "skipped" : undefined;
  if (!tag && finding.proved)
    return `${open}>\n      <system-out>${xml(formatFinding(finding))}</system-out>\n    </testcase>`;
  if (!tag) return `${open}/>`;
  // CI keeps this file, and not the one that the script was saved to.
  const text = [formatFinding(finding, { target }), finding.script].filter(Boolean).join("\n\n");
  return `${open}>\n      <${tag} message="${xml(details[0] ?? verdict)}">${xml(text)}</${tag}>\n    </testcase>`;
}

export function toJUnit({ findings, partial }: Results, target?: string): string {
  const interrupted: Finding = {
    subject: "ratecheck",
    check: "run",
    id: "run",
    verdict: "inconclusive",
    statement: "finishes",
    details: ["The run was interrupted."],
    error: true,
  };
  const all = partial ? [...findings, interrupted] : findings;
  const count = (test: (finding: Finding) => unknown): number => all.filter(test).length;
  const totals =
    `tests="${all.length}" failures="${count((f) => isFailure(f) && !f.error)}" ` +
    `errors="${count((f) => f.error)}" skipped="${count(isSkipped)}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite name="ratecheck" ${totals}>`,
    ...all.map((finding) => testCase(finding, target)),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}
