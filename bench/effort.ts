// `check` on NumPy methods at full effort, as whole processes: Nesterov's method for convex functions alone, the same
// with a momentum for strongly convex ones too, which owes more theorems, and a variant that is like no built-in.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLI, requirePython, timeProcess } from "./timing.js";

const source = (declared: object, momentum: string): string => `
def method(x, f, known, hyper):
    y, t = x, 0
    while True:
        moved = y - f.gradient(y) / known.L
        y = moved + (${momentum}) * (moved - x)
        x, t = moved, t + 1
        yield x

subject = {"name": "mine", "method": method, **${JSON.stringify(declared)}}
`;

const SUBJECTS = {
  "like nesterov, convex only": source({ like: "nesterov" }, "t / (t + 3)"),
  "like nesterov, strongly convex too": source(
    { like: "nesterov" },
    '(known.L**0.5 - known.mu**0.5) / (known.L**0.5 + known.mu**0.5) if "mu" in known else t / (t + 3)',
  ),
  "its own bound and rate": source(
    { claims: [{ class: "smooth-convex", bound: "5 L R^2 / (t + 1)^2", rate: -2 }] },
    "t / (t + 4)",
  ),
};

requirePython();
const folder = mkdtempSync(join(tmpdir(), "ratecheck-bench-"));
for (const [name, text] of Object.entries(SUBJECTS)) {
  writeFileSync(join(folder, "mine.py"), text);
  const { seconds, stdout } = timeProcess([process.execPath, CLI, "check", "mine.py"], { cwd: folder });
  console.log(`${name}: ${seconds.toFixed(2)} s. ${stdout.trim().split("\n").at(-1)}`);
}
rmSync(folder, { recursive: true });
