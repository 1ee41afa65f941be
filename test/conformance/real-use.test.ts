import { describe, expect, test } from "vitest";
import { baselineCheck } from "../../src/gate/baseline-check.js";
import { resolveSubject } from "../../src/subjects/resolve.js";
import { complaint, conformance, refutations, replay } from "./run.js";
import { RIGHT, rule, WRONG } from "./textbook-code.js";

test.each(Object.entries(RIGHT))("%s passes", (_, subject) => {
  expect(refutations(subject).map(({ details }) => details.join(" "))).toEqual([]);
});

test.each(Object.entries(WRONG))("%s is refuted", (_, subject) => {
  expect(refutations(subject, "trajectory")).toHaveLength(1);
});

const descend = (x, g, h) => x - h.rate * g;

describe("a crash", () => {
  const create = rule((x, g, h, { shape }) => {
    if (shape.length === 3) throw new Error("no third axis");
    return x - (h.rate * g) / (h.t === 1 ? Math.abs(g) : 1);
  });

  test("is a finding that replays", () => {
    const throwing = { like: "sgd", create: rule((x, g, h, s) => (s.shape[0] > 128 ? s.absent.x : descend(x, g, h))) };
    const [finding] = refutations(throwing, "trajectory");
    expect(finding.details[0]).toMatch("It throws at step 1 of a run with layers with sides past 128");
    expect(replay(throwing, finding).verdict).toBe("refuted");
  });

  test("hides no other fault, and only the settings that the code reads are shown", () => {
    const [{ details }] = refutations({ create }, "numerical-edge");
    expect(details.join(" ")).toMatch(/is NaN.*learningRate.*It also throws.*no third axis/);
    expect(details.join(" ")).not.toMatch("beta1");
  });

  test("on the first ordinary step is no finding", () => {
    expect(() => conformance({ create: rule((_x, _g, _h, s) => s.absent.x) })).toThrow("subject threw at step 1");
  });
});

describe("resuming", () => {
  const counting = (saved) => () => {
    let t = 0;
    const step = (x, g, rate) => {
      const scale = ++t > 300 ? 0.1 : 1;
      x.set(x.map((value, i) => value - scale * rate * g[i]));
    };
    return { step, save: () => saved(t), load: (state) => (t = state) };
  };
  const decaying = (saved) => (h) => {
    const rates = [h.learningRate];
    const schedule = (t) => {
      while (rates.length <= t) rates.push(0.9 * rates.at(-1));
      return rates[t];
    };
    return Object.assign(schedule, { save: () => saved(rates), load: (state) => rates.splice(0, 1, ...state) });
  };

  test("late shows state that is lost late", () => {
    expect(complaint({ create: counting((t) => t) }, "state")).toBe("");
    expect(complaint({ create: counting((t) => t % 256) }, "state")).toMatch("Saving after step 270");
  });

  test("a schedule saves and loads it", () => {
    expect(complaint({ schedule: decaying((rates) => [...rates]) }, "state")).toBe("");
    expect(complaint({ schedule: decaying((rates) => rates.slice(-1)) }, "state")).toMatch("some state is lost");
  });

  test("is claimed only of code that can be saved", () => {
    expect(conformance({ create: rule(descend) }, "state")[0].statement).not.toMatch("interrupted");
    expect(conformance({ create: counting((t) => t) }, "state")[0].statement).toMatch("however it is interrupted");
  });
});

test("a step that returns the new point is told so", () => {
  const create = () => ({ step: (x, g, rate) => x.map((value, i) => value - rate * g[i]) });
  expect(() => conformance({ like: "sgd", create })).toThrow("Change x in place");
});

test("the gate calls ascent on large matrices a regression", () => {
  const gated = (update, snapshots) => {
    const subject = resolveSubject({ name: "mine", create: rule(update) });
    return baselineCheck({ snapshots, record: true }).plan(subject)[0].run({ seed: 1 });
  };
  const { snapshot } = gated(descend, []);
  const { change, details } = gated((x, g, h, { shape }) => descend(x, shape[1] > 128 ? -g : g, h), [snapshot]);
  expect([change, details[0]]).toEqual(["regressed", expect.stringMatching(/shape 1\d\d×1\d\d/)]);
});
