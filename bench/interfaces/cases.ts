/** One piece of work, as each interface asks for it. */
export interface Case {
  name: string;
  /** Arguments of the command. With a `.py` file in place of the `.ts` one, this goes through the pipe protocol. */
  command: string[];
  /** An expression in the library's exports. */
  library: string;
  /** An expression in `expect`, where there is a matcher. */
  matcher?: string;
  /** Commands that make its inputs. */
  before?: string[][];
  /** Its search takes over ten million steps, which is half an hour through a pipe. */
  tooLongForPipe?: true;
}

const BOUND = '{ class: "smooth-convex", bound: "L R^2 / (4 t + 2)" }';
const RATE = '{ class: "smooth-convex", rate: -1 }';
const boundFlags = ["--class", "smooth-convex", "--bound", "L R^2 / (4 t + 2)"];
const flags = (options: Record<string, number>): string[] =>
  Object.entries(options).flatMap(([key, value]) => [`--${key}`, `${value}`]);

function bound(name: string, options: Record<string, number>): Case {
  return {
    name: `one bound${name}`,
    command: ["check", "descent.ts", ...boundFlags, ...flags(options)],
    library: `check("descent.ts", { claim: ${BOUND}, ...${JSON.stringify(options)} })`,
    matcher: `expect("descent.ts").toMeetBound(${BOUND}, ${JSON.stringify(options)})`,
  };
}

function whole(name: string, file: string): Case[] {
  const record = ["gate", file, "--only", "baseline", "--update"];
  return [
    {
      name: `check, ${name}`,
      command: ["check", file],
      library: `check("${file}")`,
      matcher: `expect("${file}").toPassChecks()`,
    },
    {
      name: `gate, ${name}`,
      command: ["gate", file],
      library: `gate("${file}")`,
      matcher: `expect("${file}").toPassGate()`,
      before: [record],
    },
  ];
}

function worst(steps: number): Case[] {
  const options = `{ class: "smooth-convex", steps: ${steps} }`;
  const command = [
    "worst-case",
    "descent.ts",
    "--class",
    "smooth-convex",
    "--steps",
    `${steps}`,
    "--certificate",
    `proof-${steps}.json`,
  ];
  return [
    {
      name: `worst-case, N = ${steps}`,
      command,
      library: `worstCase("descent.ts", ${options})`,
      matcher: `expect("descent.ts").toHaveWorstCaseAtMost(0.1, ${options})`,
    },
    {
      name: `replay its certificate`,
      command: ["replay", `proof-${steps}.json`, "descent.ts"],
      library: `replay("proof-${steps}.json", "descent.ts")`,
    },
  ];
}

function fitting(name: string, file: string): Case {
  return {
    name: `fit, ${name}`,
    command: ["fit", file],
    library: `fitLog("${file}")`,
    matcher: `expect("${file}").toDecayAs({ law: "power" })`,
  };
}

function results(name: string, file: string): Case[] {
  const parts = [1, 2].map((index) => `${file}-${index}.json`);
  const before = parts.map((part, k) => ["check", `${file}.ts`, "--shard", `${k + 1}/2`, "--results", part]);
  return [
    {
      name: `merge, ${name}`,
      command: ["merge", ...parts, "--results", `${file}.json`],
      library: `merge(${JSON.stringify(parts)})`,
      before,
    },
    {
      name: `report, ${name}`,
      command: ["report", `${file}.json`, "--out", `${file}-report`],
      library: `merge(${JSON.stringify(parts)}).then((found) => writeReport(found, "${file}-report"))`,
    },
  ];
}

export const SMALL: Case[] = [
  ...whole("one Adam", "adam.ts"),
  bound("", {}),
  {
    name: "one rate",
    command: ["check", "descent.ts", "--class", "smooth-convex", "--rate", "-1"],
    library: `check("descent.ts", { claim: ${RATE} })`,
    matcher: `expect("descent.ts").toConvergeAtRate(${RATE})`,
  },
  { name: "identify", command: ["identify", "adam.ts"], library: 'identify("adam.ts")' },
  ...worst(10),
  fitting("300 rows", "short.csv"),
  ...results("one subject", "descent"),
  { name: "list", command: ["list"], library: "builtInNames.map(builtIn)" },
];

export const LARGE: Case[] = [
  ...whole("100 Adams", "hundred.ts"),
  bound(", dimension 10,000", { dimension: 10_000, runs: 10, steps: 100 }),
  { ...bound(", a million steps", { dimension: 2, runs: 1, steps: 1e6 }), tooLongForPipe: true },
  ...worst(100),
  fitting("a million rows", "long.csv"),
  ...results("100 subjects", "hundred"),
];
