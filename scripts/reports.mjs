// Regenerates reports/: the sample report, and its figure that the README shows. It needs `npm run build`.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** One theorem for each of the four rates. */
const THEOREMS = [
  ["subgradient", "lipschitz-convex", "G R / sqrt(T)", "--rate=-0.5", "--iterate=average"],
  ["gd", "smooth-convex", "L R^2 / (4 t + 2)", "--rate=-1"],
  ["nesterov", "smooth-convex", "2 L R^2 / (t + 1)^2", "--rate=-2"],
  ["gd", "smooth-strongly-convex", "(L / 2) * ((kappa - 1) / (kappa + 1))^(2 t) * R^2", "--rate=linear"],
];

const scratch = mkdtempSync(join(tmpdir(), "ratecheck-reports-"));
function ratecheck(...args) {
  execFileSync(process.execPath, [resolve("dist/cli.js"), ...args], { cwd: scratch, stdio: "inherit" });
}

try {
  const files = THEOREMS.map(([method, name, bound, ...flags], i) => {
    ratecheck("check", method, "--class", name, "--bound", bound, ...flags, "--results", `${i + 1}.json`);
    return `${i + 1}.json`;
  });
  ratecheck("report", ...files, "--out", ".");
  copyFileSync(join(scratch, "report.pdf"), join("reports", "sample.pdf"));
  copyFileSync(join(scratch, "four-rates.png"), join("reports", "four-rates.png"));
} finally {
  rmSync(scratch, { recursive: true });
}
