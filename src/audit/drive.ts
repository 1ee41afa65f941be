// Finds how a discovered class can be run.
import { runOf, shapeOfRank } from "../checks/contract/runs.js";
import { judgeOrCrash } from "../checks/property.js";
import type { Hyper } from "../contract/hyper.js";
import { DRIVER_KEY, type Library } from "../contract/library.js";
import type { Crash } from "../execute/blame.js";
import { execute } from "../execute/execute.js";
import { planOf } from "../scenarios/recorded.js";
import { ALL_RANKS } from "../scenarios/tensors.js";
import type { ResolvedSubject } from "../subjects/resolved.js";

/** A discovered class with the one driver that runs it, and the ranks that it accepts. */
export type Driven = ResolvedSubject & { library: Library };

/** Some rules only gather statistics in their first step. */
const PROBE_STEPS = 3;

/** Whether the code declined on purpose: its traceback ends in a `raise` or an `assert`, and not in one of a tensor's. */
export function isRefusal({ reason }: Crash): boolean {
  const [, ...frames] = reason.split(/\n\s*File "/);
  const last = frames.at(-1) ?? "";
  const isInFramework = /^[^"]*[/\\](torch[/\\](?!(distributed[/\\])?optim)|jax[/\\]|numpy[/\\])/.test(last);
  return reason.startsWith("NotImplementedError") || (/(\n\s+|: )(raise|assert)\b/.test(last) && !isInFramework);
}

/** The first line of what was thrown, such as "KeyError: 'step'". */
export function exceptionOf({ reason }: Crash): string {
  return reason.split("\n")[0];
}

/** Gives each instance of the subject these further keys. */
export function withKeys<S extends ResolvedSubject>(subject: S, keys: Partial<Hyper>): S {
  const { create, schedule } = subject;
  const add = (hyper: Hyper): Hyper => ({ ...hyper, ...keys }) as Hyper;
  if (create) return { ...subject, create: (hyper, ...tensors) => create(add(hyper), ...tensors) };
  return { ...subject, schedule: (hyper) => schedule?.(add(hyper)) };
}

function probe(subject: ResolvedSubject & { library: Library }): Driven | string {
  const { library } = subject;
  if (library.importError) return `It does not import: ${library.importError}`;
  if (library.unknown.length > 0) return `It needs ${library.unknown.join(" and ")}, for which there is no default.`;
  const crashes: Crash[] = [];
  for (const [index, driver] of library.drivers.entries()) {
    const driven = { ...withKeys(subject, { [DRIVER_KEY]: index }), library: { ...library, drivers: [driver] } };
    const runs = (rank: number, steps: number): boolean => {
      const plan = planOf(runOf(driven, 1, { shapes: [shapeOfRank(rank)], steps, gradients: "level" }));
      const { crash } = judgeOrCrash(() => execute(driven, plan) && {});
      if (crash) crashes.push(crash);
      return !crash;
    };
    if (subject.schedule) {
      if (runs(0, PROBE_STEPS)) return driven;
      continue;
    }
    // A class that takes one step is driven, and a throw after that is a finding.
    const first = [2, 1].find((rank) => runs(rank, 1));
    if (first === undefined) continue;
    const ranks = ALL_RANKS.filter((rank) => runs(rank, PROBE_STEPS));
    return { ...driven, ranks: ranks.length > 0 ? ranks : [first] };
  }
  return `It throws ${exceptionOf(crashes[0])}`;
}

const probed = new WeakMap<ResolvedSubject, Driven | string>();

/** The subject ready to run, or why it cannot be. */
export function drivenOf(subject: ResolvedSubject): Driven | string {
  const found = probed.get(subject) ?? probe(subject as Driven);
  probed.set(subject, found);
  return found;
}

/** The lines that would drive a class by hand. */
export function wrapperFor({ name: title, framework, schedule, library }: Driven): string {
  const name = title.split(".").at(-1);
  const adapter = !schedule ? framework : framework === "pytorch" ? "pytorch_schedule" : "Subject";
  const first = framework !== "pytorch" ? "" : schedule ? "optimizer, " : "params, ";
  const rest = library.unknown.length > 0 ? library.unknown.map((argument) => `${argument}=...`) : ["..."];
  const make = `lambda ${first}hyper: ${name}(${first}${[...(schedule ? [] : ["hyper.learningRate"]), ...rest].join(", ")})`;
  const subject = `subject = ratecheck.${adapter}(${adapter === "Subject" ? "schedule=" : ""}${make}, name="${name}")`;
  return ["import ratecheck", ...library.imports, subject].join("\n");
}
