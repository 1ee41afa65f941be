import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { CIFAR_FORMAT } from "../../src/cifar/results.js";
import { RESULTS_FORMAT } from "../../src/contract/results.js";
import { readStored, writeStored } from "../../src/contract/stored.js";
import { compose } from "../../src/report/compose.js";
import { flatten } from "../../src/report/document.js";
import { writeReport } from "../../src/report/index.js";
import { finding, HOSTILE, results, SAMPLE } from "./sample.js";

const root = mkdtempSync(join(tmpdir(), "ratecheck report "));
const folder = join(root, "out");
const lacks = (program, flag) => spawnSync(program, [flag]).error !== undefined;
const snapshot = (path) =>
  readdirSync(path, { withFileTypes: true }).map((entry) => [
    entry.name,
    entry.isFile() && readFileSync(join(path, entry.name), "base64"),
  ]);
const ratecheck = (...args) => spawnSync(process.execPath, ["dist/cli.js", ...args], { encoding: "utf8" });

beforeAll(() => writeReport(SAMPLE, folder));
afterAll(() => rmSync(root, { recursive: true }));

test("the folder has a vector PDF, a page and a PNG for each figure, and no name escapes it", () => {
  expect(readdirSync(root)).toEqual(["out"]);
  const [pdf, html] = ["report.pdf", "report.html"].map((name) => readFileSync(join(folder, name), "latin1"));
  expect(pdf).toMatch(/^%PDF-/);
  expect(pdf).not.toContain("/Subtype /Image");
  const pictures = readdirSync(folder).filter((name) => /^[a-z0-9-]+\.png$/.test(name));
  expect(pictures).toHaveLength(3);
  expect(html.match(/<figure/g)).toHaveLength(3);
  expect(html).not.toMatch(/(src|href)="(?!data:|#)/);
});

test("the PDF's first page gives the answer, failures first, and how to reproduce it", (context) => {
  context.skip(lacks("pdftotext", "-v"), "pdftotext is not installed");
  const read = (...options) =>
    spawnSync("pdftotext", ["-layout", ...options, join(folder, "report.pdf"), "-"], { encoding: "utf8" }).stdout;
  const first = read("-l", "1");
  expect(first).toContain("1 of 4 checks failed");
  expect(first).toMatch(/my-nesterov.*refuted +1\.04[\s\S]*my-descent.*holds +0\.998 +slope\s−1\.002/);
  expect(first).toMatch(/Seed 42, ratecheck 0\.1\.0, Node 20\.1\.0[\s\S]*npx ratecheck check .my optimizers\.ts./);
  expect(read().replace(/\s+/g, " ")).toContain("Broken at step 68");
  expect(read()).toContain("fitted slope");
  expect(read()).toContain("<script>");
});

test("Chromium shows every picture and formula, asks for nothing, and runs no name", (context) => {
  context.skip(lacks("chromium", "--version"), "chromium is not installed");
  // The page forbids scripts, so it is inspected from a frame around it.
  const probe = join(root, "probe.html");
  writeFileSync(
    probe,
    `<iframe src="out/report.html" width="1000" onload="const page = this.contentDocument;
      document.body.textContent = encodeURIComponent(JSON.stringify({
        pictures: [...page.images].map((image) => image.naturalWidth > 0),
        formulas: page.querySelectorAll('.formula svg').length,
        scripts: page.scripts.length,
        requests: this.contentWindow.performance.getEntriesByType('resource').length,
        overflows: page.documentElement.scrollWidth > 1000,
        text: page.body.innerText,
      }))"></iframe>`,
  );
  const flags =
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync allow-file-access-from-files dump-dom";
  const options = [
    ...flags.split(" "),
    `user-data-dir=${join(root, "profile")}`,
    ...(process.getuid?.() === 0 ? ["no-sandbox"] : []),
  ];
  const { stdout } = spawnSync("chromium", [...options.map((flag) => `--${flag}`), pathToFileURL(probe).href], {
    encoding: "utf8",
  });
  expect(JSON.parse(decodeURIComponent(/<body>(.*?)\s*<\/body>/s.exec(stdout)[1]))).toEqual({
    pictures: [true, true, true],
    formulas: 2,
    scripts: 0,
    requests: 0,
    overflows: false,
    text: expect.stringContaining(HOSTILE),
  });
});

test("CIFAR-10 results give curves, and a table beside the published figures", async () => {
  const { blocks } = compose([await readStored("test/fixtures/formats/cifar-v1.json", CIFAR_FORMAT)]);
  const table = blocks.find(({ caption }) => caption?.includes("Liapis"));
  expect(table.rows[0].cells).toEqual(expect.arrayContaining(["adam", "0.1000", "0.6349 to 0.7837", "45 to 51"]));
  const { plots } = blocks.find(({ name }) => name === "cifar-model-a-adam");
  expect(plots.map(({ series }) => series.map(({ label }) => label.split(",")[0]).join())).toEqual([
    "validation,training",
    "validation,training",
  ]);
});

test("a failed report leaves the previous one whole, and a new one removes only its stale figures", async () => {
  const again = join(root, "again");
  await writeReport(SAMPLE, again);
  writeFileSync(join(again, "my-own.png"), "mine");
  const next = results([finding({ subject: "other", plots: SAMPLE.findings[0].plots })]);
  mkdirSync(join(again, "other-task.png"));
  const before = snapshot(again);
  await expect(writeReport(next, again)).rejects.toThrow(/other-task.png: it is a folder/);
  expect(snapshot(again)).toEqual(before);
  rmSync(join(again, "other-task.png"), { recursive: true });
  await writeReport(next, again);
  expect(readdirSync(again).sort()).toEqual(["my-own.png", "other-task.png", "report.html", "report.pdf"]);
});

test("the command reads results files, and refuses one that is damaged or newer", async () => {
  const [path, out] = [join(root, "results.json"), join(root, "command")];
  await writeStored(path, RESULTS_FORMAT, results([finding({})]));
  expect(JSON.parse(ratecheck("report", path, path, "--out", out, "--json").stdout).pdf).toBe(join(out, "report.pdf"));
  const stored = readFileSync(path, "utf8");
  for (const [text, message] of [
    [stored.slice(0, 100), /damaged/],
    [stored.replace('"version":1', '"version":2'), /format version 2/],
  ]) {
    writeFileSync(path, text);
    expect(ratecheck("report", path, "--out", out)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message),
    });
  }
});

test("a misprint is told as rejected, and not as a row that holds", () => {
  const trap = finding({ check: "trap", statement: "false as printed: gap ≤ 0", details: ["It is too small."] });
  const blocks = flatten(compose([results([trap])]).blocks);
  expect(blocks.find(({ kind }) => kind === "heading").text).toBe("Misprints that are rejected");
  expect(blocks).toContainEqual(expect.objectContaining({ lead: "As misprinted:", text: "gap ≤ 0." }));
  expect(blocks.map(({ kind }) => kind)).not.toContain("table");
});

test("a published conclusion that is in doubt is no failure, and a run that does not learn is one", async () => {
  const cifar = await readStored("test/fixtures/formats/cifar-v1.json", CIFAR_FORMAT);
  const answerWith = (id) => {
    const findings = [finding({}), finding({ check: "cifar", id, verdict: "inconclusive" })];
    return compose([{ ...cifar, findings }]).blocks.slice(1, 3);
  };
  expect(answerWith("schedule-helps")).toMatchObject([
    { alarm: false },
    { text: expect.stringContaining("1 inconclusive") },
  ]);
  expect(answerWith("learns-a")[0].alarm).toBe(true);
});

test("runs with one seed and version say so once, above their commands", () => {
  const texts = compose([SAMPLE, { ...results([]), command: ["check", "adam"] }]).blocks.map(({ text }) => text ?? "");
  expect(texts.filter((text) => text.startsWith("Seed 42"))).toHaveLength(1);
  expect(texts).toContain("npx ratecheck check adam");
});

test("an audit is named after its target, explains its columns, and keeps its scripts for the end", () => {
  const fault = finding({ check: "group", verdict: "refuted", script: "import torch\n", file: "a b.py" });
  const { title, blocks } = compose([{ ...results([fault]), command: ["audit", "timm.optim"] }]);
  const texts = blocks.map(({ text }) => text ?? "");
  expect(title).toBe("Audit of timm.optim");
  expect(texts.join()).toContain("“group”: ");
  expect(texts.join()).not.toContain("“descent”: ");
  expect(texts.filter((text) => /^python ["']a b\.py["']$/.test(text))).toHaveLength(1);
  expect(texts.at(-1)).toBe("import torch");
});

test("a report explains the verdicts and the symbols that it uses, and no others", () => {
  const notes = compose([SAMPLE]).blocks.flatMap(({ style, text }) => (style === "note" ? text : []));
  expect(notes.join(" ")).toMatch(/“Refuted”.*“Holds”.*R bounds.*L is the smoothness/);
  expect(notes.join(" ")).not.toMatch(/“Certified”|momentum|κ/);
});

test("a fault that the baseline knows of is listed, and is no new failure", () => {
  const known = finding({ check: "group", verdict: "refuted", known: true, waived: "It is meant." });
  const { blocks } = compose([{ ...results([known]), command: ["audit", "timm.optim"] }]);
  expect(blocks[1].text).toBe("No new failure in 1 check: 1 refuted.");
  expect(blocks.at(-1).rows).toEqual([{ cells: ["gd", "group/task", "It does. Waived: It is meant."] }]);
});

test("a script and a traceback keep their lines on the page", async () => {
  const [script, traceback] = ["def f():\n    return 1", "Traceback:\n  in step"];
  const fault = finding({ verdict: "refuted", script, details: [`It throws.\n${traceback}`] });
  const [, page] = await writeReport(results([fault]), join(root, "lines"));
  for (const code of [script, traceback]) expect(readFileSync(page, "utf8")).toContain(`<p class="code">${code}</p>`);
});
