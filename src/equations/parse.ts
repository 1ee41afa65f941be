import { InputError, messageOf } from "../math/input-error.js";
import { parseExpression, plainSpelling } from "./parse-expression.js";
import { type Assignment, type Block, call, type Expression, errorAt, type Line, type Statement } from "./syntax.js";

// The limit on characters is ten times the longest built-in. The limit on a line also bounds the depth of an
// expression.
const MAX_CHARACTERS = 20_000;
const MAX_LINE_CHARACTERS = 1000;
const MAX_DEPTH = 12;

const COMPOUND: Record<string, string> = { "+": "add", "-": "subtract", "*": "multiply", "/": "divide" };

/** Papers mark a comment with a triangle. In Python `//` divides, so it is a comment only where it begins a line. */
const COMMENT = /(^\s*\/\/|[#▷▹⊳►▶]).*/;

function isUnfinished(text: string): boolean {
  return text.split("(").length > text.split(")").length || /[-+*/@?,=]$/.test(plainSpelling(text));
}

/**
 * Splits text into one line for each statement. A statement goes on past an open bracket or an operator, and line 1 is
 * the first with text.
 */
function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  for (const [index, written] of text
    .trimStart()
    .split(/\r\n?|\n/)
    .entries()) {
    const code = written.replace(COMMENT, "");
    if (code.includes("//")) {
      const advice = 'Start a comment with "#", and write floor division as floor(a / b).';
      throw errorAt({ number: index + 1, text: code.trim() }, `"//" could be a comment or a division. ${advice}`);
    }
    for (const piece of code.split(";")) {
      const last = lines.at(-1);
      if (piece.trim() === "") continue;
      if (last && isUnfinished(last.text) && !ASSIGNMENT.test(piece.trim())) last.text += ` ${piece.trim()}`;
      else lines.push({ number: index + 1, text: piece.trim() });
    }
  }
  return lines;
}

function expressionAt(line: Line, text: string): Expression {
  try {
    return parseExpression(text);
  } catch (error) {
    // mathjs counts characters in the text as we rewrote it.
    throw errorAt(line, `${messageOf(error).replace(/ \(char \d+\)|\.$/, "")}.`);
  }
}

const ASSIGNMENT = /^(start\s+)?([A-Za-z_]\w*)(?:\[\s*(\w+)\s*\])?\s*([-+*/]?)=(?!=)(.*)$/s;

function assignmentAt(line: Line, text: string): Assignment {
  if (/\w_[{(]\s*[tk]\b|[ₜₖ]/.test(text)) {
    throw errorAt(line, "leave out the step's subscript. A name means its old value until a line assigns it.");
  }
  const [, start, name, index, operator, right] = ASSIGNMENT.exec(text) ?? [];
  if (name === undefined) {
    throw errorAt(line, 'expected "name = …", or a line that begins with start, if, else, repeat, for or end.');
  }
  const target = { kind: "name", name, ...(index && { index }) } as const;
  const value = expressionAt(line, right);
  return {
    kind: "assign",
    line,
    target,
    value: operator ? call(COMPOUND[operator], target, value) : value,
    ...(start && { start: true }),
  };
}

/** Reads equations into statements. It knows nothing of what the names mean. */
export function parseEquations(source: string): Block {
  if (source.length > MAX_CHARACTERS) throw new InputError(`equations may have at most ${MAX_CHARACTERS} characters.`);
  const lines = linesOf(source);
  const texts = lines.map((line) => {
    if (line.text.length > MAX_LINE_CHARACTERS) {
      throw errorAt(line, `a line may have at most ${MAX_LINE_CHARACTERS} characters.`);
    }
    return plainSpelling(line.text)
      .trim()
      .replace(/^((?:if|el|for|repeat).*?)(\s*:|\sthen|\sdo)$/, "$1")
      .replace(/^elif\b/, "else if");
  });
  const END = /^end\s*(if|for|repeat)?$/;
  const ELSE = /^else\b(?!\s*=)/;
  let next = 0;

  const end = (opening: Line): void => {
    if (next === lines.length) throw errorAt(opening, 'this block has no "end".');
    if (!END.test(texts[next])) throw errorAt(lines[next], 'this "else" has no "if".');
    next++;
  };
  const conditional = (line: Line, condition: string, depth: number): Statement => {
    const value = expressionAt(line, condition);
    const body = block(depth + 1);
    const chained = /^else\s+if\b(.*)$/.exec(texts[next] ?? "");
    if (chained)
      return { kind: "if", line, value, body, otherwise: [conditional(lines[next++], chained[1], depth + 1)] };
    const hasElse = texts[next] === "else";
    if (hasElse) next++;
    const otherwise = hasElse ? block(depth + 1) : [];
    end(line);
    return { kind: "if", line, value, body, otherwise };
  };
  const statement = (line: Line, text: string, depth: number): Statement => {
    const [, keyword, rest] = /^(if|repeat|for)\b(?!\s*=)(.*)$/.exec(text) ?? [];
    if (keyword === undefined) return assignmentAt(line, text);
    if (keyword === "if") return conditional(line, rest, depth);
    const index = /^\s+(\w+)\s+in\s+axes$/.exec(rest)?.[1];
    if (keyword === "for" && !index) throw errorAt(line, 'expected "for k in axes". To count, write "repeat 5".');
    const head = index
      ? ({ kind: "axes", index } as const)
      : ({ kind: "repeat", value: expressionAt(line, rest) } as const);
    const body = block(depth + 1);
    end(line);
    return { ...head, line, body };
  };
  const block = (depth: number): Statement[] => {
    if (depth > MAX_DEPTH) throw errorAt(lines[next - 1], `blocks may be nested at most ${MAX_DEPTH} deep.`);
    const statements: Statement[] = [];
    while (next < lines.length && !END.test(texts[next]) && !ELSE.test(texts[next])) {
      statements.push(statement(lines[next], texts[next++], depth));
    }
    return statements;
  };

  const statements = block(0);
  if (next < lines.length) throw errorAt(lines[next], "no block is open here.");
  return statements;
}
