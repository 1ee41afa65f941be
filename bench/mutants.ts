// How many mechanical mutants of our optimizers the gate catches:  npx jiti bench/mutants.ts [mutants] [seed]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { check, createRandom, exitStatus, type Finding, gate, type Subject } from "ratecheck";
import { KNOWN_FAULTS } from "../test/faults/known.js";
import { compare } from "./mutants/differential.js";
import { mutationsOf } from "./mutants/edits.js";
import { describeSite, loadSubjects, loops, sitesOf } from "./mutants/library.js";
import { type Mutation, ORIGINAL_RULES, ruleMutations } from "./mutants/rules.js";
import { USUAL_TESTS, usualCatches } from "./mutants/usual-tests.js";

const [wanted = 320, seed = 1] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), "ratecheck-"));
const originals = new Map([...loadSubjects(), ...ORIGINAL_RULES].map((subject) => [subject.name, subject]));
const baselines = new Map<string, string>();
const COLUMNS = ["the gate", "its baseline alone", "check alone", ...USUAL_TESTS.map(({ name }) => `"${name}"`)];

function restart(): void {
  loops.stopped = false;
}

/** The correct code must pass the whole gate, or a catch would mean nothing. */
async function baselineOf(correct: Subject): Promise<string> {
  let baseline = baselines.get(correct.name);
  if (!baseline) {
    baseline = join(folder, `${baselines.size}.json`);
    baselines.set(correct.name, baseline);
    const results = await gate(correct, { baseline, update: true });
    const failed = results.findings.find(({ verdict }) => verdict === "refuted" || verdict === "inconclusive");
    if (failed) throw new Error(`False alarm: ${correct.name} fails ${failed.check}. ${failed.details.join(" ")}`);
  }
  return baseline;
}

/** The gate is `check` and the comparison with the baseline, so the two are run apart and counted both ways. */
async function catches(correct: Subject, faulty: Subject): Promise<boolean[]> {
  const baseline = await baselineOf(correct);
  const usual = usualCatches(correct, faulty, restart);
  const byBaseline = exitStatus(await gate({ ...faulty, name: correct.name }, { baseline, only: [] })) !== 0;
  restart();
  const firstFailure = new AbortController();
  const onProgress = (_: number, __: number, { verdict }: Finding): void => {
    if (verdict === "refuted" || verdict === "inconclusive") firstFailure.abort();
  };
  await check(faulty, { signal: firstFailure.signal, onProgress });
  restart();
  const byCheck = firstFailure.signal.aborted;
  return [byBaseline || byCheck, byBaseline, byCheck, ...usual];
}

const tally = { identical: 0, rounding: 0, hanging: 0 };
const survivors: string[] = [];

/** Gates the subjects that the mutation changes, until one fails. Nothing if it changes none. */
async function judge(site: Mutation): Promise<boolean[] | undefined> {
  let [caught, furthest, note]: [boolean[] | undefined, number, string] = [undefined, 0, ""];
  for (const mutant of site.subjects()) {
    const original = originals.get(mutant.name);
    if (!original) continue;
    const { changed, distance } = compare(original, mutant);
    if (loops.stopped && !caught) tally.hanging++;
    restart();
    furthest = Math.max(furthest, distance);
    if (!changed) continue;
    note ||= `${mutant.name} moves by ${distance.toPrecision(2)}`;
    const now = await catches(original, mutant);
    caught = now.map((value, k) => value || Boolean(caught?.[k]));
    if (caught[0]) return caught;
  }
  if (caught) survivors.push(`  ${site.description}  (${note})`);
  else tally[furthest > 0 ? "rounding" : "identical"]++;
  return caught;
}

function printRates(title: string, rows: boolean[][]): void {
  console.log(`${title}, caught by:`);
  for (const [k, column] of COLUMNS.entries()) {
    const count = rows.filter((row) => row[k]).length;
    console.log(`  ${column.padEnd(44)}${String(count).padStart(4)}  ${((100 * count) / rows.length).toFixed(1)}%`);
  }
}

const { uniform } = createRandom(seed);
const inSource = sitesOf(mutationsOf).map((site) => ({
  description: describeSite(site),
  subjects: () => loadSubjects(site),
}));
const sites = [...inSource, ...ruleMutations(uniform)]
  .map((site) => ({ site, order: uniform() }))
  .sort((a, b) => a.order - b.order);
const rows: boolean[][] = [];
try {
  for (const { site } of sites) {
    if (rows.length === wanted) break;
    const caught = await judge(site);
    if (caught) rows.push(caught);
  }
  console.log(
    `Drawn from ${sites.length} mutations: ${tally.identical} change no bit, ${tally.rounding} change only rounding, ` +
      `and ${rows.length} change behaviour (${tally.hanging} by looping for ever).`,
  );
  printRates(`${rows.length} mutants`, rows);
  console.log(["Survivors:", ...survivors].join("\n"));
  const known: boolean[][] = [];
  for (const { fault, twin } of KNOWN_FAULTS) known.push(await catches(twin, fault));
  printRates(`${known.length} known faults`, known);
  console.log(`${Math.round(process.cpuUsage().user / 1e6)} s of CPU.`);
} finally {
  rmSync(folder, { recursive: true });
}
