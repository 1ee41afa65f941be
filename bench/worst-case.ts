// `worstCase` against PEPit with the faster of Clarabel and SCS. Needs `npm run build`.
// Usage: npx jiti bench/worst-case.ts [a Python that has PEPit]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { worstCase } from "../dist/index.js";

const python = process.argv[2];
const PEAK = "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
/** Seconds. On some of these SCS would run for minutes without converging. */
const SCS_LIMIT = 30;
const [convex, strong] = ["smooth-convex", "smooth-strongly-convex"];
const METHODS = {
  "gradient descent": { subject: "gd", class: convex, hyper: { learningRate: 1 } },
  Nesterov: { subject: "nesterov", class: convex, hyper: { learningRate: 1 } },
  "Nesterov, κ = 25": { subject: "nesterov", class: strong, mu: 0.04, hyper: { learningRate: 1, momentum: 2 / 3 } },
  "heavy ball": { subject: "heavy-ball", class: convex, hyper: { learningRate: 0.3, momentum: 0.7 } },
  "Polyak, κ = 25": {
    subject: "heavy-ball",
    class: strong,
    mu: 0.04,
    hyper: { learningRate: 25 / 9, momentum: 4 / 9 },
  },
  FISTA: { subject: "fista", class: "composite-smooth-convex", hyper: { learningRate: 1 } },
};
const round = (value: number, digits = 3) => Number(value.toPrecision(digits));

function timed(command: string, args: string[]) {
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync(command, args, { encoding: "utf8" });
  return {
    process: (performance.now() - start) / 1000,
    stderr,
    ...(status === 0 && JSON.parse(stdout.slice(stdout.search(/^\{/m)))),
  };
}

/** SCS counts whatever its accuracy, even if stopped. Clarabel is stopped once it has taken as long as SCS. */
function peer(method: { subject: string }, steps: number) {
  const args = [
    "bench/worst-case-peer.py",
    JSON.stringify({ ...method, steps, lookAhead: method.subject !== "heavy-ball" }),
  ];
  const scs = { solver: "SCS", ...timed(python, [...args, "SCS", `${SCS_LIMIT}`]) };
  const clarabel = {
    solver: "Clarabel",
    ...timed(python, [...args, "CLARABEL", ...(scs.wall ? [`${scs.wall}`] : [])]),
  };
  const [fastest] = [clarabel, scs].filter(({ wall }) => wall).sort((a, b) => a.wall - b.wall);
  if (!fastest) throw new Error(clarabel.stderr);
  return fastest;
}

/** Probing, solving, the exact proof and the run on the witness: the median of three. */
async function ours(method: { subject: string }, steps: number) {
  const runs = [];
  for (let run = 0; run < 3; run++) {
    const [start, before] = [performance.now(), process.cpuUsage()];
    const { upper, lower } = await worstCase(method.subject, { ...method, steps });
    const { user, system } = process.cpuUsage(before);
    runs.push({ upper, lower, wall: (performance.now() - start) / 1000, cpu: (user + system) / 1e6 });
  }
  return runs.sort((a, b) => a.wall - b.wall)[1];
}

const folder = mkdtempSync(join(tmpdir(), "ratecheck-bench-"));
function command(subject: string, steps: number) {
  const flags = ["--class", convex, "--steps", `${steps}`, "--certificate", join(folder, "proof.json"), "--json"];
  const run = timed(process.execPath, ["--import", PEAK, "dist/cli.js", "worst-case", subject, ...flags]);
  if (!run.upper) throw new Error(run.stderr);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(run.stderr);
  return { ...run, MB: Math.round(maxRSS / 1024), cpu: (userCPUTime + systemCPUTime) / 1e6 };
}

try {
  if (!python) console.log("No Python was named, so there is no peer to compare with.");
  // Both sides are timed warm here, and cold in the whole command below.
  for (const method of Object.values(METHODS)) await ours(method, 15);
  for (const steps of [20, 40]) {
    const rows = [];
    for (const [name, method] of Object.entries(METHODS)) {
      const own = await ours(method, steps);
      const other = python && peer(method, steps);
      rows.push({
        name,
        seconds: round(own.wall),
        upper: round(own.upper, 8),
        gap: round(1 - own.lower / own.upper, 1),
        ...(other && {
          peer: other.solver,
          "its seconds": round(other.wall),
          "its error": round(other.value / own.upper - 1, 1),
          ratio: round(other.wall / own.wall),
          "CPU ratio": round(other.cpu / own.cpu),
        }),
      });
    }
    console.log(`N = ${steps}`);
    console.table(rows);
    const mean = (key: string) => round(Math.exp(rows.reduce((sum, row) => sum + Math.log(row[key]), 0) / rows.length));
    if (python) console.log(`Geometric mean: ${mean("ratio")} times as fast, and ${mean("CPU ratio")} by CPU time.`);
  }
  const whole = command("gd", 40).process;
  const against = python
    ? `, ${round(peer(METHODS["gradient descent"], 40).process / whole)} times as fast as PEPit's process`
    : "";
  console.log(`The whole command for gradient descent at N = 40: ${round(whole)} s${against}.`);
  console.table(
    [100, 200].flatMap((steps) =>
      ["gd", "nesterov"].map((subject) => {
        const { process: seconds, cpu, MB, upper, lower } = command(subject, steps);
        return {
          subject,
          steps,
          seconds: round(seconds),
          "CPU seconds": round(cpu),
          MB,
          gap: round(1 - lower / upper, 1),
        };
      }),
    ),
  );
} finally {
  rmSync(folder, { recursive: true });
}
