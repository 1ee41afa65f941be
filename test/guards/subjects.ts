import { existsSync, readFileSync } from "node:fs";
import { expect, vi } from "vitest";
import { isRunning, project } from "../cli/project.js";

/** What each subject does at its first step, and what must be said of it. */
export const MISDEEDS = {
  spins: { js: "for (;;);", py: "while True: pass", said: /did not (return|finish)/ },
  sleeps: {
    js: 'execFileSync("sleep", ["600"]);',
    py: "time.sleep(600)",
    said: /did not (return|finish)/,
  },
  exits: {
    js: "process.exitCode = 0; try { process.exit(0); } catch {}",
    py: "os._exit(0)",
    said: /called process\.exit\(0\)|exited with status 0/,
  },
  throws: { js: 'throw new Error("no luck");', py: 'raise ValueError("no luck")', said: /no luck/ },
};

/** Every subject writes to its standard output, and starts a child. That leaves the process group, except
 * where nothing could then find it. `forks` does nothing worse. */
export const NAMES = [...Object.keys(MISDEEDS), "forks"];

const scriptSubject = (name) => `{ name: "${name}", like: "sgd", create: () => ({ step(x, g, rate) {
  startChild();
  ${MISDEEDS[name]?.js ?? ""}
  for (let i = 0; i < x.length; i++) x[i] -= rate * g[i];
} }) }`;

const SCRIPT = `import { execFileSync, spawn } from "node:child_process";
import { appendFileSync, writeSync } from "node:fs";
let child;
function startChild() {
  if (child) return;
  child = spawn("sleep", ["600"], { detached: true, stdio: "inherit" });
  appendFileSync(new URL("pids", import.meta.url), \`\${process.pid} \${child.pid}\\n\`);
  writeSync(1, ".");
}
export default [${NAMES.map(scriptSubject)}];`;

const pythonSubject = (name) => `
def ${name}(x, g, rate):
    start_child(${name === "exits" ? "False" : "True"})
    ${MISDEEDS[name]?.py ?? ""}
    x -= rate * g
subjects.append(dict(name="${name}", like="sgd", create=lambda hyper: ${name}))`;

const PYTHON = `import functools, os, pathlib, subprocess, time
@functools.cache
def start_child(apart):
    child = subprocess.Popen(["sleep", "600"], start_new_session=apart)
    with pathlib.Path(__file__).with_name("pids").open("a") as pids:
        print(os.getpid(), child.pid, file=pids)
    print("chatter")
subjects = []
${NAMES.map(pythonSubject).join("")}
`;

/** A project with these subjects in `bad.mjs` and `bad.py`, and a baseline that knows none of them. */
export function badProject(files = {}) {
  const baseline = JSON.stringify({ format: "ratecheck-baseline", version: 1, subjects: [] });
  const user = project({ "bad.mjs": SCRIPT, "bad.py": PYTHON, "empty.json": baseline, ...files });
  const pids = () =>
    (existsSync(user.path("pids")) ? readFileSync(user.path("pids"), "utf8").match(/\d+/g) : null) ?? [];
  const allEnd = async () => {
    expect(pids()).not.toEqual([]);
    await vi.waitFor(() => expect(pids().map(Number).filter(isRunning)).toEqual([]), 30_000);
  };
  return { ...user, pids, allEnd };
}
