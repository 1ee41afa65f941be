import { exitStatus, gate, replay } from "ratecheck";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { lion, sam, scheduleFree } from "../../examples/gate/optimizers.js";
import { project } from "../cli/project.js";
import { descent, TIGHT } from "../core/subjects.js";
import { altered, quick, scaledRate } from "./changes.js";

/** Records `before`, and gives the finding that compares `after` with it. */
async function compare(before, after) {
  const baseline = project().path("b.json");
  expect(exitStatus(await gate(before, { ...quick, baseline, update: true }))).toBe(0);
  const results = await gate(after, { ...quick, baseline });
  expect(exitStatus(results)).toBe(results.findings[0].change === "unchanged" ? 0 : 1);
  return results.findings[0];
}

describe("a fixed-step method is judged by its exact worst case", () => {
  test("reordered arithmetic is unchanged", async () => {
    expect(
      await compare(
        descent(1),
        descent(1, (x) => (x * 3) / 3),
      ),
    ).toMatchObject({ change: "unchanged", verdict: "holds" });
  });

  test("a longer safe step is a change, but no worse", async () => {
    const { change, details } = await compare(descent(1), descent(1.2));
    expect([change, details[0]]).toEqual(["changed", expect.stringMatching(/exact worst case/)]);
  });

  test("a step 0.1% shorter is a regression, which replays", async () => {
    const finding = await compare(descent(1), descent(0.999));
    expect(finding).toMatchObject({
      change: "regressed",
      verdict: "refuted",
      plots: [{ series: [{ label: "before" }, { label: "after" }] }],
    });
    expect((await replay(finding, descent(0.999))).verdict).toBe("refuted");
    expect((await replay(finding, descent(1))).verdict).toBe("holds");
  });
});

describe("other code is judged on recorded inputs and paired seeds", () => {
  test.each([lion, sam, scheduleFree])("$name with a rate off by 1e-9 has changed", async (subject) => {
    expect((await compare(subject, scaledRate(subject, 1 + 1e-9))).change).toBe("changed");
  });

  test.each([lion, sam, scheduleFree])("$name with a tenth of its rate has regressed", async (subject) => {
    const { change, details } = await compare(subject, scaledRate(subject, 0.1));
    const [was, is] = /went from ([\d.e-]*\d) to ([\d.e-]*\d)/.exec(details[0]).slice(1).map(Number);
    expect(change).toBe("regressed");
    expect(is).toBeGreaterThan(was);
  });

  test("a fault that starts at step 1,000", async () => {
    const late = altered(lion, (rule, { x, g, rate, f, t }) => rule.step(x, g, t > 1000 ? 1.01 * rate : rate, f));
    expect((await compare(lion, late)).details[1]).toMatch("a long run (in steps 15 to 1100)");
  });

  test("NaN on a zero gradient is a regression", async () => {
    const fragile = altered(lion, (rule, { x, g, rate, f }) =>
      rule.step(
        x,
        g.map((gi) => (gi * gi) / gi),
        rate,
        f,
      ),
    );
    expect((await compare(lion, fragile)).details[0]).toMatch(/^Regressed. It no longer gives finite values/);
  });

  const float32Lion = (blend, skip = 0) => ({
    ...lion,
    create({ beta1, beta2, weightDecay }, sizes) {
      const m = new Float32Array(sizes.reduce((a, b) => a + b));
      return {
        step(x, g, rate) {
          for (let i = 0; i < x.length; i++) {
            if (i >= 65_536 && i < 65_536 + skip) continue;
            x[i] = Math.fround(x[i] - Math.fround(rate * (Math.sign(blend(beta1, m[i], g[i])) + weightDecay * x[i])));
            m[i] = blend(beta2, m[i], g[i]);
          }
        },
      };
    },
  });
  const { fround } = Math;
  const weighted = (beta, m, g) => fround(fround(fround(beta) * m) + fround(fround(1 - beta) * fround(g)));
  const interpolated = (beta, m, g) => fround(m + fround(fround(1 - beta) * fround(fround(g) - m)));

  test("float32 Lion with its arithmetic reordered is unchanged", async () => {
    expect((await compare(float32Lion(weighted), float32Lion(interpolated))).change).toBe("unchanged");
  });

  test("float32 Lion that skips the last entries of a large tensor has changed", async () => {
    expect((await compare(float32Lion(weighted), float32Lion(weighted, 3))).change).toBe("changed");
  });

  test("dropping from float64 to float32 is a change", async () => {
    expect((await compare(lion, float32Lion(weighted))).change).toBe("changed");
  });

  test.each([
    [
      "schedule",
      (k) =>
        ({ learningRate }) =>
        (t) =>
          learningRate / (1 + k * t),
    ],
    [
      "transform",
      (k) =>
        ({ maxNorm }) =>
        (g) =>
          g.map((gi) => Math.tanh((k * gi) / maxNorm)),
    ],
    [
      "lineSearch",
      (k) =>
        ({ c1 = 1e-4 }) =>
        (phi) => {
          let step = k;
          while (step > 0 && !(phi.value(step) <= phi.value(0) + c1 * step * phi.slope(0))) step /= 2;
          return step;
        },
    ],
    [
      "solve",
      (k) =>
        (x, f, { L }) =>
          [1, 2, 3].reduce((y) => f.gradient(y).map((gi, i) => y[i] - (k * gi) / L), x),
    ],
  ])("a %s", async (shape, code) => {
    const subject = (k) => ({ name: shape, [shape]: code(k) });
    expect((await compare(subject(1), subject(1))).change).toBe("unchanged");
    expect((await compare(subject(1), subject(1.0001))).change).not.toBe("unchanged");
  });

  const descend = (x, g, rate) => x.set(x.map((xi, i) => xi - rate * g[i]));
  test.each([
    [
      "its own defaults",
      (k) => ({ create: ({ rho = 0.5 * k }) => ({ step: (x, g, rate) => descend(x, g, rho * rate) }) }),
    ],
    [
      "mode = c",
      (k) => ({
        hyper: { mode: { oneOf: [..."abcdefghijkl"] } },
        create: ({ mode }) => ({ step: (x, g, rate) => descend(x, g, mode === "c" ? k * rate : rate) }),
      }),
    ],
    ["distant steps", (k) => ({ schedule: () => (t) => (t < 30_000 ? 0.1 : 0.01 * k) })],
    ["parabolas", (k) => ({ lineSearch: () => (phi) => (phi.value(1) < phi.value(0) ? 1 : 1e-6 * k) })],
    [
      "an ill-conditioned function",
      (k) => ({
        *method(x, f, { L }) {
          for (let t = 0; ; t++) {
            descend(x, f.gradient(x), (t === 200 ? k : 1) / L);
            yield x;
          }
        },
      }),
    ],
    [
      "a run to its end",
      (k) => ({
        solve(x, f, { L }) {
          for (let g = f.gradient(x); Math.hypot(...g) > 1e-6 * k ** 8; g = f.gradient(x)) descend(x, g, 1 / L);
          return x;
        },
      }),
    ],
  ])("a change that shows with %s", async (label, code) => {
    const { details } = await compare({ name: "code", ...code(1) }, { name: "code", ...code(1.5) });
    expect(details[1]).toContain(label);
  });

  test("a transform that hands back float32 gradients is still held to float64 rounding", async () => {
    const clamp = (limit) => ({ name: "clamp", transform: () => (g) => g.map((gi) => Math.min(gi, limit)) });
    expect((await compare(clamp(5.1), clamp(5.100001))).change).toBe("changed");
  });

  test("a dropped invariance is a change", async () => {
    expect((await compare(sam, { ...sam, invariances: ["translation"] })).details[1]).toBe(
      "No longer covered: permutation invariance.",
    );
  });

  test("a dropped claim is a change", async () => {
    expect((await compare({ ...descent(), claims: [TIGHT] }, descent())).details[1]).toMatch(
      /^No longer covered: f\(x_t\)/,
    );
  });
});
