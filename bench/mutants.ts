// How many mechanical mutants of our optimizers the gate catches:  npx jiti bench/mutants.ts [mutants] [seed]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { check, createRandom, exitStatus, type Finding, gate, type Subject } from "ratecheck";
import { baselineCheck } from "../src/gate/baseline-check.js";
import { updateBaseline } from "../src/gate/baseline-file.js";
import { resolveSubject } from "../src/subjects/resolve.js";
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
const COLUMNS = ["the gate", "its baseline alone", ...USUAL_TESTS.map(({ name }) => `"${name}"`)];

function restart(): void {
  loops.stopped = false;
}

/** The gate's comparison with a baseline, which the correct code must pass, or a catch would mean nothing. */
async function failsBaseline(correct: Subject, faulty: Subject): Promise<boolean> {
  const fails = async (subject: Subject, baseline: string): Promise<boolean> =>
    exitStatus(await gate({ ...subject, name: correct.name }, { baseline, only: [] })) !== 0;
  let baseline = baselines.get(correct.name);
  if (!baseline) {
    baseline = join(folder, `${baselines.size}.json`);
    baselines.set(correct.name, baseline);
    // `gate --update` would run every check first.
    const [record] = baselineCheck({ snapshots: [], record: true }).plan(resolveSubject(correct));
    await updateBaseline(baseline, [{ subject: correct.name, check: "", id: "", ...(await record.run({ seed })) }]);
    if (await fails(correct, baseline)) throw new Error(`False alarm: ${correct.name} fails its own baseline.`);
  }
  return fails(faulty, baseline).finally(restart);
}

/** The first of `check`'s findings that fails, at which it is stopped. */
async function firstFailure(subject: Subject, only?: string[]): Promise<Finding | undefined> {
  const stop = new AbortController();
  let failure: Finding | undefined;
  const onProgress = (_: number, __: number, finding: Finding): void => {
    if (finding.verdict !== "refuted" && finding.verdict !== "inconclusive") return;
    failure = finding;
    stop.abort();
  };
  await check(subject, { only, signal: stop.signal, onProgress }).finally(restart);
  return failure;
}

async function failsCheck(correct: Subject, faulty: Subject): Promise<boolean> {
  const failure = await firstFailure(faulty);
  const alarm = failure && (await firstFailure(correct, [failure.check]));
  if (alarm) throw new Error(`False alarm: ${correct.name} fails ${alarm.check}. ${alarm.details.join(" ")}`);
  return failure !== undefined;
}

/** The gate is the baseline and `check`. The baseline is far quicker, so `check` sees only what gets past it. */
async function catches(correct: Subject, faulty: Subject): Promise<boolean[]> {
  const usual = usualCatches(correct, faulty, restart);
  const byBaseline = await failsBaseline(correct, faulty);
  return [byBaseline || (await failsCheck(correct, faulty)), byBaseline, ...usual];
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
