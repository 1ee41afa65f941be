import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openTarget } from "../../src/subjects/target.js";
import { CLI, isRunning, project, ROOT, run } from "../cli/project.js";

const PROGRAM = join(ROOT, "test", "command", "program.mjs");
const posix = process.platform !== "win32";

function config(...names) {
  const command = [process.execPath, PROGRAM, ...names.map((name) => `sgd:${name}`)];
  const subjects = names.map((name) => ({ name, like: "sgd", command }));
  return project({ "ratecheck.config.ts": `export default ${JSON.stringify(subjects)};` });
}

const pidsIn = (path) => readFileSync(path("pids"), "utf8").trim().split("\n").map(Number);

const allEnd = (path) => vi.waitFor(() => expect(pidsIn(path).filter(isRunning)).toEqual([]), 10_000);

test("each misdeed is named, costs only its own subject, and leaves nothing running", async () => {
  const { ratecheck, path } = config("die", "hang", "print", "log", "bare", "pester", "sound");
  const { status, json } = await ratecheck("check", "--only", "numerical-edge", "--timeout", "2", "--json");
  const said = (name) => json().findings.find(({ subject }) => subject === name);
  expect(said("die").details[0]).toMatch(
    /exited with status 3\.\nIts error output ends:\n {2}early words\n {2}last words$/,
  );
  expect(said("hang").details[0]).toMatch(/did not finish "step" in 2 s, so it was stopped.*about to hang/s);
  expect(said("print").details[0]).toContain('printed "loss: 0.5" to its standard output');
  expect(said("log").details[0]).toContain("to its standard output");
  expect(said("bare").details[0]).toContain("sent nan, which is not JSON");
  expect(said("pester").details[0]).toContain('did not finish "step" in 2 s');
  expect([status, said("sound").verdict]).toEqual([2, "holds"]);
  await allEnd(path);
});

const node = (source) => [process.execPath, "-e", source];
const answering = (result) => node(`process.stdin.on("data", () => console.log('${JSON.stringify({ result })}'))`);

test("a program that does not start properly is told apart by its cause", async () => {
  const cases = [
    [{ command: ["./no-such-program"] }, /could not be started: there is no such program\. Paths are relative to/],
    [{ command: ["echo hello > file"] }, /No shell is used/],
    [{ command: [""] }, /could not be started/],
    [{ command: node("console.error('bad flag'); process.exit(4)") }, /status 4 before it answered\..*\n {2}bad flag/s],
    [{ command: node("setTimeout(() => {}, 1e5)"), startupTimeout: 0.3 }, /did not answer within 0.3 s of starting/],
    [{ command: node("for (;;) fs.writeSync(1, 'flood')") }, /printed "flood/],
    [{ command: answering({ protocol: 2 }) }, /speaks version 2 of the protocol, and this ratecheck 1/],
    [{ command: answering({}) }, /answered "hello" with/],
    [{ command: answering({ protocol: 1, subjects: [{ shape: "creat" }] }) }, /Did you mean "create"/],
    [{ command: answering({ protocol: 1, subjects: [{ shape: "schedule" }] }), like: "adam" }, /cannot be like/],
  ];
  const { entries, close } = await openTarget(cases.map(([fields], k) => ({ name: `s${k}`, ...fields })));
  await close();
  expect(entries.map(({ error }) => error)).toEqual(cases.map(([, message]) => expect.stringMatching(message)));
});

test.skipIf(process.platform === "win32")("a temporary folder that is not there is named", async () => {
  vi.stubEnv("TMPDIR", project({}).path("absent"));
  const opening = openTarget({ name: "a", command: node("") }).finally(vi.unstubAllEnvs);
  const said = await opening.then(({ entries }) => entries[0].error, String);
  expect(said).toMatch(/Cannot make a pipe in .*absent.*TMPDIR/);
});

test("arguments reach the program as they are written", async () => {
  const name = "$(echo a) ; `b` * > c";
  const subject = { name, command: [process.execPath, PROGRAM, `sgd:${name}`, "adam"] };
  const { entries, close } = await openTarget(subject);
  await close();
  expect(entries).toMatchObject([{ subject: { name, remote: true } }]);
});

test.runIf(posix).each([
  ["Ctrl-C", (pid) => process.kill(-pid, "SIGINT")],
  ["SIGINT to ratecheck alone", (pid) => process.kill(pid, "SIGINT")],
  ["SIGKILL", (pid) => process.kill(pid, "SIGKILL")],
])("after %s, a hung program and its own child are gone", async (_, interrupt) => {
  const { folder, path } = config("hang");
  const running = run(process.execPath, [CLI, "check", "--timeout", "90"], { cwd: folder, detached: true });
  await vi.waitFor(() => expect(pidsIn(path)).toHaveLength(2), 60_000);
  await new Promise((resolve) => setTimeout(resolve, 2000));
  interrupt(running.child.pid);
  const { status, stdout } = await running;
  expect(status).not.toBe(0);
  expect(stdout).not.toContain("in 90 s");
  await allEnd(path);
});
