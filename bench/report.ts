// The time that `ratecheck report` takes, as a whole command, for one subject and for the catalogue.
// Needs `npm run build`.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folder = mkdtempSync(join(tmpdir(), "ratecheck-bench-"));
const ratecheck = (...args: string[]) => spawnSync(process.execPath, ["dist/cli.js", ...args], { encoding: "utf8" });

try {
  const table = [["nesterov"], ["gd"], []].map((target) => {
    const results = join(folder, "results.json");
    ratecheck("check", ...target, "--results", results);
    const start = performance.now();
    const { stdout } = ratecheck("report", results, "--out", folder, "--json");
    const seconds = Math.round((performance.now() - start) / 10) / 100;
    const { pdf, figures } = JSON.parse(stdout);
    const findings = JSON.parse(readFileSync(results, "utf8")).findings.length;
    return {
      target: target[0] ?? "catalogue",
      findings,
      figures: figures.length,
      seconds,
      "PDF kB": statSync(pdf).size >> 10,
    };
  });
  console.table(table);
} finally {
  rmSync(folder, { recursive: true });
}
