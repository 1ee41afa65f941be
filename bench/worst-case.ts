// `worstCase` against PEPit with the faster of Clarabel and SCS. Needs `npm run build`.
// Usage: npx jiti bench/worst-case.ts [a Python that has PEPit]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compare, peer, python, round, timed } from "./pepit.js";

const PEAK = "data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))";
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

const optionsOf = ({ subject: _, ...options }: { subject: string }) => options;
const argumentsOf = (method: { subject: string }) => (steps: number) => [
  "bench/worst-case-peer.py",
  JSON.stringify({ ...method, steps, lookAhead: method.subject !== "heavy-ball" }),
];

const folder = mkdtempSync(join(tmpdir(), "ratecheck-bench-"));
function command(subject: string, steps: number) {
  const flags = ["--class", convex, "--steps", `${steps}`, "--certificate", join(folder, "proof.json"), "--json"];
  const run = timed(process.execPath, ["--import", PEAK, "dist/cli.js", "worst-case", subject, ...flags]);
  if (!run.upper) throw new Error(run.stderr);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(run.stderr);
  return { ...run, MB: Math.round(maxRSS / 1024), cpu: (userCPUTime + systemCPUTime) / 1e6 };
}

try {
  await compare(
    Object.entries(METHODS).map(([name, method]) => ({
      name,
      target: method.subject,
      options: optionsOf(method),
      peerArguments: argumentsOf(method),
    })),
  );
  const whole = command("gd", 40).process;
  const against = python
    ? `, ${round(peer(argumentsOf(METHODS["gradient descent"])(40)).process / whole)} times as fast as PEPit's process`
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
