// Regenerates reports/: the catalogue's PDF, and the figures that the README shows. Needs `npm run build`.
// Arguments are further results files to include, such as those of `ratecheck cifar`.

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const FIGURES = ["four-rates.png"];
const others = process.argv.slice(2).map((path) => resolve(path));

// In an empty folder there is no ratecheck.config.ts, so the target is the catalogue.
const scratch = mkdtempSync(join(tmpdir(), "ratecheck-reports-"));
function ratecheck(...args) {
  const { status, stdout } = spawnSync(process.execPath, [resolve("dist/cli.js"), ...args], {
    cwd: scratch,
    stdio: ["ignore", "pipe", "inherit"],
  });
  if (status !== 0) throw new Error(`ratecheck ${args[0]} exited with ${status}:\n${String(stdout).slice(-4000)}`);
}

try {
  ratecheck("check", "--results", "catalogue.json");
  ratecheck("report", "catalogue.json", ...others, "--out", ".");
  mkdirSync("reports", { recursive: true });
  copyFileSync(join(scratch, "report.pdf"), join("reports", "catalogue.pdf"));
  for (const figure of FIGURES) copyFileSync(join(scratch, figure), join("reports", figure));
} finally {
  rmSync(scratch, { recursive: true });
}
