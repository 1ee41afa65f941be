import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "dist", "cli.js");

/** Starts a program, and resolves to what it printed once it ends. The promise's `child` is the process. */
export function run(program, args, options) {
  const child = spawn(program, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise((resolve, reject) => {
    child
      .on("error", reject)
      .on("close", (status) => resolve({ ...output, status, json: () => JSON.parse(output.stdout) }));
  });
  return Object.assign(ended, { child });
}

/** A temporary folder holding these files, whose awkward name every command must cope with. */
export function project(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "rate check's "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return {
    folder,
    path: (name) => join(folder, name),
    ratecheck: (...args) => run(process.execPath, [CLI, ...args], { cwd: folder }),
  };
}

/** The source of a gradient descent subject; `inside` runs at each step. */
export const descentSource = (name, share = 1, inside = "") => `{
  name: ${JSON.stringify(name)},
  claims: [{ class: "smooth-convex", bound: "L * R^2 / (4 t + 2)" }],
  *method(x, f, { L }) {
    for (;;) {
      ${inside}
      const g = f.gradient(x);
      yield (x = x.map((xi, i) => xi - (${share} * g[i]) / L));
    }
  },
}`;

/** A killed process that nothing has yet waited for is still listed, as a zombie. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return !existsSync("/proc/self") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
