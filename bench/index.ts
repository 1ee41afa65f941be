// `npm run bench`: every speed benchmark, or those named, as in `npm run bench -- bound fit`.
// The words after `interfaces` choose its rows and columns, as in `npm run bench -- interfaces gate pytest`.
// Those that compare with a Python peer need RATECHECK_PYTHON.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./timing.js";

const OWN = ["interfaces", "scaling", "proofs", "adam", "gate", "report"];
const AGAINST_PYTHON = ["audit", "bound", "effort", "fit", "protocol", "splitting", "worst-case"];

const named = process.argv.slice(2);
const parts = named.includes("interfaces") ? named.splice(named.indexOf("interfaces") + 1) : [];
if (named.length === 0 && !process.env.RATECHECK_PYTHON)
  console.log(`RATECHECK_PYTHON is unset, so these are left out: ${AGAINST_PYTHON.join(", ")}.`);
for (const name of named.length > 0 ? named : [...OWN, ...(process.env.RATECHECK_PYTHON ? AGAINST_PYTHON : [])]) {
  console.log(`\n## ${name}\n`);
  const jiti = join(ROOT, "node_modules", "jiti", "lib", "jiti-cli.mjs");
  const args = [jiti, join(ROOT, "bench", `${name}.ts`), ...(name === "interfaces" ? parts : [])];
  if (spawnSync(process.execPath, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
