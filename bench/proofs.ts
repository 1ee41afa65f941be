// Proofs for every step. Each time covers reading the code, solving, the exact check, and testing the code against the proof.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { worstCase } from "../dist/index.js";
import { twoTerm } from "../test/worst-case/methods.js";
import { CLI, ROOT, timeProcess } from "./timing.js";

const NESTEROV = { class: "smooth-convex", bound: "2 L R^2 / (t + 1)^2" };

/** In a process of its own, so that the time includes compiling the solver and the memory is the proof's alone. */
function timeChain(steps: number): { seconds: number; megabytes: number } {
  const contents = `
    import { certifyBound } from "./src/checks/certify/bound.js";
    import { builtIn, resolveClaim } from "./src/subjects/resolve.js";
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
const times: number[] = [];
let excess = Number.NEGATIVE_INFINITY;
for (const pass of ["warm-up", "timed"]) {
  for (const row of rows.filter(({ rho }) => rho < 1)) {
    const start = performance.now();
    const { factor } = await worstCase(twoTerm(row), { class: "smooth-strongly-convex", mu: row.mu, steps: "all" });
    if (pass === "timed") times.push(performance.now() - start);
    excess = Math.max(excess, Math.sqrt(factor ?? Number.POSITIVE_INFINITY) - row.rho);
  }
}
times.sort((a, b) => a - b);
console.log(
  `\n${times.length} linear rates: the median takes ${times[times.length >> 1].toFixed(1)} ms and the slowest ${times.at(-1)?.toFixed(1)} ms. ` +
    `The largest excess of ρ over the reference is ${excess.toExponential(1)}.`,
);
