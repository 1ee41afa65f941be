/** One thing that a reader of a page does. `line` is where the page says so. */
export type Step = { line: number } & ({ file: string; text: string } | { command: string; status: number });

const FENCE = /^( *)(`{3,})(.*)\n([\s\S]*?)^ *\2 *$/gm;
/** Blocks of these kinds show data or output, and are not code. */
const SHOWN = ["text", "json", "math"];

function commandsOf(text: string, firstLine: number): Step[] {
  return [...text.matchAll(/^(?:.*\\\n)*.*\S.*$/gm)].flatMap(({ 0: typed, index }) => {
    const [, command, status = 0] = /^([\s\S]*?)(?:\s+# exits (\d+))?\s*$/.exec(typed);
    const line = firstLine + text.slice(0, index).split("\n").length;
    return command.trim().startsWith("#") ? [] : [{ line, command, status: Number(status) }];
  });
}

const RUNNERS: [file: RegExp, command: string][] = [
  [/\.test\.m?[jt]s$/, "npx vitest run"],
  [/(^|\/)test_[^/]*\.py$/, "pytest"],
  [/\.m?[jt]s$/, "npx jiti"],
  [/\.py$/, "python"],
];

/** A file that none of the page's commands uses is run at the end, so that it too is known to work. */
function unusedFiles(steps: Step[]): Step[] {
  const commands = steps.flatMap((step) => ("command" in step ? step.command.replace(/\s+#.*/, "") : []));
  return steps.flatMap((step) => {
    const runner = "file" in step && RUNNERS.find(([kind]) => kind.test(step.file))?.[1];
    if (!runner || commands.some((command) => command.includes(step.file) || command === runner)) return [];
    return [{ line: step.line, command: `${runner} "${step.file}"`, status: 0 }];
  });
}

/**
 * A block with `title="name"` is a file, and the lines of an `sh` block are commands, which exit 0 unless they end in
 * `# exits 1` or the like. A block marked `skip` is left out. Any other code is refused, since nothing would test it.
 */
export function stepsOf(markdown: string): Step[] {
  const page = markdown.replaceAll("\r\n", "\n");
  const steps = [...page.matchAll(FENCE)].flatMap(({ 1: indent, 3: info, 4: body, index }): Step[] => {
    const line = page.slice(0, index).split("\n").length;
    const text = body.replace(new RegExp(`^${indent}`, "gm"), "");
    const [language, ...marks] = info.trim().split(/\s+/);
    const file = /title="([^"]+)"/.exec(info)?.[1];
    if (marks.includes("skip")) return [];
    if (file) return [{ line, file, text }];
    if (language === "sh") return commandsOf(text, line);
    if (SHOWN.includes(language)) return [];
    throw new Error(`Line ${line}: give the block a title="file name", or fence it as sh or text, or mark it skip.`);
  });
  return [...steps, ...unusedFiles(steps)];
}

export const needsPython = (steps: Step[]): boolean =>
  steps.some((step) => /\.py\b|\b(python3?|pytest|pip)\b/.test("file" in step ? step.file : step.command));
