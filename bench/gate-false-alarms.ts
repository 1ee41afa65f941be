// How often the gate fails code that has not changed beyond rounding:  npx jiti bench/gate-false-alarms.ts [seeds]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRandom, type GateOptions, gate, type HyperSpec, type Subject } from "ratecheck";
import { adamw, lion } from "./gate-orderings.js";
import { reorderingsOf } from "./mutants/edits.js";
import { describeSite, loadSubjects, sitesOf } from "./mutants/library.js";

const seeds = Number(process.argv[2] ?? 200);
const folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
const recorded = new Map<Subject, string>();

/** Whether `after` fails the gate against the baseline of `before`. */
async function alarm(label: string, before: Subject, after: Subject, options: GateOptions): Promise<boolean> {
  const baseline = recorded.get(before) ?? join(folder, `${recorded.size}.json`);
  if (!recorded.has(before)) await gate(before, { baseline, update: true, only: [] });
  recorded.set(before, baseline);
  const { findings } = await gate(after, { baseline, ...options });
  const failed = findings.filter(
    ({ verdict }) => verdict !== "holds" && verdict !== "certified" && verdict !== "skipped",
  );
  for (const { check, details } of failed) console.log(`  ${label}: ${check}: ${details.join(" ")}`);
  return failed.length > 0;
}

/** A baseline's seeds are fixed, so each seed narrows the ranges in its own way, which changes every recorded run. */
function rangesFor(uniform: () => number): HyperSpec {
  const within = (low: number, high: number, map = (value: number) => value) => {
    const [min, max] = [uniform(), uniform()].map((u) => map(low * (high / low) ** u)).sort((a, b) => a - b);
    return { min, max };
  };
  return {
    learningRate: within(1e-5, 0.1),
    beta1: within(0.02, 0.5, (value) => 1 - value),
    beta2: within(1e-4, 0.1, (value) => 1 - value),
    epsilon: within(1e-10, 1e-4),
    weightDecay: within(1e-3, 0.3),
  };
}

async function overSeeds(name: string, write: typeof lion, like: string | undefined, float32: boolean): Promise<void> {
  let alarms = 0;
  for (let seed = 1; seed <= seeds; seed++) {
    const { uniform, integer } = createRandom(seed);
    const hyper = rangesFor(uniform);
    const [before, after] = [0, 1].map(() => ({
      ...{ name, like, hyper, supports: ["schedule"] },
      create: write(
        float32 ? Math.fround : (value) => value,
        Array.from({ length: 4 }, () => integer(0, 2)),
      ),
    }));
    alarms += Number(await alarm(`seed ${seed}`, before, after, { seed }));
  }
  console.log(`${name} in ${float32 ? "float32" : "float64"}, reordered: ${alarms} false alarms in ${seeds} seeds`);
}

async function overRewrites(): Promise<void> {
  const originals = loadSubjects();
  let [alarms, count] = [0, 0];
  for (const site of sitesOf(reorderingsOf)) {
    // One convention of each algorithm that the rewrite reaches, up to four.
    const reached = loadSubjects(site).filter(
      ({ like }, k, all) => like && all.findIndex((other) => other.like === like) === k,
    );
    for (const after of reached.slice(0, 4)) {
      const before = originals.find(({ name }) => name === after.name) as Subject;
      alarms += Number(await alarm(`${describeSite(site)} in ${after.name}`, before, after, { only: [] }));
      count++;
    }
  }
  console.log(
    `Our optimizers, with one expression reordered or one last bit of pow or cos changed: ${alarms} false alarms in ${count}`,
  );
}

try {
  await overRewrites();
  for (const float32 of [true, false]) {
    await overSeeds("AdamW", adamw, "adamw", float32);
    await overSeeds("Lion", lion, undefined, float32);
  }
} finally {
  rmSync(folder, { recursive: true });
}
