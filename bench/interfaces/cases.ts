import { auditedClasses, eventLog, lossLog, subjectFiles } from "./fixtures.js";
import { adam, averages, descent, douglasRachford, halpern, nesterov } from "./subjects.js";

/** One piece of work, as each interface asks for it. */
export interface Case {
  /** The files that it reads. With a `.py` twin of its `.ts` file, it also goes through the pipe and pytest. */
  files?: Record<string, string | Uint8Array>;
  /** Commands that make its other inputs. */
  before?: string[][];
  /** Arguments of the command. */
  command: string[];
  /** An expression in the library's exports. */
  library?: string;
  /** An expression in `expect`, where there is a matcher. */
  matcher?: string;
  /** An expression in Python's `ratecheck`, where `subjects` are those of the twin. */
  pytest?: string;
  /** The command itself runs Python. */
  needsPython?: true;
  /** The exit statuses that are no failure, if not only 0. */
  statuses?: number[];
}

export interface Work {
  name: string;
  /** What the size counts. */
  unit?: string;
  sizes: number[];
  /** A further size, which is run only on request. */
  largest?: number;
  at(size: number): Case;
}

type Options = Record<string, string | number>;

const json = JSON.stringify;
const flags = (options: Options): string[] =>
  Object.entries(options).flatMap(([key, value]) => [`--${key}`, `${value}`]);

/** `check` on a file, and on one claim if that is given. */
function checking(files: Case["files"], claim?: Options, options: Options = {}): Case {
  const matcher = !claim ? "toPassChecks(" : `${claim.bound ? "toMeetBound" : "toConvergeAtRate"}(${json(claim)}, `;
  return {
    files,
    command: ["check", "subjects.ts", ...flags({ ...claim, ...options })],
    library: `check("subjects.ts", ${json({ claim, ...options })})`,
    matcher: `expect("subjects.ts").${matcher}${json(options)})`,
    pytest: `check(subjects, **${json({ ...claim, ...options })})`,
  };
}

/** `limit` is a true bound on the worst case, for the matcher. */
function worst(files: Case["files"], options: Options, limit?: number): Case {
  return {
    files,
    command: ["worst-case", "subjects.ts", ...flags(options)],
    library: `worstCase("subjects.ts", ${json(options)})`,
    matcher:
      limit === undefined ? undefined : `expect("subjects.ts").toHaveWorstCaseAtMost(${limit}, ${json(options)})`,
    pytest: `worst_case(subjects, **${json(options)})`,
  };
}

function fitting(file: string, contents: string | Uint8Array): Case {
  return {
    files: { [file]: contents },
    command: ["fit", file],
    library: `fitLog("${file}")`,
    matcher: `expect("${file}").toDecayAs({ law: "power" })`,
  };
}

const PARTS = ["part-1.json", "part-2.json"];
const sharded = (count: number): Pick<Case, "files" | "before"> => ({
  files: { "subjects.ts": subjectFiles(adam, count)["subjects.ts"] },
  before: PARTS.map((part, k) => ["check", "subjects.ts", "--shard", `${k + 1}/2`, "--results", part]),
});

const CONVEX = { class: "smooth-convex" };
const NONEXPANSIVE = { class: "nonexpansive" };
const SPLIT = { class: "f: smooth-convex + h: convex", start: "|prox(f, x0, 1 / L) - x*|^2" };
const SUBJECTS = { unit: "subjects", sizes: [1, 10], largest: 100 };

export const WORKS: Work[] = [
  { name: "check", ...SUBJECTS, at: (count) => checking(subjectFiles(adam, count)) },
  {
    name: "gate",
    ...SUBJECTS,
    at: (count) => ({
      files: subjectFiles(adam, count),
      before: [["gate", "subjects.ts", "--only", "baseline", "--update"]],
      command: ["gate", "subjects.ts"],
      library: 'gate("subjects.ts")',
      matcher: 'expect("subjects.ts").toPassGate()',
      pytest: 'gate(subjects, baseline="subjects.baseline.json")',
    }),
  },
  {
    name: "audit",
    unit: "PyTorch classes",
    sizes: [1, 10],
    largest: 100,
    at: (count) => ({
      files: { "classes.py": auditedClasses(count) },
      command: ["audit", "classes.py"],
      library: 'audit("classes.py")',
      pytest: 'audit("classes.py")',
      needsPython: true,
    }),
  },
  { name: "equations", unit: "averages", sizes: [2, 20], at: (count) => checking(subjectFiles(averages(count))) },
  {
    name: "bound",
    unit: "dimensions",
    sizes: [1000, 10_000],
    largest: 100_000,
    at: (dimension) =>
      checking(subjectFiles(descent), { ...CONVEX, bound: "L R^2 / (4 t + 2)" }, { dimension, runs: 10, steps: 100 }),
  },
  {
    name: "rate",
    unit: "subjects",
    sizes: [1],
    largest: 10,
    at: (count) => checking(subjectFiles(descent, count), { ...CONVEX, rate: -1 }),
  },
  {
    name: "proof",
    unit: "steps",
    sizes: [100, 1000],
    largest: 10_000,
    at: (steps) => checking(subjectFiles(nesterov), { ...CONVEX, bound: "2 L R^2 / (t + 1)^2" }, { steps, runs: 10 }),
  },
  {
    name: "steps-all",
    unit: "as L/μ",
    sizes: [100, 1000],
    largest: 10_000,
    at: (kappa) => worst(subjectFiles(nesterov), { class: "smooth-strongly-convex", mu: 1 / kappa, steps: "all" }),
  },
  {
    name: "worst-case",
    unit: "steps",
    sizes: [10, 100],
    at: (steps) => worst(subjectFiles(descent), { ...CONVEX, steps }, 1 / (4 * steps)),
  },
  {
    name: "replay",
    unit: "steps",
    sizes: [10, 100],
    at: (steps) => ({
      files: subjectFiles(descent),
      before: [["worst-case", "subjects.ts", ...flags({ ...CONVEX, steps, certificate: "proof.json" })]],
      command: ["replay", "proof.json", "subjects.ts"],
      library: 'replay("proof.json", "subjects.ts")',
      pytest: 'replay("proof.json", subjects)',
    }),
  },
  {
    name: "halpern-bound",
    unit: "steps",
    sizes: [10, 100],
    largest: 1000,
    at: (steps) => checking(subjectFiles(halpern), { ...NONEXPANSIVE, bound: "4 R^2 / (t + 1)^2" }, { steps }),
  },
  {
    name: "halpern-worst-case",
    unit: "steps",
    sizes: [4, 40],
    at: (steps) => worst(subjectFiles(halpern), { ...NONEXPANSIVE, steps }, 4 / steps ** 2),
  },
  {
    name: "douglas-rachford-bound",
    unit: "steps",
    sizes: [10, 100],
    largest: 1000,
    at: (steps) => checking(subjectFiles(douglasRachford), { ...SPLIT, bound: "L R^2 / (2 t)" }, { steps }),
  },
  {
    name: "douglas-rachford-worst-case",
    unit: "steps",
    sizes: [2, 20],
    // At 20 steps the proof and the witness are further apart than an exact result allows, so the command exits 1.
    at: (steps) => ({
      ...worst(subjectFiles(douglasRachford), { ...SPLIT, steps }, 1 / (2 * steps)),
      statuses: [0, 1],
    }),
  },
  {
    name: "identify",
    sizes: [1],
    at: () => ({
      files: subjectFiles(adam),
      command: ["identify", "subjects.ts"],
      library: 'identify("subjects.ts")',
      pytest: "identify(subjects)",
    }),
  },
  { name: "fit", unit: "rows", sizes: [300, 1e5, 1e6], at: (rows) => fitting("loss.csv", lossLog(rows)) },
  {
    name: "tensorboard",
    unit: "events",
    sizes: [300, 1e5, 1e6],
    at: (rows) => fitting("events.out.tfevents.1", eventLog(rows)),
  },
  {
    name: "merge",
    ...SUBJECTS,
    at: (count) => ({
      ...sharded(count),
      command: ["merge", ...PARTS, "--results", "all.json"],
      library: `merge(${json(PARTS)})`,
    }),
  },
  {
    name: "report",
    ...SUBJECTS,
    at(count) {
      const { files, before = [] } = sharded(count);
      return {
        files,
        before: [...before, ["merge", ...PARTS, "--results", "all.json"]],
        command: ["report", "all.json", "--out", "report"],
        library: `merge(${json(PARTS)}).then((found) => writeReport(found, "written"))`,
      };
    },
  },
  { name: "list", sizes: [1], at: () => ({ command: ["list"], library: "builtInNames.map(builtIn)" }) },
  { name: "init", sizes: [1], at: () => ({ command: ["init"] }) },
];
