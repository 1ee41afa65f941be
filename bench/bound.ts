// Nesterov's bound on 200 quadratics of dimension 32 for 4,096 steps, process against process. All sides get the same
// problems and must find the same largest ratio.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { buildProblem, problemSpecs } from "ratecheck";
import { CLI, requirePython, timeProcess } from "./timing.js";

const [problems, dimension, steps] = [200, 32, 4096];
const folder = mkdtempSync(join(tmpdir(), "ratecheck-bench-"));

for (const dense of [false, true]) {
  const specs = fc
    .sample(problemSpecs("quadratic", { dimension }), { seed: 5, numRuns: problems, unbiased: true })
    .map((spec) => ({ ...spec, class: "smooth-convex" as const, rotated: dense }));
  const built = specs.map(buildProblem);
  const save = (name: string, part: (problem: (typeof built)[number]) => ArrayLike<number>): void =>
    writeFileSync(
      join(folder, `${name}.bin`),
      Float64Array.from(built.flatMap((problem) => Array.from(part(problem)))),
    );
  save("x0", ({ x0 }) => x0);
  save("minimizer", ({ minimizer }) => minimizer);
  save("L", ({ constants }) => [constants.L as number]);
  save("R", ({ constants }) => [constants.radius as number]);
  save("hessian", ({ hessian, x0 }) => hessian?.(x0).flatMap((row, i) => (dense ? [...row] : [row[i]])) ?? []);
  writeFileSync(join(folder, "shape.json"), JSON.stringify({ problems, dimension, steps, dense }));
  writeFileSync(join(folder, "specs.json"), JSON.stringify({ specs, steps }));

  const ours = timeProcess([process.execPath, "bench/bound/ours.mjs", join(folder, "specs.json")], { repeats: 7 });
  console.log(`${dense ? "Rotated" : "Diagonal"} quadratics: ratecheck ${ours.seconds.toFixed(3)} s`);
  for (const peer of ["numpy", "optax"]) {
    const theirs = timeProcess([requirePython(), "bench/bound/peers.py", peer, folder], { repeats: 7 });
    if (Math.abs(Number(theirs.stdout) / Number(ours.stdout) - 1) > 1e-6) {
      throw new Error(`${peer} found the ratio ${theirs.stdout}, and ratecheck ${ours.stdout}`);
    }
    console.log(
      `  ${peer} ${theirs.seconds.toFixed(3)} s: ${(theirs.seconds / ours.seconds).toFixed(2)} times ratecheck's time`,
    );
  }
}
rmSync(folder, { recursive: true });

const claim = ["--class", "smooth-convex", "--bound", "2 L R^2 / (t + 1)^2"];
const size = ["--runs", problems, "--dimension", dimension, "--steps", steps].map(String);
const whole = timeProcess([process.execPath, CLI, "check", "nesterov", ...claim, ...size]);
console.log(
  `The command, on the usual mix of families, with its search and certificate: ${whole.seconds.toFixed(3)} s`,
);
