import { readFileSync, writeFileSync } from "node:fs";
import { fc } from "@fast-check/vitest";
import { exitStatus, gate, InputError, replay } from "ratecheck";
import "ratecheck/vitest";
import { describe, expect, test } from "vitest";
import { lion, sam, scheduleFree } from "../../examples/gate/optimizers.js";
import { descentSource, project, ROOT } from "../cli/project.js";
import { descent, TIGHT } from "../core/subjects.js";
import recorded from "./version-1-subjects.js";

const quick = { only: ["baseline"] };

/** Records `before`, and gives the finding that compares `after` with it. */
async function compare(before, after) {
  const baseline = project().path("b.json");
  expect(exitStatus(await gate(before, { ...quick, baseline, update: true }))).toBe(0);
  const results = await gate(after, { ...quick, baseline });
  expect(exitStatus(results)).toBe(results.findings[0].change === "unchanged" ? 0 : 1);
  return results.findings[0];
}

/** The subject, with its `step` called through `wrap`. */
const altered = (subject, wrap) => ({
  ...subject,
  create(...args) {
    const rule = subject.create(...args);
    let t = 0;
    return { ...rule, step: (x, g, rate, f) => wrap(rule, { x, g, rate, f, t: ++t }) };
  },
});
const scaledRate = (subject, factor) =>
  altered(subject, (rule, { x, g, rate, f }) => rule.step(x, g, factor * rate, f));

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
    expect((await compare(subject, scaledRate(subject, 0.1))).change).toBe("regressed");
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

describe("the baseline file", () => {
  test("a version 1 baseline still matches the code that made it", async () => {
    const baseline = `${ROOT}test/fixtures/formats/v1.baseline.json`;
    const { findings } = await gate(recorded, { ...quick, baseline });
    expect(findings.map(({ change }) => change)).toEqual(recorded.map(() => "unchanged"));
  });

  test("new and vanished subjects fail until accepted, and unchanged records keep their text", async () => {
    const baseline = project().path("b.json");
    await gate([lion, sam], { ...quick, baseline, update: true });
    const lionRecord = /"name": "lion".*?"scores".*?\n/s.exec(readFileSync(baseline, "utf8"))[0];
    const next = [lion, scheduleFree];
    const changes = async (options) =>
      (await gate(next, { ...quick, baseline, ...options })).findings.map((f) => `${f.change} ${f.verdict}`);
    expect(await changes()).toEqual(["unchanged holds", "new inconclusive", "vanished inconclusive"]);
    expect(await changes({ update: true, subject: "schedule-free" })).toEqual(["new holds"]);
    expect(await changes({ update: true })).toEqual(["unchanged holds", "unchanged holds", "vanished holds"]);
    expect(readFileSync(baseline, "utf8")).toContain(lionRecord);
    await expect(next).toPassGate({ baseline });
    await expect(expect([lion]).toPassGate({ baseline })).rejects.toThrow("Vanished");
  });

  test("a subject that throws exits 2, keeps its record, and blocks the update of the others", async () => {
    const baseline = project().path("b.json");
    await gate([sam, scheduleFree], { ...quick, baseline, update: true });
    const text = readFileSync(baseline, "utf8");
    const broken = altered(sam, () => {
      throw new Error("no kernel");
    });
    const results = await gate([broken, scaledRate(scheduleFree, 2)], { ...quick, baseline, update: true });
    expect([exitStatus(results), readFileSync(baseline, "utf8")]).toEqual([2, text]);
  });

  test("an interrupted run neither passes nor updates", async () => {
    const baseline = project().path("b.json");
    const controller = new AbortController();
    const results = await gate([lion, sam], {
      ...quick,
      baseline,
      update: true,
      signal: controller.signal,
      onProgress: () => controller.abort(),
    });
    expect([results.partial, exitStatus(results)]).toEqual([true, 1]);
    expect(() => readFileSync(baseline)).toThrow();
  });

  test("damage gives an InputError or a verdict, and never an update", async () => {
    const baseline = project().path("b.json");
    await gate(descent(), { ...quick, baseline, update: true });
    const text = readFileSync(baseline, "utf8");
    const damage = fc.tuple(fc.nat(text.length), fc.nat(30), fc.constantFrom("", "null", "[]", "-1", '"', "1e999"));
    const property = fc.asyncProperty(damage, async ([at, length, insert]) => {
      const damaged = text.slice(0, at) + insert + text.slice(at + length);
      writeFileSync(baseline, damaged);
      const outcome = await gate(descent(), { ...quick, baseline }).catch((error) => error);
      expect(outcome instanceof InputError || outcome.findings.every(({ error }) => !error)).toBe(true);
      expect(readFileSync(baseline, "utf8")).toBe(damaged);
    });
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });
});

describe("the command", () => {
  test("--update never accepts a refuted claim, and the reports keep names as text", async () => {
    const name = "a|b <img> `@all` ]]>";
    const { ratecheck, path } = project({ "opt.js": `export default ${descentSource(name)};` });
    expect(await ratecheck("gate", "opt.js")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no baseline opt.baseline.json"),
    });
    expect((await ratecheck("gate", "opt.js", "--update")).status).toBe(0);
    const recorded = readFileSync(path("opt.baseline.json"), "utf8");

    writeFileSync(path("opt.js"), `export default ${descentSource(name, 0.9)};`);
    const { status, json } = await ratecheck(
      "gate",
      "opt.js",
      "--update",
      "--json",
      "--junit",
      "j.xml",
      "--markdown",
      "m.md",
    );
    expect([status, json().findings.at(-1).change]).toEqual([1, "regressed"]);
    expect(readFileSync(path("opt.baseline.json"), "utf8")).toBe(recorded);
    expect(readFileSync(path("j.xml"), "utf8")).toMatch(
      /failures="2" errors="0".*classname="a\|b &#60;img&#62; `@all` \]\]&#62;"/s,
    );
    expect(readFileSync(path("m.md"), "utf8")).toContain("| `` a\\|b <img> `@all` ]]> `` | **regressed** |");
  });

  test.each([
    ["--junit", "opt.baseline.json"],
    ["--markdown", "./opt.js"],
    ["--results", "opt.baseline.json"],
  ])("%s may not name %s", async (flag, file) => {
    const files = { "opt.js": `export default ${descentSource("opt")};`, "opt.baseline.json": "{}" };
    const { ratecheck, path } = project(files);
    expect(await ratecheck("gate", "opt.js", flag, file)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`would overwrite ${file}`),
    });
    for (const [name, text] of Object.entries(files)) expect(readFileSync(path(name), "utf8")).toBe(text);
  });

  test.each([
    ['{"format": "ratecheck-baseline", "version": 2, "subjects": []}', "format version 2"],
    ["<<<<<<< HEAD\n{", "damaged"],
  ])("a newer or damaged baseline exits 2 and is left untouched (%#)", async (text, cause) => {
    const { ratecheck, path } = project({ "gd.baseline.json": text });
    expect(await ratecheck("gate", "gd", "--update")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
    expect(readFileSync(path("gd.baseline.json"), "utf8")).toBe(text);
  });
});

test("--only does not hide a refuted claim from --update", async () => {
  const baseline = project().path("b.json");
  const results = await gate({ ...descent(0.9), claims: [TIGHT] }, { ...quick, baseline, update: true });
  expect(results.findings.map(({ verdict }) => verdict)).toEqual(["inconclusive", "refuted"]);
  expect(() => readFileSync(baseline)).toThrow();
});
