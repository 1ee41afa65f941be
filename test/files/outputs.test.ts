import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { CLI, project, ROOT, run } from "../cli/project.js";

const SHARDS = join(ROOT, "test", "fixtures", "formats", "shards-v1");
const LOG = readFileSync(join(ROOT, "test", "fixtures", "loss-logs", "bare_column.txt"), "utf8");
const refusal = (text: string) => ({ status: 2, stderr: expect.stringContaining(text) });

/** Runs a line of the shell, in which "$@" is ratecheck merge. */
const shell = (cwd: string, line: string) =>
  run("sh", ["-c", line, "sh", process.execPath, CLI, "merge", SHARDS], { cwd });

describe.skipIf(process.platform === "win32")("an output", () => {
  test("is written through a link, even to a file that is not there yet, and keeps its mode", async () => {
    const { path, ratecheck } = project({ "kept/r.json": "" });
    chmodSync(path("kept/r.json"), 0o660);
    symlinkSync("kept/r.json", path("r"));
    symlinkSync("kept/c.json", path("c"));
    expect((await ratecheck("merge", SHARDS, "--results", "r", "--certificate", "c")).status).toBe(0);
    expect(readFileSync(path("kept/r.json"), "utf8")).toContain("ratecheck-results");
    expect(readFileSync(path("kept/c.json"), "utf8")).toContain("ratecheck-certificate");
    expect(lstatSync(path("kept/r.json")).mode & 0o777).toBe(0o660);
    expect(["r", "c"].map((name) => lstatSync(path(name)).isSymbolicLink())).toEqual([true, true]);
  });

  test("is written into a pipe", async () => {
    const { path, ratecheck } = project();
    execFileSync("mkfifo", [path("pipe")]);
    const reader = run("cat", [path("pipe")], { timeout: 60_000 });
    await ratecheck("merge", SHARDS, "--results", "pipe");
    if (!lstatSync(path("pipe")).isFIFO()) reader.child.kill();
    expect((await reader).stdout).toContain("ratecheck-results");
  });

  test("that is also standard output loses neither", async () => {
    const { path, folder } = project();
    await shell(folder, '"$@" --results out > out');
    expect(readFileSync(path("out"), "utf8")).toMatch(/ratecheck-results.*\n.*worst/s);
  });

  test("may not lead through a link to an input or to another output", async () => {
    const [first, second] = ["1.json", "2.json"].map((name) => readFileSync(join(SHARDS, name), "utf8"));
    const { path, ratecheck } = project({ "in/1.json": first, "in/2.json": second, "in/log.png": LOG });
    symlinkSync("in", path("link"));
    expect(await ratecheck("merge", "in", "--results", "link/1.json")).toMatchObject(refusal("one of the shards"));
    expect(await ratecheck("fit", "in/log.png", "--plot", "link/log.png")).toMatchObject(refusal("the log itself"));
    const both = ["--results", "in/new", "--certificate", "link/new"];
    expect(await ratecheck("merge", "in", ...both)).toMatchObject(refusal("--results names too"));
  });

  // A limit on the size of files fails a write as a full disk does. It counts blocks of 512 bytes.
  test.each([0, 1])("on standard output that has room for %i blocks exits 2", async (blocks) => {
    const line = `ulimit -f ${blocks} && exec "$1" "$2" list --json > out`;
    expect(await shell(project().folder, line)).toMatchObject(refusal("Cannot write to standard output"));
  });

  test("that nobody reads leaves the exit status to the verdict", async () => {
    const args = "check gd --class smooth-convex --bound 0 --report out".split(" ");
    const running = project().ratecheck(...args);
    running.child.stdout.destroy();
    expect((await running).status).toBe(1);
  });
});

describe("a report", () => {
  test.each(["report.pdf", "report.html"])("spares a user's own %s", async (name) => {
    const { path, ratecheck } = project({ [`paper/${name}`]: "mine" });
    expect(await ratecheck("merge", SHARDS, "--report", "paper")).toMatchObject(refusal("is not ratecheck's"));
    expect(readdirSync(path("paper"))).toEqual([name]);
    expect(readFileSync(path(`paper/${name}`), "utf8")).toBe("mine");
  });

  test("replaces an earlier one, but no figure that the user has edited", async () => {
    const { path, ratecheck } = project();
    const report = () => ratecheck("report", join(SHARDS, "1.json"), "--out", "out", "--json");
    const [figure] = (await report()).json().figures;
    expect((await report()).status).toBe(0);
    writeFileSync(path(figure), "edited");
    expect(await report()).toMatchObject(refusal(figure));
    await ratecheck(..."check gd --class smooth-convex --bound 0 --report out".split(" "));
    expect(existsSync(path(figure)) && readFileSync(path(figure), "utf8")).toBe("edited");
  });

  test("spares an edited page or PDF, but not a page whose line endings Git has changed", async () => {
    const { path, ratecheck } = project();
    const report = () => ratecheck("report", join(SHARDS, "1.json"), "--out", "out");
    await report();
    for (const name of ["out/report.html", "out/report.pdf"]) {
      const written = readFileSync(path(name));
      const edited = Buffer.concat([written, Buffer.from("% My note")]);
      writeFileSync(path(name), edited);
      expect(await report()).toMatchObject(refusal(`${name} would be overwritten, and has been edited`));
      expect(readFileSync(path(name)).equals(edited)).toBe(true);
      writeFileSync(path(name), written);
    }
    writeFileSync(path("out/report.html"), readFileSync(path("out/report.html"), "utf8").replaceAll("\n", "\r\n"));
    expect((await report()).status).toBe(0);
  });

  test("of fit spares a user's own PDF", async () => {
    const { ratecheck } = project({ log: LOG, "paper.pdf": "%PDF-1.5" });
    expect(await ratecheck("fit", "log", "--plot", "paper.pdf")).toMatchObject(refusal("is not ratecheck's"));
  });
});
