// The docs pages that are made from the catalogue. `npm run generate` writes them, and a test keeps them current.
import { readFileSync } from "node:fs";
import { THEOREMS, TRAPS } from "../src/claims/index.js";
import { describeClaim } from "../src/contract/claim.js";
import { describeHyper } from "../src/contract/hyper.js";
import { shapeOf } from "../src/contract/subject.js";
import { check } from "../src/run/check.js";
import { BUILT_IN_NAMES, builtIn } from "../src/subjects/resolve.js";

const code = (text: string): string => (text ? `\`${text}\`` : "");

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

function builtInTables(): string {
  const subjects = BUILT_IN_NAMES.map(builtIn).map((subject) => [
    code(subject.name),
    code(shapeOf(subject)),
    subject.description ?? "",
    (subject.supports ?? []).join(", "),
  ]);
  const claims = THEOREMS.map((theorem) => [
    code(theorem.id),
    theorem.subjects.join(", "),
    code(describeClaim(theorem)),
    code(describeHyper(theorem.hyper ?? {})),
    theorem.source,
  ]);
  return `${table(["Name", "Shape", "What it is", "Options"], subjects)}\n\n## Claims\n\n${table(["Id", "Built-ins", "Claim", "Settings", "Source"], claims)}`;
}

async function trapSections(): Promise<string> {
  const { findings } = await check(undefined, { only: ["trap"] });
  const sections = TRAPS.map((trap) => {
    const finding = findings.find(({ id, subject }) => id === trap.id && subject === trap.subject);
    if (finding?.verdict !== "holds") throw new Error(`The trap ${trap.id} was not refuted.`);
    const counterexample = finding.details.slice(1).join("\n");
    return `### ${trap.id}\n\n${trap.source}, for \`${trap.subject}\`: ${code(describeClaim(trap))}.\n${trap.flaw}\n\n\`\`\`text\n${counterexample}\n\`\`\``;
  });
  return sections.join("\n\n");
}

const MARKED = /(?<=<!-- From here on, made by `npm run generate`\. -->\n)[\s\S]*/;

/** Each page's path, and its text with the generated part made afresh. */
export async function generatedPages(): Promise<[URL, string][]> {
  return Object.entries({ "built-ins.md": builtInTables(), "traps.md": await trapSections() }).map(([name, text]) => {
    const page = new URL(`../docs/${name}`, import.meta.url);
    return [page, readFileSync(page, "utf8").replace(MARKED, () => `\n${text}\n`)];
  });
}
