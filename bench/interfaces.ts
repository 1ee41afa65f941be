// Every command and matcher through each interface, at two sizes. The pipe and pytest columns need RATECHECK_PYTHON.
//   npx jiti bench/interfaces.ts [row…] [column…] [small|largest]      as in: … gate proof command pytest
// The command and pipe columns are whole processes. The library, vitest and pytest columns are the call alone.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Case, WORKS } from "./interfaces/cases.js";
import { makeProject } from "./interfaces/fixtures.js";
import { CLI, ROOT, type Timed, timeProcess } from "./timing.js";

const python = process.env.RATECHECK_PYTHON;
const node = (cwd: string, ...args: string[]): Timed => timeProcess([process.execPath, ...args], { cwd, repeats: 1 });

function throughCommand({ command, statuses }: Case, cwd: string): number {
  return timeProcess([process.execPath, CLI, ...command], { cwd, repeats: 1, statuses }).seconds;
}

function throughLibrary({ library }: Case, cwd: string): number | undefined {
  if (!library) return undefined;
  const names = "audit, builtIn, builtInNames, check, fitLog, gate, identify, merge, replay, worstCase, writeReport";
  const source = `import { ${names} } from "ratecheck"; const start = performance.now(); await ${library}; console.log(performance.now() - start);`;
  writeFileSync(join(cwd, "call.js"), source);
  return Number(node(cwd, "call.js").stdout) / 1000;
}

function throughVitest({ matcher }: Case, cwd: string): number | undefined {
  if (!matcher) return undefined;
  writeFileSync(
    join(cwd, "call.test.js"),
    `import "ratecheck/vitest"; import { expect, test } from "vitest"; test("call", () => ${matcher});`,
  );
  const { stdout } = node(cwd, join(ROOT, "node_modules", "vitest", "vitest.mjs"), "run", "--reporter=json");
  return JSON.parse(stdout).testResults[0].assertionResults[0].duration / 1000;
}

/** The twin takes the same steps up to rounding, so the same baseline and certificate serve it. */
function throughPipe(work: Case, cwd: string): number | undefined {
  if (!python || !work.files?.["subjects.py"]) return undefined;
  return throughCommand({ ...work, command: work.command.map((word) => word.replace(/\.ts$/, ".py")) }, cwd);
}

function throughPytest({ pytest, files }: Case, cwd: string): number | undefined {
  if (!python || !pytest) return undefined;
  const source = `import sys, time
sys.path.insert(0, ${JSON.stringify(join(ROOT, "python"))})
import ratecheck
${files?.["subjects.py"] ? "from subjects import subjects" : ""}

def test_call():
    start = time.perf_counter()
    ratecheck.${pytest}
    print("seconds:", time.perf_counter() - start)
`;
  writeFileSync(join(cwd, "test_call.py"), source);
  const { stdout } = timeProcess([python, "-m", "pytest", "-qs", "test_call.py"], { cwd, repeats: 1 });
  return Number(stdout.match(/seconds: (\S+)/)?.[1]);
}

const INTERFACES: Record<string, (work: Case, cwd: string) => number | undefined> = {
  command: throughCommand,
  library: throughLibrary,
  vitest: throughVitest,
  pipe: throughPipe,
  pytest: throughPytest,
};

const words = process.argv.slice(2);
const ROWS = WORKS.map(({ name }) => name);
const choices = [...ROWS, ...Object.keys(INTERFACES), "small", "largest"];
const unknown = words.find((word) => !choices.includes(word));
if (unknown) throw new Error(`"${unknown}" is no row or column. Choose from: ${choices.join(", ")}.`);
const chosen = (names: string[]): string[] =>
  names.some((name) => words.includes(name)) ? names.filter((name) => words.includes(name)) : names;
const columns = chosen(Object.keys(INTERFACES));

/** The seconds in each column. A column that fails has NaN, and the others are still measured. */
function measure(work: Case): (number | undefined)[] {
  if (work.needsPython && !python) return columns.map(() => undefined);
  const cwd = makeProject(work.files);
  for (const command of work.before ?? []) node(cwd, CLI, ...command);
  const seconds = columns.map((column) => {
    try {
      return INTERFACES[column](work, cwd);
    } catch (error) {
      console.error(error);
      process.exitCode = 1;
      return Number.NaN;
    }
  });
  rmSync(cwd, { recursive: true });
  return seconds;
}

console.log("Seconds, and in brackets how many times as long as at a tenth of the size, which should be 12 at most.\n");
console.log(`| Work | Size | ${columns.join(" | ")} |\n|---|---|${"---|".repeat(columns.length)}`);
for (const { name, unit, sizes, largest, at } of WORKS.filter(({ name }) => chosen(ROWS).includes(name))) {
  const measured = new Map<number, (number | undefined)[]>();
  const all = largest && words.includes("largest") ? [...sizes, largest] : sizes;
  for (const size of words.includes("small") ? sizes.slice(0, 1) : all) {
    const seconds = measure(at(size));
    measured.set(size, seconds);
    const cells = seconds.map((time, k) => {
      const before = measured.get(size / 10)?.[k];
      return time === undefined ? "" : `${time.toFixed(2)}${before ? ` (${(time / before).toFixed(1)})` : ""}`;
    });
    console.log(`| ${name} | ${unit ? `${size.toLocaleString("en")} ${unit}` : ""} | ${cells.join(" | ")} |`);
  }
}
