import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { CLI, descentSource, isRunning, project, run } from "../cli/project.js";

/** The second subject says that it has started, and then never returns. */
const HANGS = 'writeFileSync("started", String(process.pid)); for (;;);';
const FILES = {
  "mine.mjs": `import { writeFileSync } from "node:fs";
    export default [${descentSource("wrong", 2.5)}, ${descentSource("hangs", 1, `if (arguments[2].horizon === 7) { ${HANGS} }`)}];`,
  "curve.mjs": `import { writeFileSync } from "node:fs";
    export default { name: "curve", *method(x, f, { L, horizon }) {
      if (horizon === 7) { ${HANGS} }
      for (;;) { const g = f.gradient(x); yield (x = x.map((xi, i) => xi - g[i] / L)); }
    } };`,
  "mine.py": `
import os, pathlib
def wrong(x, f, known):
    while True:
        x = x - 2.5 * f.gradient(x) / known.L
        yield x
def hangs(x, f, known):
    if known.horizon == 7:
        pathlib.Path("started").write_text(str(os.getpid()))
        while True: pass
    while True:
        x = x - f.gradient(x) / known.L
        yield x
claims = [{"class": "smooth-convex", "bound": "L R^2 / (4 t + 2)"}]
subjects = [dict(name=m.__name__, method=m, claims=claims) for m in (wrong, hangs)]
`,
};

/** Signals the whole process group, as a terminal or Slurm does. A run that ignored it would never end. */
async function interrupted(args, signal = "SIGINT") {
  const user = project(FILES);
  const options = { cwd: user.folder, detached: true };
  const running = run(process.execPath, [CLI, ...args, "--results", "r.json"], options);
  const pidIn = (name) =>
    vi.waitUntil(() => existsSync(user.path(name)) && Number(readFileSync(user.path(name), "utf8")), 60_000);
  const pid = await pidIn("started");
  process.kill(-running.child.pid, signal);
  const { status, stdout, stderr } = await running;
  await vi.waitUntil(() => !isRunning(pid), { timeout: 30_000 });
  expect([status, stderr, stdout]).toEqual([1, "", expect.stringContaining("Interrupted")]);
  const { partial, findings } = JSON.parse(readFileSync(user.path("r.json"), "utf8"));
  expect(partial).toBe(true);
  return { ...user, findings };
}

describe.skipIf(process.platform === "win32")("an interrupted run keeps its finished findings, marked partial:", () => {
  const check = ["--only", "bound", "--steps", "7", "--workers", "1", "--timeout", "600"];
  const curve = ["--class", "smooth-convex", "--steps", "6..7"];
  const python = test.skipIf(!process.env.RATECHECK_PYTHON);

  test.each(["SIGINT", "SIGTERM"])("check in a worker, on %s, and merge refuses it", async (signal) => {
    const { findings, ratecheck } = await interrupted(["check", "mine.mjs", ...check, "--shard", "1/1"], signal);
    expect(findings).toMatchObject([{ subject: "wrong", verdict: "refuted" }]);
    expect((await ratecheck("merge", "r.json")).stderr).toContain("r.json is partial");
  });

  test("a worst-case curve", async () => {
    const { findings, folder } = await interrupted(["worst-case", "curve.mjs", ...curve]);
    expect(findings).toMatchObject([{ id: "6-steps", verdict: "certified" }]);
    expect(readdirSync(folder)).not.toContain(".ratecheck");
  });

  python("check of a Python file (needs RATECHECK_PYTHON)", async () => {
    const { findings } = await interrupted(["check", "mine.py", ...check]);
    expect(findings).toMatchObject([{ subject: "wrong", verdict: "refuted" }]);
  });

  python("a worst-case curve of a Python file (needs RATECHECK_PYTHON)", async () => {
    const { findings } = await interrupted(["worst-case", "mine.py", "--subject", "hangs", ...curve]);
    expect(findings).toMatchObject([{ id: "6-steps", verdict: "certified" }]);
  });
});
