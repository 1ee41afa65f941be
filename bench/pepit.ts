// What the comparisons with PEPit share. Their first argument is a Python that has it.
import { spawnSync } from "node:child_process";
import { worstCase } from "../dist/index.js";

export const python = process.argv[2];
/** Seconds. On some of these SCS would run for minutes without converging. */
const SCS_LIMIT = 30;

interface Method {
  name: string;
  target: unknown;
  options: object;
  /** The peer's script, and its arguments up to the solver. */
  peerArguments(steps: number): string[];
}

export const round = (value: number, digits = 3) => Number(value.toPrecision(digits));

export function timed(command: string, args: string[]) {
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync(command, args, { encoding: "utf8" });
  return {
    process: (performance.now() - start) / 1000,
    stderr,
    ...(status === 0 && JSON.parse(stdout.slice(stdout.search(/^\{/m)))),
  };
}

/** SCS counts whatever its accuracy, even if stopped. Clarabel is stopped once it has taken as long as SCS. */
export function peer(args: string[]) {
  const scs = { solver: "SCS", ...timed(python, [...args, "SCS", `${SCS_LIMIT}`]) };
  const clarabel = {
    solver: "Clarabel",
    ...timed(python, [...args, "CLARABEL", ...(scs.wall ? [`${scs.wall}`] : [])]),
  };
  const [fastest] = [clarabel, scs].filter(({ wall }) => wall).sort((a, b) => a.wall - b.wall);
  if (!fastest) throw new Error(clarabel.stderr);
  return fastest;
}

/** Probing, solving, the exact proof and the run on the witness: the median of three, or one run if it is long. */
async function ours(method: Method, steps: number) {
  const runs = [];
  for (let run = 0; run < 3 && !(runs[0]?.wall > 5); run++) {
    const [start, before] = [performance.now(), process.cpuUsage()];
    const { upper, lower } = await worstCase(method.target, { ...method.options, steps });
    const { user, system } = process.cpuUsage(before);
    runs.push({ upper, lower, wall: (performance.now() - start) / 1000, cpu: (user + system) / 1e6 });
  }
  return runs.sort((a, b) => a.wall - b.wall)[runs.length >> 1];
}

export async function compare(methods: Method[]) {
  if (!python) console.log("No Python was named, so there is no peer to compare with.");
  // Both sides are timed warm.
  for (const method of methods) await ours(method, 15);
  for (const steps of [20, 40]) {
    const rows = [];
    for (const method of methods) {
      const own = await ours(method, steps);
      const other = python && peer(method.peerArguments(steps));
      rows.push({
        name: method.name,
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
}
