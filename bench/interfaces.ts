// Every command and matcher through each interface:  npx jiti bench/interfaces.ts [small|large] [--no-pipe]
// The command and pipe columns are whole processes. The library and vitest columns are the call alone.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Case, LARGE, SMALL } from "./interfaces/cases.js";
import { makeProject } from "./interfaces/fixtures.js";
import { CLI, ROOT, timeProcess } from "./timing.js";

const words = process.argv.slice(2);
const cases = [...(words.includes("large") ? [] : SMALL), ...(words.includes("small") ? [] : LARGE)];
const piped = process.env.RATECHECK_PYTHON && !words.includes("--no-pipe");
const cwd = makeProject();
const node = (...args: string[]): ReturnType<typeof timeProcess> =>
  timeProcess([process.execPath, ...args], { cwd, repeats: 1 });

function throughLibrary({ library }: Case): number {
  const names = "builtIn, builtInNames, check, fitLog, gate, identify, merge, replay, worstCase, writeReport";
  const source = `import { ${names} } from "ratecheck"; const start = performance.now(); await ${library}; console.log(performance.now() - start);`;
  writeFileSync(join(cwd, "call.js"), source);
  return Number(node("call.js").stdout) / 1000;
}

function throughVitest({ matcher }: Case): number | undefined {
  if (!matcher) return undefined;
  writeFileSync(
    join(cwd, "call.test.js"),
    `import "ratecheck/vitest"; import { expect, test } from "vitest"; test("call", () => ${matcher});`,
  );
  const { stdout } = node(join(ROOT, "node_modules", "vitest", "vitest.mjs"), "run", "--reporter=json");
  return JSON.parse(stdout).testResults[0].assertionResults[0].duration / 1000;
}

function throughPipe({ command, before = [], tooLongForPipe }: Case): number | undefined {
  if (!piped || tooLongForPipe || !command.some((word) => word.endsWith(".ts"))) return undefined;
  // Each language has a baseline of its own.
  const inPython = (words: string[]): string[] => [
    ...words.map((word) => word.replace(/\.ts$/, ".py")),
    ...(words[0] === "gate" ? ["--baseline", `${words[1]}.python.json`] : []),
  ];
  for (const words of before) node(CLI, ...inPython(words));
  return node(CLI, ...inPython(command)).seconds;
}

console.log("| Work | Command | Library | vitest | Pipe (NumPy) |\n|---|---|---|---|---|");
for (const work of cases) {
  for (const command of work.before ?? []) node(CLI, ...command);
  const seconds = [node(CLI, ...work.command).seconds, throughLibrary(work), throughVitest(work), throughPipe(work)];
  console.log(`| ${work.name} | ${seconds.map((time) => time?.toFixed(2) ?? "").join(" | ")} |`);
}
rmSync(cwd, { recursive: true });
