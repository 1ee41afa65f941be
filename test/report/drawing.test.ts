import { createCanvas } from "@napi-rs/canvas";
import fc from "fast-check";
import { expect, test } from "vitest";
import { THEOREMS } from "../../src/claims/index.js";
import { rule } from "../../src/report/charts/axes.js";
import { contour } from "../../src/report/charts/contours.js";
import { drawPanels } from "../../src/report/charts/panels.js";
import { choosePens } from "../../src/report/charts/pens.js";
import { compose } from "../../src/report/compose.js";
import { flatten } from "../../src/report/document.js";
import { typesetText } from "../../src/report/notation.js";
import { TEXT_WIDTH } from "../../src/report/pdf/boxes.js";
import { paginate } from "../../src/report/pdf/flow.js";
import { fitColumns } from "../../src/report/pdf/tables.js";
import { figuresFor } from "../../src/report/sections/captions.js";
import { textWidth } from "../../src/report/style.js";
import { claimTex } from "../../src/report/tex/claim.js";
import { potentialTex } from "../../src/report/tex/potential.js";
import { typeset } from "../../src/report/tex/typeset.js";
import { check } from "../../src/run/check.js";
import { finding, plot, results } from "./sample.js";

test("every theorem's inequality can be typeset", () => {
  for (const theorem of THEOREMS.filter(({ bound }) => bound))
    expect(typeset(claimTex(theorem)[0]), theorem.id).toBeDefined();
  const claim = {
    class: "stochastic-smooth-convex",
    bound: "learningRate gap0 / sqrt(T)",
    iterate: "best",
    window: "after",
  };
  expect(claimTex(claim)[0].replace(/\\(left|right|[,;])|\s/g, "")).toBe(
    String.raw`\mathbb{E}[\min_{1\lek\leT}f(x_k)-f^\star]\le\frac{\eta\Delta_{0}}{\sqrt{T}}`,
  );
});

test.each([
  ["pi L / (1e-9 + theta(t - 1)^2)", String.raw`\frac{\piL}{{1\cdot10^{-9}}+\theta_{t-1}^{2}}`],
  ["(1 - c1 mu) previous", String.raw`(1-c_{1}\mu)(f(x_{t-1})-f^\star)`],
  ["2^(-floor(t / 2)) my_scale", String.raw`2^{-\lfloor\frac{t}{2}\rfloor}\mathit{my\_scale}`],
])("the bound %s is typeset as it is meant", (bound, expected) => {
  const [tex] = claimTex({ class: "smooth-convex", bound });
  expect(tex.replace(/\\(left|right|[,;])|\s/g, "")).toBe(String.raw`f(x_{t})-f^\star\le${expected}`);
  expect(typeset(tex)).toBeDefined();
});

test("mathematics is set properly, and names are not touched", () => {
  expect(typesetText("f(x_t) <= R^2 * sqrt(kappa) - 2e-5")).toBe("f(xₜ) <= R² √κ − 2×10⁻⁵");
  for (const name of ["train_t", "my-mu-adam", "run-1e-3", ".ratecheck/a_t.json"]) expect(typesetText(name)).toBe(name);
});

test("the contours of x² + y² are circles", () => {
  const grid = Array.from({ length: 41 }, (_, i) => i / 10 - 2);
  const field = { x: [-2, 2], y: [-2, 2], values: grid.map((y) => grid.map((x) => x * x + y * y)), levels: [] };
  const segments = contour(field, 2);
  for (const point of segments.flat()) expect(Math.hypot(...point)).toBeCloseTo(Math.SQRT2, 2);
  const length = segments.reduce((sum, [a, b]) => sum + Math.hypot(a[0] - b[0], a[1] - b[1]), 0);
  expect(length).toBeCloseTo(2 * Math.PI * Math.SQRT2, 1);
});

test("no two series differ by colour alone", () => {
  const roles = [
    "measured",
    "measured",
    "measured",
    "measured",
    "bound",
    "bound",
    "worst-case",
    "fit",
    "reference",
    "reference",
  ];
  const pens = choosePens(roles.map((role, i) => ({ label: `${i}`, role, x: [1, 2, 3], y: [1, 2, 3] })));
  expect(new Set(pens.map((pen) => [pen.dash, pen.width > 2, pen.radius && pen.marker, pen.hollow].join())).size).toBe(
    roles.length,
  );
});

test("any plot is drawn, and stays inside its frame", () => {
  const number = fc.oneof(fc.double(), fc.integer({ min: -9, max: 9 }));
  const label = fc.oneof(fc.string({ maxLength: 12 }), fc.lorem({ maxCount: 40 }));
  const axis = fc.record({ label, scale: fc.constantFrom("linear", "log") });
  const role = fc.constantFrom("measured", "bound", "worst-case", "fit", "reference", "path", "points");
  const series = fc.array(fc.record({ label, role, x: fc.array(number), y: fc.array(number) }), { maxLength: 4 });
  const pair = fc.tuple(number, number);
  const field = fc.option(
    fc.record({ x: pair, y: pair, values: fc.array(fc.array(number)), levels: fc.constant([0, 1]) }),
    { nil: undefined, freq: 2 },
  );
  const margin = 12;
  const property = fc.property(fc.record({ title: label, x: axis, y: axis, series, field }), (any) => {
    const { width, height, draw } = drawPanels([any]);
    const context = createCanvas(width + 2 * margin, Math.ceil(height) + 2 * margin).getContext("2d");
    context.translate(margin, margin);
    draw(context);
    const inked = () =>
      new Uint32Array(context.getImageData(0, 0, context.canvas.width, context.canvas.height).data.buffer).some(
        Boolean,
      );
    expect(inked()).toBe(true);
    context.clearRect(-2, -2, width + 4, height + 4);
    expect(inked()).toBe(false);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a large run's first table counts the failures that it has no room for, and its last has every other check", () => {
  const many = (count, fields) =>
    Array.from({ length: count }, (_, i) => finding({ subject: `s${i}`, statement: `matches ${i}`, ...fields }));
  const { blocks } = compose([results([...many(300), ...many(50, { verdict: "refuted" })])]);
  const [{ rows }, ...others] = blocks.filter(({ kind }) => kind === "table");
  expect(rows[0].cells).toEqual(expect.arrayContaining(["s0", "refuted"]));
  expect(rows.length).toBeLessThan(20);
  expect(rows.at(-1).cells[2]).toBe(`${50 - (rows.length - 1)} refuted`);
  expect(others.at(-1).rows).toHaveLength(300);
});

test("a proof's potential is displayed, and fits a column", async () => {
  const claim = { class: "composite-smooth-convex", bound: "2 L R^2 / (t + 1)^2" };
  const blocks = flatten(compose([await check("fista", { claim, runs: 1, steps: 24, workers: 1 })]).blocks);
  const at = blocks.findIndex(({ text }) => text?.startsWith("V_t = "));
  expect(blocks[at].tex).toMatch(/h\(x_t\).*\\lVert x_t - x\^\\star/);
  expect(typeset(blocks[at].tex).width).toBeLessThan(30);
  expect(blocks[at + 1].text).toMatch(/^where .*the non-smooth term/);
});

test("a potential keeps its signs, its powers of ten and its scale", () => {
  const { tex } = potentialTex("  V_t/2^-950 = −1.2e-5 min[so far] ‖∇f(y′_k)‖² + 3e9 (f(x_{t+1}) − f*).");
  expect(tex.replace(/\\,|\s|&|\\\\|\\(begin|end)\{aligned\}/g, "")).toBe(
    String.raw`V_t/2^{-950}={}-1.2{\times}10^{-5}\min\nolimits_k\lVert\nablaf(y'_k)\rVert^2+3{\times}10^{9}(f(x_{t+1})-f^\star)`,
  );
  expect(typeset(tex)).toBeDefined();
});

test("a caption follows the verdict", () => {
  const [bound, measured] = ["bound", "measured"].map((role) => ({ label: role, role, x: [1, 2], y: [1, 1] }));
  const caption = (verdict, y) => {
    const plots = [{ ...plot(""), series: [{ ...measured, y }, bound] }];
    return figuresFor(finding({ verdict, plots }), "")[0].caption;
  };
  expect(caption("holds", [1, 0.5])).toBe("The worst error of gd stays under the bound.");
  expect(caption("certified", [1, 1])).toContain("meets the bound");
  expect(caption("refuted", [1, 2])).toContain("above the claimed bound");
  expect(caption("inconclusive", [1, 1])).toContain("cannot tell");
});

test("a worst case is called exact only if each run reaches its proved bound", () => {
  const caption = (...heights) => {
    const series = heights.map((y, i) => ({ label: "", role: ["measured", "worst-case"][i], x: [1, 2], y }));
    return figuresFor(finding({ check: "worst-case", plots: [{ ...plot(""), series }] }), "")[0].caption;
  };
  expect(caption([2, 1], [2, 1])).toContain("exact worst case");
  expect(caption([2, 0.9], [2, 1])).toContain("lies between");
  expect(caption([2, 1])).toContain("Nothing is proved");
});

test("an axis of steps has no tick between two steps", () => {
  for (const scale of ["linear", "log"])
    expect([...rule([1, 2, 3, 4], { scale }, 7).ticks.values()]).toEqual(["1", "2", "3", "4"]);
});

test.each([3, 9, 16])("a table with %i columns of marks breaks no title, and keeps to the page", (count) => {
  const marks = Array.from({ length: count }, () => ({ title: "invariance", width: 0.8 / count }));
  const columns = [{ title: "CosineAnnealingWarmRestarts", width: 0.2 }, ...marks];
  const { widths, size } = fitColumns({ columns, rows: [] });
  for (const [j, { title }] of columns.entries()) expect(widths[j]).toBeGreaterThan(textWidth(title, size, "bold") + 5);
  expect(widths.reduce((a, b) => a + b)).toBeCloseTo(TEXT_WIDTH);
});

test("pages hold every box once, with no overlap, and none but the last is half empty", () => {
  const ROOM = 740;
  const line = fc.record({ height: fc.constant(12), gap: fc.nat(8), keepWithNext: fc.boolean() });
  const figure = fc.record({ height: fc.integer({ min: 150, max: 230 }), floats: fc.constant(true) });
  const boxes = fc.array(fc.oneof({ arbitrary: line, weight: 6 }, figure), { maxLength: 60, size: "max" });
  const strips = fc.array(fc.oneof(boxes, fc.record({ inColumns: boxes })), { maxLength: 5 });
  const property = fc.property(strips, (drawn) => {
    const all = drawn.flatMap((strip) => strip.inColumns ?? strip);
    const pages = paginate(drawn.flat(), ROOM);
    expect([pages.flat().length, new Set(pages.flat().map(({ box }) => box)).size]).toEqual([all.length, all.length]);
    for (const page of pages) {
      const ends = page.map(({ box, y }) => y + box.height);
      expect(Math.max(0, ...ends)).toBeLessThanOrEqual(ROOM);
      if (page !== pages.at(-1)) expect(Math.max(...ends)).toBeGreaterThan(ROOM / 2);
      expect(page.filter(({ x, y }, i) => x === page[i - 1]?.x && y < ends[i - 1])).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("lines that should stay together are parted when they are longer than a page", () => {
  const lines = Array.from({ length: 25 }, () => ({ height: 10, keepWithNext: true }));
  const counts = paginate(lines, 100).map(({ length }) => length);
  expect([counts.length, Math.max(...counts)]).toEqual([3, 10]);
});

test("an interrupted or empty run does not read as a pass", () => {
  expect(compose([{ ...results([finding({})]), partial: true }]).blocks[1]).toMatchObject({
    alarm: true,
    text: expect.stringContaining("incomplete"),
  });
  expect(compose([results([])]).blocks[1]).toMatchObject({ alarm: true, text: "Nothing was checked." });
});

test("the four rates make one figure, only when all four were measured", () => {
  const rated = [-0.5, -1, -2, 0.9].map((claimed) =>
    finding({
      claim: { id: `${claimed}`, class: "smooth-convex", rate: claimed < 0 ? claimed : "linear" },
      rate: { kind: claimed < 0 ? "exponent" : "factor", estimate: claimed, interval: [claimed, claimed], claimed },
      plots: [plot("envelope")],
    }),
  );
  const headline = (findings) => compose([results(findings)]).blocks.find(({ name }) => name === "four-rates");
  expect(headline(rated).plots).toHaveLength(4);
  expect(headline(rated.slice(1))).toBeUndefined();
});
