// Update rules are equations, so their mutants are edits of those, and not of source code.
import type { Subject } from "ratecheck";
import { RULE_TABLE } from "../../src/algorithms/index.js";
import { equationsOf, knowledgeOf } from "../../src/algorithms/shared/reading.js";
import { codeOf, type Rule } from "../../src/algorithms/shared/rule.js";
import { editsOf } from "../../src/equations/edits.js";
import { printEquations } from "../../src/equations/print.js";
import type { Block } from "../../src/equations/syntax.js";
import { underConventions } from "./library.js";

/** A rule has hundreds of edits. This many keep the rules to about a third of all mutations. */
const EDITS_PER_RULE = 25;

export interface Mutation {
  description: string;
  subjects(): Subject[];
}

function subjectsOf({ subject, definition }: Rule, edited?: Block): Subject[] {
  return underConventions({ ...subject, create: codeOf(definition, edited) }, definition);
}

export const ORIGINAL_RULES = RULE_TABLE.flatMap((rule) => subjectsOf(rule));

/** An edit whose shapes do not fit would not compile, so it is no mutant. */
function compiles({ definition }: Rule, edited: Block): boolean {
  try {
    return Boolean(codeOf(definition, edited)({} as never, [15, 7], [[5, 3], [7]]));
  } catch {
    return false;
  }
}

export function ruleMutations(uniform: () => number): Mutation[] {
  return RULE_TABLE.flatMap((rule) => {
    const known = knowledgeOf(rule.definition, {}, [5, 3]);
    const edits = editsOf(rule.definition.statements(), known).map((edit) => ({ edit, order: uniform() }));
    const before = printEquations(equationsOf(rule.definition, known));
    return edits
      .sort((a, b) => a.order - b.order)
      .slice(0, EDITS_PER_RULE)
      .flatMap(({ edit }) => {
        const edited = edit.statements();
        const lines = printEquations(equationsOf(rule.definition, known, edited)).filter(
          (line) => !before.includes(line),
        );
        const description = `${rule.subject.name}: ${edit.note}  →  ${lines.join("; ")}`;
        return compiles(rule, edited) ? { description, subjects: () => subjectsOf(rule, edited) } : [];
      });
  });
}
