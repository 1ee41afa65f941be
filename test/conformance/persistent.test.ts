import { describe, expect, test } from "vitest";
import { baselineCheck } from "../../src/gate/baseline-check.js";
import { digestsOf, driftsOf } from "../../src/gate/digest.js";
import { recordedPrecision, recordedRuns } from "../../src/gate/recorded-runs.js";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { adaBound, clippedTrust, deltaBarDelta, hypergradient, rprop } from "./clamped-code.js";
import { conformance, replay } from "./run.js";

const RULES = { rprop, deltaBarDelta, hypergradient, adaBound, clippedTrust };
const PRECISIONS = { float64: undefined, float32: Math.fround };

const trajectory = (subject) => conformance(subject, "trajectory")[0];
const withHyper = (subject, hyper) => ({
  ...subject,
  like: { ...subject.like, hyper: { ...subject.like.hyper, ...hyper } },
});
const gated = (subject, snapshots = []) =>
  baselineCheck({ snapshots, record: true }).plan(resolveSubject(subject))[0].run({ seed: 1 });

/** The persistent runs in which the gate finds that `after` differs from `before`. */
function drifts(before, after) {
  const [was, is] = [before, after].map((code) => recordedRuns(resolveSubject(code)));
  const persistent = (runs) => runs.filter(({ plan }) => plan.label.includes("signs"));
  const precision = recordedPrecision(resolveSubject(before), was);
  return driftsOf(persistent(is), { runs: digestsOf(persistent(was), precision), precision });
}

describe.each(Object.entries(PRECISIONS))("clamps in %s", (_, r) => {
  test.each(Object.keys(RULES))("a right %s passes, with every side of its equations tested", (name) => {
    const { verdict, details, note } = trajectory(RULES[name]({}, r));
    expect([verdict, note], String(details)).toEqual(["holds", undefined]);
  });

  test.each([
    ["rprop", "cap", 2],
    ["rprop", "cap", 0.1],
    ["rprop", "least", 1.1],
    ["deltaBarDelta", "cap", 1.1],
    ["deltaBarDelta", "least", 0.9],
    ["hypergradient", "cap", 2],
    ["hypergradient", "least", 0.5],
    ["adaBound", "low", 0.9],
    ["adaBound", "high", 1.1],
    ["clippedTrust", "cap", 2],
    ["clippedTrust", "least", 0.5],
  ])("%s with its %s times %d is refuted, and is a change to the gate", (name, key, factor) => {
    const [right, wrong] = [RULES[name]({}, r), RULES[name]({ [key]: factor }, r)];
    expect(trajectory(wrong).verdict).toBe("refuted");
    expect(drifts(right, wrong)).not.toEqual([]);
  });

  test.each(Object.keys(RULES))("the gate passes a %s that rounds differently", (name) => {
    const round = r ?? ((value) => value);
    const other = (value) => round(round(value * 3) / 3);
    expect(drifts(RULES[name]({}, r), RULES[name]({}, other))).toEqual([]);
  });
});

test("a missing cap is explained, replays, and is a change to the gate", () => {
  const [right, wrong] = [rprop(), rprop({ cap: Infinity })];
  const refuted = trajectory(wrong);
  expect(refuted.details[1]).toMatch("a min is dropped");
  expect([replay(wrong, refuted).verdict, replay(right, refuted).verdict]).toEqual(["refuted", "holds"]);
  expect(gated(wrong, [gated(right).snapshot]).details[1]).toMatch("gradients that keep their signs");
});

test("a baseline that lacks the persistent runs passes, and an update adds them", () => {
  const { snapshot } = gated(rprop());
  const runs = Object.fromEntries(Object.entries(snapshot.runs).filter(([label]) => !label.includes("signs")));
  const statement = expect.stringMatching(/adds 2 new runs/);
  expect(gated(rprop(), [{ ...snapshot, runs }])).toMatchObject({ change: "unchanged", statement, snapshot });
});

test("float32 code may overflow where its equations outgrow float32", () => {
  expect(trajectory(withHyper(rprop({}, Math.fround), { up: 1.5, cap: 1e300 })).verdict).toBe("holds");
  const early = (value) => (Math.abs(value) > 1e15 ? Infinity : Math.fround(value));
  expect(trajectory(withHyper(rprop({}, early), { up: 1.5, cap: 1e300 })).verdict).toBe("refuted");
});

describe("a finding that holds says what its runs could not show", () => {
  const noteOn = (equations, hyper = {}) => trajectory({ equations, like: { name: "paper", equations, hyper } }).note;

  test("a cap that is out of reach", () => {
    const { verdict, note } = trajectory(withHyper(rprop({ cap: 2 }), { cap: 1e200 }));
    expect([verdict, note]).toEqual(["holds", expect.stringContaining("No run depends on cap in min(d * up, cap),")]);
  });

  test.each([
    ["x = x - learningRate * clip(g, -1, 1e20)", "100000000000000000000 in clip("],
    ["x = x - learningRate * (t > 1e6 ? 2 * g : g)", "the case in which t > 1000000 is true,"],
    ["if t < 1e6\nx = x - learningRate * g\nelse\nx = x / 2\nend", "the case in which t < 1000000 is false,"],
  ])("a side that is never taken, in %j", (equations, side) => {
    expect(noteOn(equations)).toContain(`No run depends on ${side}`);
  });

  test("but not a guard against 0/0, or a branch that a setting chooses", () => {
    expect(noteOn("x = x - learningRate * (g == 0 ? 0 : g / abs(g))")).toBeUndefined();
    expect(noteOn("x = x - learningRate * (signed ? sign(g) : g)", { signed: false })).toBeUndefined();
  });

  test("two constants that are equal", () => {
    const equations = (second) => `m = a * m + g; v = ${second} * v + m; x = x - learningRate * v`;
    const slipped = (hyper) =>
      trajectory({ equations: equations("a"), like: { name: "paper", equations: equations("b"), hyper } });
    expect(slipped({ a: 0.9, b: 0.9 })).toMatchObject({
      note: expect.stringMatching(/^a and b are equal in every run/),
    });
    expect(slipped({ a: 0.9, b: 0.8 }).verdict).toBe("refuted");
    expect(noteOn(equations("b"), { a: 0.9, b: 0.8, unread: 0.9 })).toBeUndefined();
  });
});
