// Loads a private copy of src/optimizers with one file edited. The references inside ratecheck stay as they are.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { transformSync } from "esbuild";
import type { HyperSpec, Subject } from "ratecheck";
import type { BuiltIn } from "../../src/algorithms/shared/definition.js";
import { ROOT } from "../timing.js";
import { applyEdit, type Edit, withGuardedLoops } from "./edits.js";

const HOME = join(ROOT, "src", "optimizers");
const requirePackage = createRequire(join(ROOT, "package.json"));

/** No correct loop comes near this. The command stops a subject that hangs after 10 s, and this saves the wait. */
const MOST_TURNS = 100_000;
export const loops = { stopped: false };
function guard(turns: number): void {
  if (turns > MOST_TURNS) loops.stopped = true;
  if (loops.stopped) throw new Error("It loops for ever.");
}

export interface Site extends Edit {
  file: string;
}

export function sitesOf(editsIn: (source: string) => Edit[]): Site[] {
  const files = readdirSync(HOME, { recursive: true, encoding: "utf8" }).sort();
  return files
    .filter((name) => name.endsWith(".ts") && dirname(name) !== "." && !name.endsWith("index.ts"))
    .map((name) => join(HOME, name))
    .flatMap((file) => editsIn(readFileSync(file, "utf8")).map((edit) => ({ ...edit, file })));
}

export function describeSite({ file, start, end, text }: Site): string {
  const source = readFileSync(file, "utf8");
  const brief = (code: string): string => code.replace(/\s+/g, " ").slice(0, 70);
  const line = source.slice(0, start).split("\n").length;
  return `${relative(HOME, file)}:${line}  ${brief(source.slice(start, end))}  →  ${brief(text)}`;
}

type Module = (module: { exports: object }, require: (path: string) => unknown, onTurn: typeof guard) => void;
const compiled = new Map<string, Module>();

function compile(source: string): Module {
  const { code } = transformSync(source, { loader: "ts", format: "cjs" });
  return new Function("module", "require", "guard", code) as Module;
}

function moduleOf(file: string, site?: Site): Module {
  if (file === site?.file) return compile(withGuardedLoops(applyEdit(readFileSync(file, "utf8"), site)));
  if (!compiled.has(file)) {
    const source = readFileSync(file, "utf8");
    compiled.set(file, compile(file.startsWith(HOME) ? withGuardedLoops(source) : source));
  }
  return compiled.get(file) as Module;
}

interface Loaded {
  exports: Record<string, unknown>;
  /** It is the edited file, or imports it. */
  touched: boolean;
}

/** Settings that a built-in reads and does not declare. */
const FURTHER_SETTINGS: Record<string, HyperSpec[]> = {
  nesterov: [{ sequence: { oneOf: ["simple", "theta"] } }, { momentum: 0.7 }],
  lbfgs: [{ initialInverse: { oneOf: ["identity"] } }],
};
const SOME_AMOUNT: Record<string, number> = { downSteps: 5, cycleDecay: 0.5, stepDecay: 0.98, startRate: 1e-5 };

/** The algorithm under each of its conventions. */
export function underConventions(code: Subject, definition?: BuiltIn["definition"]): Subject[] {
  const shape = (["create", "schedule", "transform"] as const).find((key) => code[key]) ?? "method";
  return Object.keys(definition?.conventions ?? {}).map((convention) => ({
    ...code,
    name: `${code.name} (${convention})`,
    like: code.name,
    convention: convention as Subject["convention"],
    [shape]: (own: object, ...rest: unknown[]) =>
      Reflect.apply(code[shape] as () => void, code, [{ ...own, convention }, ...rest]),
  }));
}

/** What a maintainer would list in a config: the algorithm under each convention, and with each further option. */
function subjectsOf(code: Subject, definition?: BuiltIn["definition"]): Subject[] {
  const { name, hyper, supports } = code;
  const flags = Object.entries(definition?.defaults ?? {}).flatMap(([key, usual]): HyperSpec[] => {
    if (key in SOME_AMOUNT) return [{ [key]: SOME_AMOUNT[key] }];
    // The drawn warm-up may outlast a short schedule, which is refused. The optax cosine covers this option.
    if (key === "stepsIncludeWarmup") return [];
    // These two belong to the conventions of one schedule each, which cover them.
    if (key === "warmupOverlaps" || key === "countFromOne") return [];
    const covered = supports?.includes(key) || Object.values(definition?.conventions ?? {}).some((set) => key in set);
    return typeof usual === "boolean" && !covered ? [{ [key]: !usual }] : [];
  });
  // No reference is declared for these, so they rest on their baselines.
  const further = [...flags, ...(FURTHER_SETTINGS[name] ?? [])].map((extra) => ({
    ...code,
    name: `${name} with ${Object.keys(extra)}`,
    hyper: { ...hyper, ...extra },
    invariances: undefined,
  }));
  return [...(definition ? underConventions(code, definition) : [{ ...code, like: name }]), ...further];
}

/** The subjects whose code the edit may reach, nearest first; or with no edit, all of them. */
export function loadSubjects(site?: Site): Subject[] {
  const modules = new Map<string, Loaded>();
  const load = (file: string): Loaded => {
    const known = modules.get(file);
    if (known) return known;
    const module = { exports: {}, touched: !site || file === site.file };
    const require = (path: string): unknown => {
      if (!path.startsWith(".")) return requirePackage(path);
      const { exports, touched } = load(join(dirname(file), path.replace(/\.js$/, ".ts")));
      module.touched ||= touched;
      return exports;
    };
    moduleOf(file, site)(module, require, guard);
    modules.set(file, module);
    return module;
  };
  load(join(HOME, "index.ts"));
  const distance = (file: string): number =>
    Number(file !== site?.file) + Number(dirname(file) !== dirname(site?.file ?? ""));
  return [...modules]
    .filter(([file, { touched }]) => touched && file.startsWith(HOME))
    .sort(([a], [b]) => distance(a) - distance(b))
    .flatMap(([, { exports }]) => [...Object.values(exports), ...((exports.LINE_SEARCHES as Subject[]) ?? [])])
    .flatMap((value) => {
      const { subject = value as Subject, definition } = value as Partial<BuiltIn>;
      return subject.description ? subjectsOf(subject, definition) : [];
    });
}
