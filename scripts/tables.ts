// The docs pages that are made from the catalogue. `npm run generate` writes them, and a test keeps them current.

import { RULE_TABLE } from "../src/algorithms/index.js";
import { settingsOf } from "../src/algorithms/shared/definition.js";
import { equationsOf } from "../src/algorithms/shared/reading.js";
import { describeSumClaim } from "../src/checks/sums/statement.js";
import { SUM_THEOREMS, THEOREMS, TRAPS } from "../src/claims/index.js";
import { describeClaim, isPlain, type StatedClaim } from "../src/contract/claim.js";
import { describeHyper } from "../src/contract/hyper.js";
import { shapeOf } from "../src/contract/subject.js";
import { printEquations } from "../src/equations/print.js";
import { namesRead } from "../src/equations/syntax.js";
import { PART_CLASSES } from "../src/problems/parts/classes/index.js";
import { oracleNames } from "../src/problems/parts/oracles.js";
import { check } from "../src/run/check.js";
import { BUILT_IN_NAMES, builtIn } from "../src/subjects/resolve.js";
import { pageWith, table } from "./page.js";
import { SWITCHES } from "./switches.js";

const code = (text: string): string => (text ? `\`${text}\`` : "");

const statementOf = (claim: StatedClaim): string => (isPlain(claim) ? describeClaim(claim) : describeSumClaim(claim));

/** Each rule's equations and defaults under its first convention, and the settings that each other one changes. */
function ruleSections(): string {
  const switches = new Set<string>();
  const sections = RULE_TABLE.map(({ definition }) => {
    const { name, source, year, conventions } = definition;
    const equations = equationsOf(definition);
    const read = namesRead(equations);
    const usual = settingsOf(definition, {});
    const rows = Object.keys(conventions).map((convention, k) => {
      const settings = Object.entries(settingsOf(definition, { convention })).filter(([key, value]) =>
        k === 0 ? read.has(key) : !Object.is(value, usual[key]) && key !== "emaFrom",
      );
      for (const [key, value] of settings) if (typeof value !== "number") switches.add(key);
      const shown = settings.map(([key, value]) => (Number.isNaN(value) ? `no default ${key}` : `${key} = ${value}`));
      return [code(convention), shown.join(", ") || "The same"];
    });
    const listing = `\`\`\`text\n${printEquations(equations).join("\n")}\n\`\`\``;
    return `### ${name}\n\n${source} ${year}.\n\n${listing}\n\n${table(["Convention", "Settings"], rows)}`;
  });
  return [switchTable(switches), ...sections].join("\n\n");
}

function switchTable(keys: ReadonlySet<string>): string {
  const rows = [...keys].sort().map((key) => {
    if (!SWITCHES[key]) throw new Error(`The setting ${key} needs its meaning in scripts/switches.ts.`);
    return [code(key), SWITCHES[key]];
  });
  const opening =
    "Each rule is listed under its first convention, and its table gives the settings that the others change. Some settings are switches:";
  return `${opening}\n\n${table(["Switch", "What it chooses, or what it does when true"], rows)}`;
}

function classTable(): string {
  const rows = [...PART_CLASSES].map(([name, part]) => [
    code(name),
    part.summary,
    part.constants.join(", "),
    oracleNames({ class: part }).join(", "),
    part.inexact ? "Upper bounds" : "Exact",
  ]);
  return table(["Class", "What it is", "Constants", "Oracles", "Worst cases"], rows);
}

function builtInTables(): string {
  const subjects = BUILT_IN_NAMES.map(builtIn).map((subject) => [
    code(subject.name),
    code(shapeOf(subject)),
    subject.description ?? "",
    (subject.supports ?? []).join(", "),
  ]);
  const claims = [...THEOREMS, ...SUM_THEOREMS].map((theorem) => [
    code(theorem.id),
    theorem.subjects.join(", "),
    code(statementOf(theorem)),
    code(describeHyper(theorem.hyper ?? {})),
    theorem.source,
  ]);
  return `${table(["Name", "Shape", "What it is", "Options"], subjects)}\n\n## Classes of parts\n\n${classTable()}\n\n## Equations\n\n${ruleSections()}\n\n## Claims\n\n${table(["Id", "Built-ins", "Claim", "Settings", "Source"], claims)}`;
}

async function trapSections(): Promise<string> {
  const { findings } = await check(undefined, { only: ["trap"], workers: 1 });
  const sections = TRAPS.map((trap) => {
    const finding = findings.find(({ id, subject }) => id === trap.id && subject === trap.subject);
    if (finding?.verdict !== "holds") throw new Error(`The trap ${trap.id} was not refuted.`);
    const counterexample = finding.details.slice(1).join("\n");
    return `### ${trap.id}\n\n${trap.source}, for \`${trap.subject}\`: ${code(statementOf(trap))}.\n${trap.flaw}\n\n\`\`\`text\n${counterexample}\n\`\`\``;
  });
  return sections.join("\n\n");
}

/** Each page's path, and its text with the generated part made afresh. */
export async function generatedPages(): Promise<[URL, string][]> {
  return [pageWith("built-ins.md", builtInTables()), pageWith("traps.md", await trapSections())];
}
