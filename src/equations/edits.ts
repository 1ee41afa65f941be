import { constantOf, type Knowledge, simplifyExpression } from "./constant.js";
import { SHAPE_NAMES } from "./operations.js";
import { printExpression } from "./print.js";
import { type Rewrite, rewritesOf } from "./rewrites.js";
import {
  type Assignment,
  type Block,
  call,
  type Expression,
  isCall,
  isName,
  mapExpressions,
  mapStatements,
  type Name,
  named,
  number,
  type Statement,
} from "./syntax.js";

/** Equations with one small mistake made in them. */
export interface Edit {
  /** The mistake in words, such as "a factor is dropped". */
  note: string;
  /** Most edits are never looked at closely, so each is built only when it is tried. */
  statements(): Block;
}

/** This prefix names a variable's old value. No name that can be parsed has a space in it. */
export const OLD = "old ";

/** A part of a statement that runs under the settings. */
interface Site {
  statement: Statement;
  part: Expression;
}

function liveParts(expression: Expression, known: Knowledge): Expression[] {
  if (expression.kind !== "call") return [expression];
  const choice = isCall(expression, "select") ? constantOf(expression.operands[0], known) : undefined;
  if (choice !== undefined) return liveParts(expression.operands[choice !== 0 ? 1 : 2], known);
  return [expression, ...expression.operands.flatMap((operand) => liveParts(operand, known))];
}

/** The statements of a block that run, with those of the branches that the settings choose in their places. */
function liveStatements(block: Block, known: Knowledge): Statement[] {
  return block.flatMap((statement) => {
    const holds = statement.kind === "if" ? constantOf(statement.value, known) : undefined;
    if (statement.kind !== "if" || holds === undefined) return statement;
    return liveStatements(holds !== 0 ? statement.body : statement.otherwise, known);
  });
}

/** Each run of statements that follow one another. */
function sequencesOf(block: Block, known: Knowledge): Statement[][] {
  const sequence = liveStatements(block, known);
  const inner = sequence.flatMap((one) =>
    one.kind === "assign" ? [] : one.kind === "if" ? [one.body, one.otherwise] : [one.body],
  );
  return [sequence, ...inner.flatMap((body) => sequencesOf(body, known))];
}

function replacing(block: Block, changes: Iterable<readonly [Expression, Expression]>): Block {
  const map = new Map(changes);
  return mapExpressions(block, (part, original) => map.get(original) ?? part);
}

/**
 * Edits of one part, and of all parts of the same form. A mistake is often repeated in such parts, as in both of Adam's
 * bias corrections.
 */
function rewriteEdits(block: Block, sites: Site[], known: Knowledge): Edit[] {
  const all: (Rewrite & { part: Expression; form: string })[] = sites.flatMap(({ part }) => {
    const plain = simplifyExpression(part, known);
    const form = printExpression(plain).replace(/[A-Za-z_]\w*(?![\w(])/g, "_");
    return rewritesOf(part, plain).map((rewrite, k) => ({ ...rewrite, part, form: `${form} ${k}` }));
  });
  const editOf = (rewrites: typeof all, note: string): Edit => ({
    note,
    statements: () =>
      replacing(
        block,
        rewrites.map(({ part, result }) => [part, result]),
      ),
  });
  const alike = [...new Set(all.map(({ form }) => form))]
    .map((form) => all.filter((rewrite) => rewrite.form === form && rewrite.part.kind === "call"))
    .filter((rewrites) => rewrites.length > 1);
  return [
    ...all.map((rewrite) => editOf([rewrite], rewrite.note)),
    ...alike.map((rewrites) => editOf(rewrites, `${rewrites[0].note}, in ${rewrites.length} places`)),
  ];
}

/** Edits of one name: everywhere, throughout one line, and at each place. */
function renamings(
  block: Block,
  sites: Site[],
  note: string | ((changed: string[]) => string),
  change: (name: Name) => Expression | undefined,
): Edit[] {
  const changes = sites.flatMap((site) => {
    const result = site.part.kind === "name" && change(site.part);
    return result ? { ...site, result } : [];
  });
  const lines = [...new Set(changes.map(({ statement }) => statement))].map((statement) =>
    changes.filter((one) => one.statement === statement),
  );
  const scopes = [
    ...(lines.length > 1 ? [changes] : []),
    ...lines,
    ...lines
      .filter(({ length }) => length > 1)
      .flat()
      .map((one) => [one]),
  ];
  return scopes.map((scope) => ({
    note: typeof note === "string" ? note : note([...new Set(scope.map(({ part }) => (part as Name).name))]),
    statements: () =>
      replacing(
        block,
        scope.map(({ part, result }) => [part, result]),
      ),
  }));
}

function nameEdits(block: Block, sites: Site[], assignments: Assignment[], known: Knowledge): Edit[] {
  const read = [...new Set(sites.flatMap(({ part }) => (part.kind === "name" && !part.index ? part.name : [])))];
  const settings = read.filter((name) => typeof known.name(name) === "number" && !SHAPE_NAMES.includes(name));
  const variables = read.filter((name) => name === "g" || assignments.some(({ target }) => target.name === name));
  const to = (from: string, result: Expression) => (name: Name) => (name.name === from ? result : undefined);
  const t = named("t");
  const pairs = (names: string[]) => names.flatMap((a) => names.filter((b) => b !== a).map((b) => [a, b]));
  const exchanges = [...pairs(settings).filter(([a, b]) => a < b), ["rows", "columns"]];
  return [
    ...renamings(block, sites, "the count is one too low", to("t", call("subtract", t, number(1)))),
    ...renamings(block, sites, "the count is one too high", to("t", call("add", t, number(1)))),
    ...renamings(block, sites, "the count stays at 1", to("t", number(1))),
    ...exchanges.flatMap(([a, b]) =>
      renamings(
        block,
        sites,
        ([one, other]) => (other ? `${a} and ${b} are exchanged` : `${one === a ? b : a} stands for ${one}`),
        (name) => to(a, named(b))(name) ?? to(b, named(a))(name),
      ),
    ),
    ...settings.flatMap((name) =>
      renamings(block, sites, `1 − ${name} stands for ${name}`, to(name, call("subtract", number(1), named(name)))),
    ),
    ...[...pairs(settings), ...pairs(variables)].flatMap(([a, b]) =>
      renamings(block, sites, `${b} stands for ${a}`, to(a, named(b))),
    ),
  ];
}

/** Edits in which a product gains one more factor, which is a name from the same line. */
function extraFactors(block: Block, sites: Site[]): Edit[] {
  return sites.flatMap(({ statement, part }) => {
    if (!isCall(part, "multiply")) return [];
    const names = sites.flatMap((site) => (site.statement === statement && site.part.kind === "name" ? site.part : []));
    return [...new Map(names.map((name) => [name.name, name])).values()].map((name) => ({
      note: `a factor ${name.name} is added`,
      statements: () => replacing(block, [[part, call("multiply", part, name)]]),
    }));
  });
}

/** Edits in which a line reads what a variable held before an earlier line assigned it. */
function oldValueEdits(block: Block, sites: Site[], assignments: Assignment[], order: Statement[]): Edit[] {
  return assignments.flatMap((assignment) => {
    const { target, start, line } = assignment;
    const old: Name = { ...target, name: OLD + target.name };
    const later = sites.filter(
      ({ statement, part }) =>
        !start && isName(part, target.name) && order.indexOf(statement) > order.indexOf(assignment),
    );
    return later.map(({ part }) => ({
      note: `the old value of ${target.name} stands for the new`,
      statements() {
        const keeping: Statement = { kind: "assign", line, target: old, value: target };
        const kept = mapStatements(block, (one, original) => (original === assignment ? [keeping, one] : one));
        return replacing(kept, [[part, old]]);
      },
    }));
  });
}

function lineEdit(block: Block, note: string, ...changes: [Statement, Statement | Block][]): Edit {
  const map = new Map(changes);
  return { note, statements: () => mapStatements(block, (one, original) => map.get(original) ?? one) };
}

/** The small mistakes that can be made in the lines that run under some settings, the likelier kinds first. */
export function editsOf(block: Block, known: Knowledge): Edit[] {
  const sequences = sequencesOf(block, known);
  const order = sequences.flat().sort((a, b) => a.line.number - b.line.number);
  // Edits of two lines may act alike. The later line is tried first, since it is nearer to the step that was seen.
  const sites = order
    .toReversed()
    .flatMap((statement) =>
      statement.kind === "axes" ? [] : liveParts(statement.value, known).map((part) => ({ statement, part })),
    );
  const assignments = order.filter((statement) => statement.kind === "assign");
  return [
    ...sequences.flatMap((lines) =>
      lines.slice(1).map((next, k) => lineEdit(block, "two lines are exchanged", [lines[k], next], [next, lines[k]])),
    ),
    ...rewriteEdits(block, sites, known),
    ...nameEdits(block, sites, assignments, known),
    ...oldValueEdits(block, sites, assignments, order),
    ...extraFactors(block, sites),
    ...order.map((statement) => lineEdit(block, "a line is dropped", [statement, []])),
    ...order.flatMap((one) => (one.kind === "if" ? lineEdit(block, "a condition is dropped", [one, one.body]) : [])),
  ];
}

/**
 * For equations in which a quotient with a divisor of 0 is 0, this gives an edit for each division that makes such a
 * quotient NaN.
 */
export function unguardedDivisions(block: Block, known: Knowledge): (Edit & { division: Expression })[] {
  const parts = sequencesOf(block, known)
    .flat()
    .flatMap((one) => (one.kind === "axes" ? [] : liveParts(one.value, known)));
  return parts.flatMap((part) => {
    if (!isCall(part, "divide")) return [];
    const result = call("select", call("equal", part.operands[1], number(0)), number(Number.NaN), part);
    const division = simplifyExpression(part, known);
    return { note: "it divides by 0", division, statements: () => replacing(block, [[part, result]]) };
  });
}
