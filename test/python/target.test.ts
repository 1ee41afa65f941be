import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, ROOT } from "../cli/project.js";
import { pytest, pythonTest } from "./interpreter.js";

const descent = (name, inside = "pass") => `
def ${name}(x, f, known):
    while True:
        ${inside}
        x = x - f.gradient(x) / known.L
        yield x
subjects.append({"name": "${name}", "like": "gd", "method": ${name}})
`;
const file = (...parts) => ["import os, sys", "subjects = []", ...parts].join("\n");

test("an interpreter that is not there is named, with the way to choose another", async () => {
  const { ratecheck } = project({ "a.py": "" });
  expect(await ratecheck("check", "a.py", "--python", "no-such-python")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/no-such-python, running a\.py, could not be started.*--python or RATECHECK_PYTHON/),
  });
  expect((await ratecheck("check", "b.py")).stderr).toContain("There is no file b.py.");
});

pythonTest("plain NumPy code passes in every shape", async () => {
  const { ratecheck } = project({ "a.py": readFileSync(join(ROOT, "examples", "python", "numpy_subjects.py")) });
  const { status, stdout } = await ratecheck("check", "a.py", "--workers", "1");
  expect(status, stdout).toBe(0);
});

pythonTest("printing is harmless, and a subject that raises, exits or hangs spoils no other", async () => {
  const { ratecheck } = project({
    "a.py": file(
      "print('loading'); import sibling",
      descent("raises", "sibling.fail()"),
      descent("exits", "os._exit(7)"),
      descent("hangs", "while True: pass"),
      descent("prints", "print('é'); os.write(1, b'from C'); sys.stdin.read()"),
      "subjects += [{'name': 'misspelt', 'likes': 'gd', 'method': prints}, {'name': 'shapeless'}]",
    ),
    "sibling.py": "def fail():\n    return 1 / 0\n",
  });
  const { status, json, stderr } = await ratecheck("check", "a.py", "--only", "trajectory", "--timeout", "2", "--json");
  expect(json().findings.map(({ details }) => details[0])).toEqual([
    expect.stringMatching(/ZeroDivisionError: division by zero\n.*in raises\n.*sibling\.py", line 2, in fail/s),
    expect.stringContaining("exited with status 7"),
    expect.stringContaining('did not finish "next" in 2 s'),
    expect.stringContaining("It matches"),
    expect.stringContaining('unknown key "likes". Did you mean "like"?'),
    expect.stringContaining("but this has none"),
  ]);
  expect([status, stderr.length < 5000, stderr]).toEqual([2, true, expect.stringContaining("loading")]);
});

pythonTest.for([
  ["def f(:\n", /could not start: File .*line 1.*SyntaxError/s],
  ["import no_such_module\n", /ModuleNotFoundError: No module named 'no_such_module'.*a\.py", line 1/s],
  ["x = 1\n", /declares no subject/],
  ["raise SystemExit(0)\n", /SystemExit/],
])("a file that cannot be loaded says why: %j", async ([source, message]) => {
  const { status, stderr } = await project({ "a.py": source }).ratecheck("check", "a.py");
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});

pythonTest(
  "a .py file, even with a BOM and CRLF, is a target of the other commands and a config's command",
  async () => {
    const { ratecheck } = project({
      "my code/a.py": `\uFEFF${file(descent("mine")).replaceAll("\n", "\r\n")}`,
      "my code/config.mjs": 'export default { name: "from-config", command: ["a.py"] };',
    });
    const worst = await ratecheck("worst-case", "my code/a.py", "--class", "smooth-convex", "--steps", "3", "--json");
    expect(worst.json().upper).toBeCloseTo(1 / 14, 6);
    expect((await ratecheck("identify", "my code/config.mjs", "--json")).json().like).toBe("gd");
    const refuted = await ratecheck(
      "check",
      "my code/a.py",
      "--class",
      "smooth-convex",
      "--bound",
      "L R^2 / (5 t + 2)",
      "--json",
    );
    expect((await ratecheck("replay", refuted.json().findings[0].file, "my code/a.py")).status).toBe(1);
  },
);

pythonTest("the client's own tests pass", () => pytest("python/tests"));

pythonTest("equations in a Python file serve as a subject and as a reference", async () => {
  const source = `import numpy as np, ratecheck
signs = "x = x - learningRate * sign(g)"
class Plain:
    def __init__(self, hyper): pass
    def step(self, x, g, rate): x -= rate * g
subjects = [
    ratecheck.Subject(name="printed", like="sgd", equations="x = x - learningRate * g"),
    ratecheck.Subject(name="unsigned", like=ratecheck.Subject(name="signs", equations=signs), create=Plain),
]`;
  const { stdout, status } = await project({ "mine.py": source }).ratecheck("check", "mine.py", "--only", "trajectory");
  expect(stdout).toMatch(/✓ printed[\s\S]*✗ unsigned[\s\S]*sign is dropped/);
  expect(status).toBe(1);
});
