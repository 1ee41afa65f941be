// Proofs for every step. Each time covers reading the code, solving, the exact check, and testing the code against the proof.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { worstCase } from "../dist/index.js";
import { resolveSubject } from "../src/subjects/resolve.js";
import { findStationary } from "../src/worst-case/potential/stationary.js";
import { readSystem } from "../src/worst-case/system/read.js";
import { settled } from "../src/worst-case/system/settle.js";
import { twoTerm } from "../test/worst-case/methods.js";
import { CLI, ROOT, timeProcess } from "./timing.js";

const NESTEROV = { class: "smooth-convex", bound: "2 L R^2 / (t + 1)^2" };

/** In a process of its own, so that the time includes compiling the solver and the memory is the proof's alone. */
function timeChain(steps: number): { seconds: number; megabytes: number } {
  const contents = `
    import { certifyBound } from "./src/checks/certify/bound.js";
    import { resolveClaim } from "./src/subjects/plain-claims.js";
    import { builtIn } from "./src/subjects/resolve.js";
    const subject = builtIn("nesterov");
    const start = performance.now();
    const { verdict, proved } = certifyBound(subject, resolveClaim(subject, ${JSON.stringify(NESTEROV)}), ${steps});
    if (verdict !== "certified" || proved.steps !== ${steps}) throw new Error("The bound was not proved.");
    console.log(JSON.stringify({ seconds: (performance.now() - start) / 1000, megabytes: process.resourceUsage().maxRSS / 1024 }));`;
  const outfile = join(ROOT, "node_modules", ".cache", "bench-chain.mjs");
  buildSync({ stdin: { contents, resolveDir: ROOT }, outfile, bundle: true, platform: "node", format: "esm" });
  return JSON.parse(timeProcess([process.execPath, outfile]).stdout);
}

console.log(
  "| Nesterov's bound to step | The proof, seconds | Peak MB | The whole `check --steps`, seconds |\n|---|---|---|---|",
);
for (const steps of [1000, 10_000]) {
  const { seconds, megabytes } = timeChain(steps);
  const flags = ["--class", NESTEROV.class, "--bound", NESTEROV.bound, "--steps", String(steps)];
  const whole = timeProcess([process.execPath, CLI, "check", "nesterov", ...flags], { repeats: 1 });
  console.log(`| ${steps} | ${seconds.toFixed(2)} | ${megabytes.toFixed(0)} | ${whole.seconds.toFixed(2)} |`);
}

const { rows } = JSON.parse(readFileSync(join(ROOT, "test", "fixtures", "linear-rates.json"), "utf8"));
const converging = rows.filter(({ rho }) => rho < 1);
const CLASS = "smooth-strongly-convex";

/** Times a search for each row's factor, once the code is warm. `prepare` does what is not to be timed. */
async function timeRates(label: string, prepare: (row) => () => Promise<number> | number): Promise<void> {
  let times: number[] = [];
  let excess = Number.NEGATIVE_INFINITY;
  for (let pass = 0; pass < 2; pass++) {
    times = [];
    for (const row of converging) {
      const find = prepare(row);
      const start = performance.now();
      excess = Math.max(excess, Math.sqrt(await find()) - row.rho);
      times.push(performance.now() - start);
    }
  }
  const [median, slowest] = [times.length >> 1, times.length - 1].map((i) => times.sort((a, b) => a - b)[i].toFixed(1));
  console.log(
    `${label}: median ${median} ms, slowest ${slowest} ms; ρ is at most ${excess.toExponential(1)} over the reference.`,
  );
}

console.log(`\n${converging.length} linear rates`);
await timeRates("The bisection and the exact check", (row) => {
  const question = { class: CLASS, steps: 24, mu: row.mu, metric: "distance-squared", start: { distance: 1, gap: 0 } };
  const code = { subject: resolveSubject(twoTerm(row)), hyper: {}, position: 0.5, seed: 1 };
  const system = settled(readSystem(code, question, "float64").system, "float64");
  return () => findStationary({ question, system, memory: 2, lead: 0 })?.factor ?? Number.POSITIVE_INFINITY;
});
await timeRates("With reading and testing the code", (row) => async () => {
  const { factor } = await worstCase(twoTerm(row), { class: CLASS, mu: row.mu, steps: "all" });
  return factor ?? Number.POSITIVE_INFINITY;
});
