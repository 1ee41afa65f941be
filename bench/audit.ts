// The time that `ratecheck audit` takes, as a whole command. Needs `npm run build` and RATECHECK_PYTHON.
// Other targets may be named, as in `npx jiti bench/audit.ts pytorch_optimizer pytorch_optimizer.Lion`.
import { CLI, requirePython, timeProcess } from "./timing.js";

const named = process.argv.slice(2);
const rows = (named.length > 0 ? named : ["timm.optim.Lion", "torch.optim", "timm.optim"]).map((target) => {
  const command = [process.execPath, CLI, "audit", target, "--python", requirePython(), "--json"];
  const { seconds, stdout } = timeProcess(command, { repeats: 1, statuses: [0, 1] });
  const findings: { subject: string; verdict: string }[] = JSON.parse(stdout).findings;
  return {
    target,
    classes: new Set(findings.map(({ subject }) => subject)).size,
    refuted: findings.filter(({ verdict }) => verdict === "refuted").length,
    seconds: Number(seconds.toFixed(1)),
  };
});
console.table(rows);
