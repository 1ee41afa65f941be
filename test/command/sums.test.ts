import "ratecheck/vitest";
import { expect, test } from "vitest";
import { project } from "../cli/project.js";

/** A program with no capabilities, whose method is the body of a generator of questions and iterates. */
const programOf = (body) => `
import { createInterface } from "node:readline";
function* method(x, f) { for (;;) { ${body} } }
let run;
for await (const line of createInterface({ input: process.stdin })) {
  const { call, result, stop, x0, f } = JSON.parse(line);
  if (call === "method") run = method(x0, f);
  const greeting = call === "hello" ? { protocol: 1, subjects: [{ shape: "method" }] } : {};
  console.log(JSON.stringify(call === "next" || !(call || stop) ? run.next(result).value : { result: greeting }));
}`;

function subjectOf(body) {
  const subject = { name: "mine", command: [process.execPath, "program.mjs"] };
  const files = { "program.mjs": programOf(body), "subject.mjs": `export default ${JSON.stringify(subject)};` };
  return project(files).path("subject.mjs");
}

test("a program asks for parts and resolvents, and names a point and a number", async () => {
  const subject = subjectOf(`
    const { oracle } = yield { ask: "part", name: "A" };
    const z = yield { ask: "resolvent", oracle, x, step: 1 };
    yield { result: { x, named: { z, three: 3 } } };`);
  const question = { class: "A: strongly-monotone(mu=1)", measure: "three |z - x*|^2", steps: 1 };
  await expect(subject).toHaveWorstCaseAtMost(3 / 4, question);
  await expect(subject).not.toHaveWorstCaseAtMost(0.749, question);
});

test("a program gives the directions of a search as rows", async () => {
  const subject = subjectOf(`
    x = yield { ask: "minimizeAlong", x, directions: [yield { ask: "gradient", x }] };
    yield { result: { x } };`);
  const question = { class: "f: smooth-strongly-convex(mu=0.25)", start: "gap", steps: 1 };
  await expect(subject).toHaveWorstCaseAtMost(0.36, question);
});

test("a missing oracle is the same error in a program as in JavaScript", async () => {
  const local = {
    name: "mine",
    *method(x, f) {
      for (;;) yield f.linearMinimizer(x);
    },
  };
  for (const subject of [local, subjectOf(`yield { ask: "linearMinimizer", x };`)]) {
    await expect(expect(subject).toHaveWorstCaseAtMost(1, { class: "nonexpansive", steps: 1 })).rejects.toThrow(
      'mine asked for what its class lacks (f.linearMinimizer). f.part("T") is nonexpansive, and has operator.',
    );
  }
});

test("the matchers take a claim with formulas", async () => {
  const halving = {
    name: "halving",
    *method(start, f) {
      for (let x = start; ; ) {
        x = f.resolvent(x, 1);
        yield x;
      }
    },
  };
  const claim = { class: "strongly-monotone(mu=1)", measure: "|x - x*|^2" };
  const sequences = { a: { first: 1, next: "a / 4" } };
  await expect(halving).toMeetBound({ ...claim, sequences, at: [1, 3], bound: "a R^2" }, { steps: 3 });
  await expect(halving).not.toMeetBound({ ...claim, bound: "R^2 / 5^t" }, { steps: 3 });
  await expect(halving).toConvergeAtRate({ ...claim, rate: "linear", factor: "1/4" });
  await expect(halving).not.toConvergeAtRate({ ...claim, rate: "linear", factor: "1/8" });
});
