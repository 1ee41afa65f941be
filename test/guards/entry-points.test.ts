import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { check, gate, identify, replay, verifyCertificate, worstCase } from "../../src/index.js";
import "../../src/vitest/index.js";
import { batchFiles } from "../cifar/sample-data.js";
import { CLI, ROOT, run } from "../cli/project.js";
import { PYTHON, pythonTest } from "../python/interpreter.js";
import { badProject, MISDEEDS, NAMES } from "./subjects.js";

const timeout = 1;
const COUNTEREXAMPLE = join(ROOT, "test", "fixtures", "formats", "counterexample-bound-v1.json");
const QUESTION = { class: "smooth-convex", steps: 1, hyper: { learningRate: "1 / L" } };
const CHEAP = { only: ["trajectory"], runs: 1, timeout };
const FLAGS = ["--json", "--timeout", `${timeout}`];
const CHEAP_FLAGS = ["--only", "trajectory", "--runs", "1", ...FLAGS];
const blamed = Object.entries(MISDEEDS).map(([name, { said }]) => new RegExp(`^${name}\\b.*(${said.source})`, "m"));

function expectEachBlamed(text) {
  for (const pattern of blamed) expect(text).toMatch(pattern);
  expect(text).not.toMatch(/^forks/m);
}

function expectFindings({ findings }) {
  expectEachBlamed(findings.flatMap(({ error, details }) => (error ? details : [])).join("\n"));
  expect(findings).toContainEqual(expect.objectContaining({ subject: "forks", verdict: "holds" }));
}

describe.skipIf(process.platform === "win32")("subjects that spin, sleep, exit, throw and start a child", () => {
  describe.for([
    ["bad.mjs", test],
    ["bad.py", pythonTest],
  ])("in %s cost no other its findings in", ([file, it]) => {
    it.for([["check"], ["gate", "--baseline", "empty.json"]])("the command %s", async (command) => {
      const { ratecheck, allEnd } = badProject();
      const { status, json } = await ratecheck(...command, file, ...CHEAP_FLAGS);
      expectFindings(json());
      expect(status).toBe(2);
      await allEnd();
    });

    it("the command identify", async () => {
      const { ratecheck, allEnd } = badProject();
      const { status, json } = await ratecheck("identify", file, ...FLAGS);
      expectEachBlamed(json().error);
      expect([status, json().subjects]).toMatchObject([2, [{ subject: "forks", like: "sgd" }]]);
      await allEnd();
    });
  });

  test.for([
    ["check", (file) => check(file, CHEAP)],
    ["gate", (file) => gate(file, { ...CHEAP, baseline: join(file, "..", "empty.json") })],
  ])("cost no other its findings in the library's %s", async ([, enter]) => {
    const { path, allEnd } = badProject();
    expectFindings(await enter(path("bad.mjs")));
    await allEnd();
  });

  test("fail a matcher", async () => {
    const { path, allEnd } = badProject();
    const failure = await expect(path("bad.mjs"))
      .not.toPassChecks(CHEAP)
      .catch(({ message }) => message);
    expectEachBlamed(failure);
    await allEnd();
  });

  pythonTest("fail a pytest test", async () => {
    const source = `import ratecheck\nratecheck.check("bad.py", only=["trajectory"], runs=1, timeout=${timeout})`;
    const { folder, allEnd } = badProject({ "test_bad.py": source });
    const env = { ...process.env, PYTHONPATH: join(ROOT, "python"), RATECHECK_CLI: CLI };
    const { status, stderr } = await run(PYTHON, ["test_bad.py"], { cwd: folder, env });
    expectEachBlamed(stderr.replace(/^ +/gm, ""));
    expect(status).toBe(1);
    await allEnd();
  });

  // These take one subject at a time. They run side by side, since most of their time is spent waiting.
  const command =
    (...args) =>
    async ({ ratecheck }, subject) => {
      const { status, json } = await ratecheck(...args, "--subject", subject, ...FLAGS);
      if (status === 2) throw new Error(json().error);
      expect(json()).not.toHaveProperty("error");
    };
  const training = ["--backend", "wasm", "--data", "data", "--rate", "0.1", "--epochs", "1", "--images", "2"];
  const library = (enter) => (user, subject) => enter(user.path("bad.mjs"), { subject, timeout });
  const certificate = worstCase("gd", QUESTION).then((worst) => worst.certificate);
  test.for([
    [
      "the command worst-case",
      command("worst-case", "bad.mjs", "--class", "smooth-convex", "--steps", "1", "--hyper", "learningRate=1/L"),
    ],
    ["the command replay", command("replay", COUNTEREXAMPLE, "bad.mjs")],
    ["the command cifar", command("cifar", "--optimizer", "bad.mjs", ...training)],
    ["worstCase", library((file, options) => worstCase(file, { ...QUESTION, ...options }))],
    ["identify", library(identify)],
    ["replay", library((file, options) => replay(COUNTEREXAMPLE, file, options))],
    ["verifyCertificate", library(async (file, options) => verifyCertificate(await certificate, file, options))],
  ])("are each named by %s", async ([, enter]) => {
    const user = badProject(
      Object.fromEntries(Object.entries(batchFiles()).map(([name, bytes]) => [`data/${name}`, bytes])),
    );
    const said = await Promise.all(
      NAMES.map((name) =>
        enter(user, name).then(
          () => "",
          ({ message }) => message,
        ),
      ),
    );
    expectEachBlamed(said.join("\n"));
    expect(said.at(-1)).toBe("");
    await user.allEnd();
  });

  test.for(["SIGINT", "SIGTERM", "SIGKILL"])("leave nothing running after %s to ratecheck alone", async (signal) => {
    const { ratecheck, pids, allEnd } = badProject();
    const running = ratecheck(
      "check",
      "bad.mjs",
      "--subject",
      "sleeps",
      "--workers",
      "1",
      "--timeout",
      "600",
      "--json",
    );
    await vi.waitUntil(() => pids().length > 0, 60_000);
    running.child.kill(signal);
    const { status, json } = await running;
    if (signal !== "SIGKILL") expect([status, json().partial]).toEqual([1, true]);
    await allEnd();
  });
});
