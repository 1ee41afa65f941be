// `ratecheck fit` against pandas with SciPy's curve_fit, as whole commands. Needs `npm run build` and RATECHECK_PYTHON.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRandom } from "../src/math/random.js";

const PEAK_MEMORY = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
const python = process.env.RATECHECK_PYTHON;
const folder = mkdtempSync(join(tmpdir(), "ratecheck-bench-"));

function writeLog(rows: number): string {
  const path = join(folder, `${rows}.csv`);
  const { normal } = createRandom(rows);
  appendFileSync(path, "step,loss\n");
  for (let first = 1; first <= rows; first += 10_000) {
    const steps = Array.from({ length: 10_000 }, (_, i) => first + i);
    appendFileSync(path, steps.map((t) => `${t},${(0.1 + 2 * t ** -0.5) * (1 + 0.02 * normal())}\n`).join(""));
  }
  return path;
}

function fastest(command: string, args: string[]) {
  const runs = Array.from({ length: 3 }, () => {
    const start = performance.now();
    const { stdout, stderr, status } = spawnSync(command, args, { encoding: "utf8" });
    if (status !== 0) throw new Error(stderr);
    return { seconds: (performance.now() - start) / 1000, exponent: JSON.parse(stdout).exponent, stderr };
  });
  return runs.sort((a, b) => a.seconds - b.seconds)[0];
}

try {
  if (!python) console.log("RATECHECK_PYTHON is not set, so there is no peer to compare with.");
  const table = [1e4, 1e6, 1e7].map((rows) => {
    const log = writeLog(rows);
    const ours = fastest(process.execPath, ["--import", PEAK_MEMORY, "dist/cli.js", "fit", log, "--json"]);
    const peer = python && rows < 1e7 ? fastest(python, ["bench/fit-peer.py", log]) : undefined;
    const round = (value: number) => Number(value.toPrecision(3));
    return {
      rows,
      seconds: round(ours.seconds),
      MB: Math.round(Number(ours.stderr) / 1024),
      exponent: round(ours.exponent),
      ...(peer && { "peer's seconds": round(peer.seconds), "times as fast": round(peer.seconds / ours.seconds) }),
    };
  });
  console.table(table);
} finally {
  rmSync(folder, { recursive: true });
}
