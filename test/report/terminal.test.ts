import { expect, test } from "vitest";
import { formatResults } from "../../src/report/results-text.js";
import { project } from "../cli/project.js";

const finding = (fields = {}) => ({
  subject: "mine",
  check: "state",
  id: "state",
  verdict: "holds",
  statement: "keeps its state",
  details: ["It was tried."],
  ...fields,
});
const many = (count, fields = {}) => Array.from({ length: count }, (_, i) => finding({ subject: `s${i}`, ...fields }));
const printed = (findings, options = {}) => formatResults({ command: ["check"], findings }, options);
const bound = (proved, claim = { source: "a book" }) => ({
  check: "bound",
  verdict: "certified",
  statement: "gap ≤ 1/t",
  claim,
  proved,
});

test("a run that passes says in a few lines what was proved, tried and skipped, and --verbose has the rest", () => {
  const findings = [
    ...many(300),
    ...many(6, bound({ steps: 1024, kappa: [] })),
    ...many(2, bound({ steps: 256, kappa: [2, 10] })),
    ...many(1, bound({ steps: "all", kappa: [2] })),
    ...many(2, { check: "rate", verdict: "skipped", details: ["It ignores its step."] }),
  ];
  expect(printed(findings).split("\n")).toEqual([
    "✓ 6 subjects   8 claims proved for every step up to at least 256, 2 of them at κ = 2, 10",
    "✓ s0   1 claim proved for every step, at κ = 2",
    "✓ 300 subjects   300 checks held on the inputs tried: state",
    "- s0, s1   rate   keeps its state, and 1 more  (skipped)",
    "  It ignores its step.",
    "",
    "9 certified, 300 hold, 2 skipped. --verbose lists each check.",
  ]);
  expect(printed(findings, { verbose: true }).match(/^[✓-] /gm)).toHaveLength(findings.length);
});

test("a user's own claim keeps its verdict and range among many that are inherited", () => {
  const own = finding(bound({ steps: 512, kappa: [10] }, {}));
  expect(printed([...many(9, bound({ steps: 256, kappa: [] })), own])).toContain(
    "✓ mine   bound   gap ≤ 1/t  (certified; proved for every step up to 512, at κ = 10)",
  );
});

test("each horizon of a worst case keeps its figure", () => {
  expect(printed(many(40, { check: "worst-case", verdict: "certified" })).match(/^✓ /gm)).toHaveLength(40);
});

test("notes, and changes that a gate accepted, are never summed away", () => {
  const text = printed([
    ...many(9, { check: "baseline", change: "unchanged" }),
    finding({ check: "baseline", change: "regressed", details: ["Regressed.", "Accepted into b.json."] }),
    finding({ note: "It overwrites .grad." }),
  ]);
  expect(text).toContain("✓ 9 subjects   baseline   keeps its state  (unchanged)\n");
  expect(text).toContain("(regressed)\n  Regressed.\n  Accepted into b.json.");
  expect(text).toContain("Note: It overwrites .grad.");
});

test("failures come last, each with its cause and a way to replay it", () => {
  const text = printed(
    [
      finding({ verdict: "refuted", details: ["It forgets."], file: "a.json" }),
      finding({ subject: "my rule", check: "rate", verdict: "inconclusive", details: ["It is too noisy."] }),
      ...many(20),
    ],
    { target: "mine.ts" },
  );
  expect(text.split("\n\n").slice(1)).toEqual([
    "✗ mine   state   keeps its state\n  It forgets.\n  Replay: npx ratecheck replay a.json mine.ts",
    "? my rule   rate   keeps its state\n  It is too noisy.\n  Replay: the same command with --subject 'my rule' --only rate",
    "1 refuted, 1 inconclusive, 20 hold. Failed: mine (state), my rule (rate).",
  ]);
});

test("a trap's tick is for the rejection, and its claim has the settings that make it false", async () => {
  const { stdout } = await project().ratecheck("check", "nesterov", "--only", "trap");
  expect(stdout).toMatch(/^✓ nesterov {3}trap {3}this misprint is rejected, as it should be .*\n.*momentum = 0\.9\.\n/);
  const missed = finding({ check: "trap", verdict: "inconclusive" });
  expect(printed([missed])).toContain("? mine   trap   this misprint should be rejected, and was not");
});

test("help is grouped, and has an example", async () => {
  const { ratecheck } = project();
  expect((await ratecheck("--help")).stdout).toMatch(/Test code:\n {2}init .*Use saved results:\n {2}replay /s);
  expect((await ratecheck("gate", "--help")).stdout).toMatch(
    /Baseline:\n {2}--baseline .*Output:\n.*Examples:\n {2}ratecheck gate /s,
  );
});
